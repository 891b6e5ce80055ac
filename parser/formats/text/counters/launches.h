/* The launches that Nsight Compute or `nvprof --metrics` measured, from any layout of their output.
 */
#ifndef PARSER_FORMATS_TEXT_COUNTERS_LAUNCHES_H
#define PARSER_FORMATS_TEXT_COUNTERS_LAUNCHES_H

#include "parser/formats/text/counters/metrics.h"
#include "parser/formats/text/fields.h"
#include "parser/model/run.h"

/* One launch, or the mean of `count`. */
struct launch {
    struct work work;
    int64_t count;
    double values[METRIC_COUNT]; /* NAN where not measured */
};

/* All zeroes is empty. */
struct launches {
    ARRAY(struct launch) list;
    struct interner keys;       /* what a CSV row says of its launch; an ID is an index */
    size_t announced, reported; /* processes */
};

struct counter_column {
    uint8_t role;
    char name[95], unit[24]; /* of a metric that has a column of its own */
};

/* What the columns of the open CSV table hold. It outlasts a run, as its header begins one. */
struct counter_table {
    char delimiter; /* 0 where none is open */
    bool is_nvprof;
    ARRAY(struct counter_column) columns;
    size_t prefix_words;    /* a logger's, in the text layout */
    char first_section[64]; /* of the latest launch */
    bool in_launch;         /* the text layout's lines belong to the latest launch */
};

/* The pointer lasts until the next launch is added. */
MUST_CHECK struct launch *launches_add(struct launches *launches, struct run *run, const char *name,
                                       size_t length, struct error *err);
/* Takes "(64, 2, 1)" or "128". Leaves `sizes` alone where the text is neither. */
void launch_scan_sizes(const char **cursor, uint32_t *sizes);

/* Adds the launches of each kernel and shape together, as its row of time and its counters. */
MUST_CHECK bool launches_finish(const struct launches *launches, struct run *run,
                                struct error *err);
void launches_free(struct launches *launches);

#endif
