/*
 * Ordinary programs whose truth is known. Each is a function of two settings, and each example
 * gives those for A and for B, with the answers that it allows. Every example is tried in both
 * orders.
 */
#ifndef TESTS_SUPPORT_EXAMPLES_H
#define TESTS_SUPPORT_EXAMPLES_H

#include "tests/support/models.h"

/* The second is for examples in which only some of the random pauses and jitters could mislead. */
enum { SEEDS = 2, CHANCY_SEEDS = 20 };

/* The last two are for what a timeline alone cannot settle. */
enum answer { SAME, SLOWER, NOT_BLAMED, NOT_PASSED };

typedef void program(struct sim *sim, double cost, double setting);

struct example {
    const char *name;
    program *play;
    double settings[SIDE_COUNT][2];
    enum answer answer;
};

#define EXAMPLE(play, a_cost, a_setting, b_cost, b_setting, answer)                                \
    {                                                                                              \
#play "(" #a_cost ", " #a_setting ") against (" #b_cost ", " #b_setting ")", play,         \
            {{a_cost, a_setting }, {b_cost, b_setting } }, answer                                  \
    }
/* The same setting on both sides: once unchanged, and once with B's cost raised. */
#define COSTS(play, setting, unchanged, cost, changed)                                             \
    EXAMPLE(play, 1, setting, 1, setting, unchanged),                                              \
        EXAMPLE(play, 1, setting, cost, setting, changed)
/* Likewise, but B has another setting. */
#define SETTINGS(play, a, b, unchanged, cost, changed)                                             \
    EXAMPLE(play, 1, a, 1, b, unchanged), EXAMPLE(play, 1, a, cost, b, changed)

/* Prints each example that gets an answer which it does not allow, and counts them. */
int failures_among(const struct example *list, size_t count, int seeds);

/* For programs of any family to call. */
void frames(struct sim *sim, double cost, double count);
void log_loss(struct sim *sim);

#endif
