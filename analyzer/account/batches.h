/*
 * Totals of every measure over batches of consecutive steps. Neighbouring steps share clocks,
 * temperature and caches, so a batch, and not a step, is taken as an independent sample.
 */
#ifndef ANALYZER_ACCOUNT_BATCHES_H
#define ANALYZER_ACCOUNT_BATCHES_H

#include "analyzer/digest/profile.h"
#include "analyzer/steps/steps.h"

enum { MOST_BATCHES = 24 };

struct batches {
    const struct step *steps; /* only the steady ones are entered */
    size_t step_count;
    size_t item_count;
    size_t kind_count;
    size_t kind_steps[MOST_STEP_KINDS];
    size_t batch_steps[MOST_STEP_KINDS * MOST_BATCHES];
    uint16_t *batch_of_step;
    double *totals[MOST_STEP_KINDS * MOST_BATCHES];
};

MUST_CHECK bool batches_init(struct batches *batches, const struct step *steps, size_t step_count,
                             size_t item_count, struct error *err);
void batches_free(struct batches *batches);

/* The totals that a step adds to, by measure; NULL for a step that is not steady. */
static inline double *batch_of(const struct batches *batches, size_t step)
{
    bool is_steady = batches->steps[step].state == STEP_STEADY;
    return is_steady ? batches->totals[batches->batch_of_step[step]] : NULL;
}

MUST_CHECK bool batches_profile(const struct batches *batches, size_t kind, struct profile *profile,
                                struct arena *arena, struct error *err);

#endif
