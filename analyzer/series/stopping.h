/*
 * When runs that are made in rounds have settled a comparison. Each look at the result is another
 * chance of a false alarm, so the usual 5% is shared out: half goes to the last look, and the other
 * half in equal parts to those before it. With at most 30 rounds, rounds 3 to 29 are each judged by
 * a 99.91% interval, and the last by a 97.5% one.
 */
#ifndef ANALYZER_SERIES_STOPPING_H
#define ANALYZER_SERIES_STOPPING_H

#include "analyzer/compare/comparison.h"

/* Two runs a side say next to nothing of the noise between runs. */
enum { LEAST_ROUNDS = 3 };

/* AB BA BA AB BA AB AB BA: in this order, Thue and Morse's, a smooth drift favours neither side. */
static inline int side_of_turn(unsigned round, int turn)
{
    return turn ^ __builtin_parity(round - 1);
}

/* For comparison_options. A look is the last for a reason other than what the runs show. */
double alpha_of_look(unsigned round, unsigned most_rounds, bool is_last);

/* Whether more rounds would change neither the verdict nor the gate. `limit` is NAN for no gate. */
bool comparison_is_settled(const struct comparison *comparison, unsigned round, double limit);

/* Whether the verdict is a change whose largest cause is that some kernel takes another time. */
bool comparison_blames_kernel(const struct comparison *comparison);

#endif
