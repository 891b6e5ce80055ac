/* How much more work one run did than another, by the commonest ratio of their call counts. */
#ifndef ANALYZER_PLAN_VOTE_H
#define ANALYZER_PLAN_VOTE_H

#include <math.h>

#include "analyzer/plan/plan.h"

/* What some part of each run launched. */
struct ballot {
    const struct plan *plan;
    double *calls; /* of kernels: for each run, a row with a count for each operation */
};

MUST_CHECK bool ballot_init(struct ballot *ballot, const struct plan *plan, struct error *err);
void ballot_free(struct ballot *ballot);

/* Enters the ops of a timeline's lane at these positions in launch order. */
void ballot_add_ops(struct ballot *ballot, size_t run, size_t first, size_t last);

enum vote { VOTE_NONE, VOTE_CLOSE, VOTE_CLEAR };

/* Sets each run's work, relative to the least. A run that entered nothing has no say, and gets 1.
 */
MUST_CHECK bool ballot_count(const struct ballot *ballot, double *work, enum vote *vote,
                             struct error *err);
/* The same, from every run's totals. */
MUST_CHECK bool vote_on_totals(const struct plan *plan, double *work, enum vote *vote,
                               struct error *err);

/* Whether the larger of two amounts is within that share of the smaller. */
static inline bool are_near(double a, double b, double share)
{
    return fmax(a, b) <= fmin(a, b) * (1 + share);
}

#endif
