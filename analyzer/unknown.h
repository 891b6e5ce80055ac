/* A figure that the source lacks is UNKNOWN in an integer, and NAN in a double. */
#ifndef ANALYZER_UNKNOWN_H
#define ANALYZER_UNKNOWN_H

#include <math.h>

#include "common/gauge.h"

static inline double known_or_nan(int64_t value)
{
    return value == UNKNOWN ? NAN : (double)value;
}

static inline int64_t rounded_or_unknown(double value)
{
    return fabs(value) < 9e18 ? llround(value) : UNKNOWN;
}

#endif
