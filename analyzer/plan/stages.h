/* The stages of plan_make, in the order that they run. */
#ifndef ANALYZER_PLAN_STAGES_H
#define ANALYZER_PLAN_STAGES_H

#include "analyzer/plan/levels.h"
#include "analyzer/plan/plan.h"

/* Equal for steps, of any runs, that launch the kernels that all runs have equally often. */
uint64_t step_signature(const struct plan *plan, const struct run_plan *own,
                        const struct step *step);

/* Sets every timeline's lanes, and chooses the one to compare. */
MUST_CHECK bool choose_lanes(struct plan *plan, struct error *err);

/* Cuts a lane by itself, into the steps that suit it best; into none if nothing repeats. */
MUST_CHECK bool cut_alone(struct steps *steps, const struct lane *lane,
                          const struct plan_options *options, struct error *err);
/* Cuts every timeline that repeats, into steps of one unit as far as they have one. */
MUST_CHECK bool cut_alike(struct plan *plan, struct error *err);

/* Sets the basis, and how many of its own steps each run that has some takes for the same work. */
MUST_CHECK bool weigh_steps(struct plan *plan, double *steps_per_work, struct error *err);

/* Sets the state of those runs' steps, and their work. */
MUST_CHECK bool choose_stretch(struct plan *plan, const double *steps_per_work, struct error *err);

/* Sets the work of the other runs, and the basis if there are any. */
MUST_CHECK bool weigh_totals(struct plan *plan, struct error *err);

#endif
