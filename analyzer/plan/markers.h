/* Steps that the program marks: with ranges, or by being calls of one function. */
#ifndef ANALYZER_PLAN_MARKERS_H
#define ANALYZER_PLAN_MARKERS_H

#include "analyzer/plan/launches.h"
#include "analyzer/plan/steps.h"

/*
 * A step for each range named `marker`. Without a name, it looks for a range that recurs about
 * `work_count` times, as the kernels do. The list stays empty where there is none.
 */
MUST_CHECK bool steps_cut_at_markers(struct steps *steps, const struct lane *lane,
                                     const char *marker, size_t work_count, struct error *err);

/* Spends each symbol of which any launch may have come from outside the function. */
MUST_CHECK bool spend_symbols_outside(const struct launch_order *launches, const char *function,
                                      struct error *err);

#endif
