/*
 * A lane's kernel launches in order, and the symbols that could mark where a step begins: a
 * kernel's name, a name in one launch shape, or being the first after an input, after a wait or in
 * a graph.
 */
#ifndef ANALYZER_PLAN_LAUNCHES_H
#define ANALYZER_PLAN_LAUNCHES_H

#include "analyzer/plan/lanes.h"

enum {
    AFTER_INPUT,
    AFTER_WAIT,
    AFTER_SECOND_WAIT,
    STARTS_GRAPH,
    MARK_COUNT
}; /* these symbols come first */

struct launch {
    uint32_t position; /* in the lane */
    uint32_t work : 32 - MARK_COUNT;
    uint32_t marks : MARK_COUNT; /* a bit for each */
};

/* In a lane that launches no kernels, its transfers stand in for them. */
struct launches {
    const struct lane *lane;
    struct launch *items;
    size_t count;
};

/* How a symbol recurs. Lengths are in launches. */
struct recurrence {
    uint32_t count, first, latest, latest_length;
    uint32_t after_input, after_wait; /* of the count */
    double covered;                   /* by lengths that are like their neighbours' */
    double length;                    /* the usual one */
};

MUST_CHECK bool launches_list(struct launches *launches, const struct lane *lane,
                              struct error *err);
size_t launches_symbol_count(const struct launches *launches);
/* One for each symbol, for the caller to free. */
MUST_CHECK struct recurrence *launches_recurrences(const struct launches *launches,
                                                   struct error *err);

static inline uint32_t symbol_of_shape(struct launch launch)
{
    return MARK_COUNT + launch.work;
}

static inline uint32_t symbol_of_name(const struct launches *launches, struct launch launch)
{
    const struct lane *lane = launches->lane;
    return MARK_COUNT + interner_count(&lane->run->works) + lane->tables->item_of_work[launch.work];
}

static inline bool launch_has_symbol(const struct launches *launches, size_t at, uint32_t symbol)
{
    struct launch launch = launches->items[at];
    return symbol < MARK_COUNT
               ? launch.marks >> symbol & 1
               : symbol == symbol_of_shape(launch) || symbol == symbol_of_name(launches, launch);
}

#endif
