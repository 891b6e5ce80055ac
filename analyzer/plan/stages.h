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

/* Cuts a lane by itself; into no steps if nothing repeats. Both cuts leave steps_finish to do. */
MUST_CHECK bool cut_alone(struct steps *steps, const struct lane *lane,
                          const struct plan_options *options, struct error *err);
/* Into none, unless several threads each have steps of their own. Reorders the lane's ops. */
MUST_CHECK bool cut_by_thread(struct steps *steps, struct lane *lane,
                              const struct plan_options *options, struct error *err);

#endif
