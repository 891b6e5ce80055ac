/*
 * Totals of every measure, for each type of step in each batch of consecutive steps. Neighbouring
 * steps share clocks, temperature and caches, so a batch, and not a step, is an independent sample.
 */
#ifndef ANALYZER_ACCOUNT_BATCHES_H
#define ANALYZER_ACCOUNT_BATCHES_H

#include "analyzer/digest/profile.h"
#include "analyzer/plan/steps.h"

struct batches {
    const struct step *steps; /* only the steady ones are entered */
    size_t step_count;
    size_t item_count;
    size_t batch_count;
    uint16_t *cell_of_step; /* a cell is one type in one batch */
    size_t cell_steps[MOST_STEP_TYPES * MOST_BATCHES];
    double *totals[MOST_STEP_TYPES * MOST_BATCHES];
};

MUST_CHECK bool batches_init(struct batches *batches, const struct step *steps, size_t step_count,
                             size_t item_count, struct error *err);
void batches_free(struct batches *batches);

/* The totals that a step adds to, by measure; NULL for a step that is not steady. */
static inline double *batch_of(const struct batches *batches, size_t step)
{
    bool is_steady = batches->steps[step].state == STEP_STEADY;
    return is_steady ? batches->totals[batches->cell_of_step[step]] : NULL;
}

/* Sets the mean of each measure in the steps of one type, and returns how many those are. */
size_t batches_type_means(const struct batches *batches, size_t type, double *means);

/* The totals divided by `work`. The deviations are those of steps from their own type's mean. */
MUST_CHECK bool batches_profile(const struct batches *batches, double work, struct profile *profile,
                                struct arena *arena, struct error *err);

#endif
