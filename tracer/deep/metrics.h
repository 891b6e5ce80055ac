/* Which of a chip's counters are sampled. It needs CUPTI, and no GPU. */
#ifndef TRACER_DEEP_METRICS_H
#define TRACER_DEEP_METRICS_H

#include <stddef.h>

#include "common/error.h"
#include "common/trace/kernel_records.h"

/* It must not be moved, since `names` points into it. */
struct metrics {
    void *host; /* CUPTI's evaluator */
    uint8_t *config;
    size_t config_size;
    size_t count;
    enum trace_counter counters[TRACE_COUNTER_COUNT];
    /* `count` totals, then the most that each could have been in the same time. */
    const char *names[2 * TRACE_COUNTER_COUNT];
    char text[2 * TRACE_COUNTER_COUNT][80];
};

/* Takes as many as the chip counts at once. `availability` is CUPTI's image of them, or NULL. */
MUST_CHECK bool metrics_choose(const char *chip, const uint8_t *availability,
                               struct metrics *metrics, struct error *err);
void metrics_free(struct metrics *metrics);

#endif
