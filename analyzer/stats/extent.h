/* The least and the most of some amounts, none of them negative. */
#ifndef ANALYZER_STATS_EXTENT_H
#define ANALYZER_STATS_EXTENT_H

#include <math.h>
#include <stdbool.h>

struct extent {
    double least, most;
};

#define NO_EXTENT ((struct extent){INFINITY, 0})

/* NAN changes nothing. */
static inline void extend(struct extent *extent, double amount)
{
    *extent = (struct extent){fmin(extent->least, amount), fmax(extent->most, amount)};
}

/* Whether the larger of two amounts is within that share of the smaller. */
static inline bool are_near(double a, double b, double share)
{
    return fmax(a, b) <= fmin(a, b) * (1 + share);
}

#endif
