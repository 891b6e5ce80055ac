/* The number of steps behind a summary, from its call counts. */
#ifndef ANALYZER_PLAN_COUNTS_H
#define ANALYZER_PLAN_COUNTS_H

#include "analyzer/tables/tables.h"

/* 0 where the counts show no repetition. */
int64_t steps_from_counts(const struct tables *tables);

/* Whether something called that often runs in the steady state, and not only at start-up. */
static inline bool calls_are_steady(int64_t calls, int64_t steps)
{
    return calls >= 3 && calls >= steps / 4;
}

#endif
