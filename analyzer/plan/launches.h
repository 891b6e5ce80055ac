/*
 * A lane's kernel launches in order, and the symbols that could mark where a step begins: a
 * kernel's name, a name in one launch shape, or being the first after an input, after a wait or in
 * a graph.
 */
#ifndef ANALYZER_PLAN_LAUNCHES_H
#define ANALYZER_PLAN_LAUNCHES_H

#include "analyzer/plan/lanes.h"

/* These symbols come first. */
enum { AFTER_INPUT, AFTER_WAIT, AFTER_SECOND_WAIT, STARTS_GRAPH, MARK_COUNT };

struct launch {
    uint32_t position; /* in the lane */
    uint32_t work : 32 - MARK_COUNT;
    uint32_t marks : MARK_COUNT; /* a bit for each */
};

/* How a symbol recurs. Lengths are in launches. */
struct recurrence {
    uint32_t count, first, latest, latest_length;
    uint32_t after_input, after_wait; /* of the count */
    double covered;                   /* by lengths that are like their neighbours' */
    double length;                    /* the usual one */
    bool is_spent;                    /* its level is listed, or it cannot mark one */
    bool is_inside, is_outside;       /* the function, in some of its launches' stacks */
    uint32_t rounds, latest_round;    /* that launch it, of the level that was last looked at */
    double ns;
};

/* In a lane that launches no kernels, its transfers stand in for them. */
struct launch_order {
    const struct lane *lane;
    const struct parameters *parameters;
    struct launch *items; /* a column */
    size_t count;
    ARRAY(struct recurrence) symbols;
};

/* With a function's name, only its own symbols can mark a level. The caller frees the items. */
MUST_CHECK bool launch_order_make(struct launch_order *order, const struct lane *lane,
                                  const char *function, struct arena *arena, struct error *err);

static inline uint32_t symbol_of_shape(struct launch launch)
{
    return MARK_COUNT + launch.work;
}

static inline uint32_t symbol_of_name(const struct launch_order *order, struct launch launch)
{
    const struct lane *lane = order->lane;
    return MARK_COUNT + interner_count(&lane->run->works) + lane->tables->item_of_work[launch.work];
}

#endif
