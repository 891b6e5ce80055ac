/* The stages of plan_make, in the order that they run. */
#ifndef ANALYZER_PLAN_STAGES_H
#define ANALYZER_PLAN_STAGES_H

#include "analyzer/plan/plan.h"

/* Sets every timeline's lanes, and chooses the one to compare. */
MUST_CHECK bool choose_lanes(struct plan *plan, struct error *err);
/* Cuts every timeline that repeats, into steps of one unit as far as they have one. */
MUST_CHECK bool cut_alike(struct plan *plan, struct error *err);
/* Sets those runs' types of step, signatures, traffic and phases, and enters their calls. */
MUST_CHECK bool describe_steps(struct plan *plan, struct error *err);
/* Sets the basis, and their steps for the same work. */
void weigh_steps(struct plan *plan);
/* Sets the state of their steps, and their work. */
void choose_stretch(struct plan *plan);
/* Sets the work of the other runs, and the basis if there are any. */
void weigh_totals(struct plan *plan);

/* With a function's name, only its kernels may mark a level, and the outermost is preferred. */
MUST_CHECK bool levels_find(struct levels *levels, const struct lane *lane, const char *function,
                            struct error *err);
/* The number of steps behind a summary's call counts; 0 where they show no repetition. */
int64_t steps_from_counts(const struct tables *tables);
/*
 * A step for each range named `marker`. Without a name, it looks for a range that recurs about
 * `work_count` times, as the kernels do. The list stays empty where there is none.
 */
MUST_CHECK bool cut_at_markers(struct steps *steps, const struct lane *lane, const char *marker,
                               size_t work_count, struct error *err);
/* Cuts a lane by itself; into no steps if nothing repeats. Both cuts leave steps_finish to do. */
MUST_CHECK bool cut_alone(struct steps *steps, const struct lane *lane, struct error *err);
/* Into none, unless several threads each have steps of their own. Reorders the lane's ops. */
MUST_CHECK bool cut_by_thread(struct steps *steps, struct lane *lane, struct error *err);

#endif
