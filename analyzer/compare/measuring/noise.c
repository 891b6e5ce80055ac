/* Intervals for differences between the sides. */
#include <math.h>

#include "analyzer/compare/measuring/measuring.h"

static const double NEAR_ZERO_ERRORS = 4; /* standard errors */

/* A single run is taken to vary as the other side's repeats do. */
static struct estimate difference_between(const struct comparison *comparison, struct estimate a,
                                          struct estimate b)
{
    size_t a_runs = comparison->sides[SIDE_A].repeat_count;
    size_t b_runs = comparison->sides[SIDE_B].repeat_count;
    if ((a_runs == 1) == (b_runs == 1))
        return estimate_difference(a, b);
    const struct estimate *repeated = a_runs > 1 ? &a : &b;
    return (struct estimate){.mean = b.mean - a.mean,
                             .variance = repeated->variance * (double)(a_runs + b_runs),
                             .degrees = repeated->degrees};
}

static struct interval from_difference(const struct comparison *comparison, struct estimate a,
                                       struct estimate b, double alpha)
{
    double margin = estimate_margin(difference_between(comparison, a, b), alpha);
    return (struct interval){b.mean - a.mean - margin, b.mean - a.mean + margin};
}

/* The ratio is applied to the faster side, so that swapping A and B mirrors the interval. */
static struct interval from_ratio(const struct comparison *comparison, struct estimate a,
                                  struct estimate b, double alpha)
{
    struct estimate log_ratio = difference_between(comparison, estimate_log(a), estimate_log(b));
    double margin = estimate_margin(log_ratio, alpha);
    double least = fmin(a.mean, b.mean) * expm1(fabs(log_ratio.mean) - margin);
    double most = fmin(a.mean, b.mean) * expm1(fabs(log_ratio.mean) + margin);
    return b.mean >= a.mean ? (struct interval){least, most} : (struct interval){-most, -least};
}

/*
 * Noise grows with the time, so it is the ratio that is tested: else a side that is ten times
 * slower would hide behind its own spread. But a cost that comes in a few steps only is too near 0
 * to divide by, and then the plain difference may be the clearer.
 */
struct interval interval_between(const struct comparison *comparison, struct estimate a,
                                 struct estimate b, double tests)
{
    double alpha = (1 - comparison_confidence(comparison)) / fmax(tests, 1);
    struct interval plain = from_difference(comparison, a, b, alpha);
    struct estimate lesser = a.mean < b.mean ? a : b;
    bool is_near_zero = lesser.mean < NEAR_ZERO_ERRORS * sqrt(lesser.variance);
    if (!(a.mean > 0 && b.mean > 0) || (is_near_zero && is_beyond_noise(plain)))
        return plain;
    return from_ratio(comparison, a, b, alpha);
}

bool is_beyond_noise(struct interval interval)
{
    return !(interval.low <= 0 && interval.high >= 0);
}

double delta_in(const struct comparison *comparison, size_t measure)
{
    return comparison->sides[SIDE_B].profile.means[measure] -
           comparison->sides[SIDE_A].profile.means[measure];
}

bool measure_changed(const struct comparison *comparison, size_t measure, double tests)
{
    return is_beyond_noise(
        interval_between(comparison, profile_estimate(&comparison->sides[SIDE_A].profile, measure),
                         profile_estimate(&comparison->sides[SIDE_B].profile, measure), tests));
}
