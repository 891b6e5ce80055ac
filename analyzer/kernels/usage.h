/* What some kernels ask of the GPU in a step, from their counters. */
#ifndef ANALYZER_KERNELS_USAGE_H
#define ANALYZER_KERNELS_USAGE_H

#include "analyzer/tables/tables.h"

enum amount { AMOUNT_MEMORY, AMOUNT_L2, AMOUNT_INSTRUCTIONS, AMOUNT_COUNT };

/* Nsight Compute gives the last two in place of the first three. */
enum unit {
    UNIT_MEMORY,
    UNIT_L2,
    UNIT_INSTRUCTIONS,
    UNIT_TENSOR_CORES,
    UNIT_MEMORY_SYSTEM,
    UNIT_COMPUTE,
    UNIT_COUNT,
};

/* A mean over the launches that were measured. Figures are NAN where the counters lack them. */
struct usage {
    double calls, ns;             /* of those launches, a step; 0 with none */
    double amounts[AMOUNT_COUNT]; /* a launch: bytes, bytes and warp instructions */
    double measured_ns;           /* a launch, while the counters ran */
    double shares[UNIT_COUNT];    /* of each unit's peak */
    double occupancy;
};

/* Begin with all zeroes. Launches outside the steps add nothing. */
void usage_add(struct usage *usage, const struct kernel_evidence *evidence);
/* Whether it speaks for work that takes that long a step. */
bool usage_covers(const struct usage *usage, double ns);
struct usage usage_of_item(const struct item *item);

/* The unit that is nearest to its peak; UNIT_COUNT where none is known. */
enum unit usage_busiest(const struct usage *usage);
/* Whether that one is near enough to set the speed. Otherwise latency does. */
bool usage_is_bound(const struct usage *usage);
/* As in the JSON. */
const char *unit_name(enum unit unit);

#endif
