/* The levels at which a lane repeats, such as layer, token and request. */
#ifndef ANALYZER_PLAN_LEVELS_H
#define ANALYZER_PLAN_LEVELS_H

#include "analyzer/plan/launches.h"

struct level {
    position_list starts;     /* of its repetitions, in the lane */
    double length;            /* in launches */
    bool has_input, has_wait; /* in each repetition */
    double spread;            /* of their lengths: the upper quartile over the lower */
    bool is_slight; /* it adds hardly any work to the level within it; unset beyond the preferred */
};

struct levels {
    ARRAY(struct level) list; /* the innermost first; empty if nothing repeats */
    size_t preferred;         /* the outermost that is no mere grouping */
};

/* With a function's name, only its kernels may mark a level, and the outermost is preferred. */
MUST_CHECK bool levels_find(struct levels *levels, const struct lane *lane, const char *function,
                            struct error *err);
void levels_free(struct levels *levels);

#endif
