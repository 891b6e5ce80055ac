/* How much more work one run did than another, by the commonest ratio of their call counts. */
#ifndef ANALYZER_PLAN_VOTE_H
#define ANALYZER_PLAN_VOTE_H

#include "analyzer/plan/parameters.h"
#include "analyzer/stats/extent.h"
#include "common/arena.h"

struct ballot {
    size_t operations, runs;
    double *calls; /* a row for each operation, with a count for each run */
    double *work;  /* each run's, relative to the least; 1 for one that entered no calls */
    enum vote { VOTE_NONE, VOTE_CLOSE, VOTE_CLEAR } vote;
};

MUST_CHECK bool ballot_init(struct ballot *ballot, size_t operations, size_t runs,
                            struct arena *arena, struct error *err);
/* Sets the work and the vote, once the calls are entered. */
void ballot_count(struct ballot *ballot, const struct parameters *parameters);

#endif
