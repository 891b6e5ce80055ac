/*
 * IDs for operations, shared by several runs. A kernel that every run has under one name is an
 * operation by itself. The others are pooled by what they do, so that an FP16 gemm in one run and
 * an FP32 gemm in another still count as the same work. Copies go by their direction.
 */
#ifndef ANALYZER_TABLES_OPERATIONS_H
#define ANALYZER_TABLES_OPERATIONS_H

#include "analyzer/tables/tables.h"

/* All zeroes is empty. */
struct operations {
    ARRAY(struct run_operations {
        const struct tables *tables;
        uint32_t *of_item;
    }) runs;
    size_t count;
};

MUST_CHECK bool operations_add_run(struct operations *operations, const struct tables *tables,
                                   struct error *err);
/* Gives the IDs, once every run is added. */
MUST_CHECK bool operations_share(struct operations *operations, struct error *err);
void operations_free(struct operations *operations);

/* How many runs have something. Count all of one run before the next. */
struct presence {
    uint32_t runs, latest_run;
};

static inline void presence_add(struct presence *presence, size_t run)
{
    presence->runs += presence->runs == 0 || presence->latest_run != run;
    presence->latest_run = (uint32_t)run;
}

/* The same for each of many keys, which get IDs in order. All zeroes is empty. */
struct presences {
    struct interner keys;
    struct presence *items;
    size_t count, capacity;
};

MUST_CHECK bool presences_add(struct presences *presences, const void *key, size_t size, size_t run,
                              uint32_t *id, struct error *err);
void presences_free(struct presences *presences);

#endif
