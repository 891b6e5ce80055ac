/* What a source gives in place of events: rows of totals, or a benchmark's own timings. */
#ifndef PARSER_MODEL_SUMMARY_H
#define PARSER_MODEL_SUMMARY_H

#include "common/array.h"
#include "common/gauge.h"

/* Durations in nanoseconds. Any field can be UNKNOWN. */
struct timing {
    int64_t count;
    int64_t total, mean, median, min, max, stddev, p95, p99;
};

static inline struct timing timing_unknown(void)
{
    return (struct timing){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN,
                           UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
}

/* A row's count and total are always known, and never negative. */
struct summary_row {
    uint32_t subject; /* a work, an API or a range's name, by the array that the row is in */
    bool name_is_cut; /* rows whose cut names collide stay separate */
    int64_t bytes;    /* over all the copies or memsets of the row; else UNKNOWN */
    struct timing timing;
};

typedef ARRAY(struct summary_row) summary_rows;

struct summary {
    summary_rows work;  /* a layer's count is the number of iterations profiled */
    summary_rows sizes; /* counts and bytes of copies, which run_finish moves into `work` */
    summary_rows apis;
    summary_rows ranges;
    double unlisted_ns; /* the least that rows of work which were lost hold, by the percentages */
};

enum query_phase {
    QUERY_ENQUEUE, /* host time, which overlaps the others */
    QUERY_H2D,
    QUERY_COMPUTE,
    QUERY_D2H,
    QUERY_LATENCY, /* H2D, compute and D2H together */
    QUERY_PHASE_COUNT,
};

static inline const char *query_phase_name(enum query_phase phase)
{
    static const char *const names[] = {"enqueue", "h2d", "compute", "d2h", "latency"};
    return names[phase];
}

struct query {
    int64_t start;                       /* UNKNOWN where the source lacks it */
    int64_t duration[QUERY_PHASE_COUNT]; /* likewise */
};

/* trtexec's timings. A step of such a run is one query. */
struct benchmark {
    int64_t query_count; /* timed queries, without warm-up; or UNKNOWN */
    int64_t warmup_count;
    int64_t wall_ns;   /* of all the timed queries; or UNKNOWN */
    double throughput; /* per second as printed, which counts batch items in TensorRT 7; or 0 */
    struct timing phases[QUERY_PHASE_COUNT]; /* a phase that the source lacks has no mean */
    ARRAY(struct query) queries;             /* only from --exportTimes */
};

#endif
