/* The records that a real CUPTI gave, as capture_records.c wrote them down. */
#ifndef TESTS_TRACER_STAND_IN_RECORDS_H
#define TESTS_TRACER_STAND_IN_RECORDS_H

#include <cupti_activity.h>

enum { KIND_GRAPH_TRACE = 51, KIND_JIT = 52, KIND_LIMIT = 64 };

struct record {
    union {
        CUpti_Activity any;
        CUpti_ActivityAPI call;
        CUpti_ActivityKernel4 kernel;
        CUpti_ActivityDevice2 device;
        uint8_t bytes[256];
    };
    size_t size;
};

void records_load(void);
/* They read "freed" afterwards. */
void records_free_names(void);
const struct record *records_at(size_t index); /* NULL past the last */
/* A copy of the first of that kind. */
struct record records_first(int kind);

/* Where a record keeps its start, with its end behind it; NULL for a kind without times. */
uint64_t *record_times(struct record *record);
void record_set_correlation(struct record *record, uint32_t correlation);

#endif
