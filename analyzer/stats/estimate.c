#include "analyzer/stats/estimate.h"

#include <math.h>

enum { FRACTION_TERMS = 100, BISECTIONS = 30 };

/* The regularised incomplete beta function, by its continued fraction evaluated from the tail. */
static double incomplete_beta(double a, double b, double x)
{
    if (x <= 0 || x >= 1)
        return x >= 1;
    bool mirrored = x > (a + 1) / (a + b + 2); /* the fraction converges fast only below this */
    if (mirrored) {
        double first = a;
        a = b;
        b = first;
        x = 1 - x;
    }
    double fraction = 1;
    for (int term = FRACTION_TERMS; term >= 1; term--) {
        double m = floor(term / 2.0);
        double numerator = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        fraction = 1 + numerator * x / ((a + term - 1) * (a + term)) / fraction;
    }
    double front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x));
    double value = front / (a * fraction);
    return mirrored ? 1 - value : value;
}

/* The chance that Student's t lies further than `t` from 0. */
static double student_tail(double t, double degrees)
{
    return incomplete_beta(degrees / 2, 0.5, degrees / (degrees + t * t));
}

static double student_quantile(double alpha, double degrees)
{
    double low = 0;
    double high = 1;
    while (student_tail(high, degrees) > alpha)
        high *= 2;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        if (student_tail(middle, degrees) > alpha)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static double batch_variance(const struct estimate *estimate, size_t batches_joined)
{
    double variance = 0;
    for (size_t at = 0; at < estimate->batch_count; at += batches_joined) {
        double deviation = 0;
        for (size_t i = at; i < at + batches_joined; i++)
            deviation += estimate->deviations[i];
        variance += deviation * deviation;
    }
    return variance;
}

static double other_variance(const struct estimate *estimate)
{
    return fmax(estimate->variance - batch_variance(estimate, 1), 0);
}

static struct estimate paired_difference(const struct estimate *a, const struct estimate *b)
{
    struct estimate difference = {.mean = b->mean - a->mean,
                                  .degrees = fmin(a->degrees, b->degrees),
                                  .batch_count = a->batch_count};
    for (size_t at = 0; at < a->batch_count; at++)
        difference.deviations[at] = b->deviations[at] - a->deviations[at];
    difference.variance = batch_variance(&difference, 1) + other_variance(a) + other_variance(b);
    return difference;
}

struct estimate estimate_difference(struct estimate a, struct estimate b)
{
    struct estimate difference = {.mean = b.mean - a.mean};
    if (a.batch_count > 0 && a.batch_count == b.batch_count)
        return paired_difference(&a, &b);
    if (a.degrees == 0 || b.degrees == 0) {
        const struct estimate *sampled = a.degrees > 0 ? &a : &b;
        difference.variance = 2 * sampled->variance;
        difference.degrees = sampled->degrees;
        return difference;
    }
    difference.variance = a.variance + b.variance;
    double spread = a.variance * a.variance / a.degrees + b.variance * b.variance / b.degrees;
    difference.degrees =
        spread > 0 ? difference.variance * difference.variance / spread : a.degrees + b.degrees;
    return difference;
}

struct estimate estimate_log(struct estimate estimate)
{
    for (size_t at = 0; at < estimate.batch_count; at++)
        estimate.deviations[at] /= estimate.mean;
    estimate.variance /= estimate.mean * estimate.mean;
    estimate.mean = log(estimate.mean);
    return estimate;
}

/*
 * A cost that comes on a schedule, less often than once a batch, looks like noise between batches
 * but evens out in longer ones. So both lengths are tried, each at half the level.
 */
double estimate_margin(struct estimate estimate, double alpha)
{
    enum { JOINED = 4, LONG_BATCHES = MOST_BATCHES / JOINED };
    if (estimate.degrees == 0)
        return NAN;
    if (estimate.batch_count < MOST_BATCHES)
        return student_quantile(alpha, estimate.degrees) * sqrt(estimate.variance);
    double correction = (1 - 1.0 / MOST_BATCHES) / (1 - 1.0 / LONG_BATCHES);
    double of_long = batch_variance(&estimate, JOINED) * correction + other_variance(&estimate);
    return fmin(student_quantile(alpha / 2, estimate.degrees) * sqrt(estimate.variance),
                student_quantile(alpha / 2, LONG_BATCHES - 1) * sqrt(of_long));
}
