/* How long the steps take: their distribution, their drift, and a typical one. */
#include <math.h>

#include "analyzer/account/sources.h"

enum { ANY_TYPE = MOST_STEP_TYPES, LEAST_STEPS_FOR_TREND = 12 };

static size_t gather_times(int64_t *times, const struct steps *steps, size_t type)
{
    size_t count = 0;
    for (size_t i = 0; i < steps_count(steps); i++) {
        const struct step *step = &steps->list.items[i];
        if (step->state == STEP_STEADY && (type == ANY_TYPE || step->type == type))
            times[count++] = step_ns(step);
    }
    return count;
}

/* A drift is claimed only where each third of the run is clear of the one before. */
static double drift_of(int64_t *times, size_t count)
{
    if (count < LEAST_STEPS_FOR_TREND)
        return 0;
    size_t third = count / 3;
    int64_t *last_third = times + count - third;
    double early = (double)median_of(times, third);
    double middle = (double)median_of(times + third, third);
    double late = (double)median_of(last_third, third);
    int64_t *faster = early < late ? times : last_third;
    int64_t *slower = early < late ? last_third : times;
    bool is_clear = quantile_of(faster, third, 0.85) < quantile_of(slower, third, 0.15);
    double least = fmin(early, late);
    double most = fmax(early, late);
    if (!is_clear || middle < 0.97 * least || middle > 1.03 * most || least == 0 ||
        most < 1.1 * least)
        return 0;
    return late / early - 1;
}

/* Medians, so that a rare long step is no wandering. It keeps each value within its sixth. */
static double wander_of(int64_t *times, size_t count)
{
    enum { STRETCHES = 6, LEAST_STEPS = 4 * STRETCHES };
    if (count < LEAST_STEPS)
        return 0;
    int64_t medians[STRETCHES];
    for (size_t i = 0; i < STRETCHES; i++)
        medians[i] = median_of(times + i * (count / STRETCHES), count / STRETCHES);
    return (double)timing_of(medians, STRETCHES, NULL).stddev;
}

/* From the order statistics one binomial standard deviation either side of the quantile. */
static double p99_error_of(int64_t *times, size_t count)
{
    if (count < 2)
        return NAN;
    double reach = fmax(sqrt(0.99 * 0.01 / (double)count), 1.0 / (double)count);
    double above = fmin(0.99 + reach, 1);
    double width =
        (double)(quantile_of(times, count, above) - quantile_of(times, count, 0.99 - reach));
    /* With under a hundred steps it is just the longest, which another run may well not match. */
    double of_longest = (double)(quantile_of(times, count, 1) - median_of(times, count)) *
                        (1 - (double)count / 100) / 2;
    return fmax(width * reach / (above - 0.99 + reach), of_longest);
}

static size_t count_steps(struct digest *digest)
{
    const struct steps *steps = &digest->steps;
    double type_ns[MOST_STEP_TYPES] = {0};
    size_t main_type = 0;
    digest->step_count = (int64_t)steps_count(steps);
    digest->warmup_count = 0;
    for (size_t i = 0; i < steps_count(steps); i++) {
        const struct step *step = &steps->list.items[i];
        digest->warmup_count += step->state == STEP_WARMUP;
        digest->beyond_count += step->state == STEP_BEYOND;
        digest->beyond_ns += step->state == STEP_BEYOND ? (double)step_ns(step) : 0;
        type_ns[step->type] += step->state == STEP_STEADY ? 1 + (double)step_ns(step) : 0;
        main_type = type_ns[step->type] > type_ns[main_type] ? step->type : main_type;
    }
    digest->beyond_ns /= fmax((double)digest->beyond_count, 1);
    return main_type;
}

bool describe_step_times(struct digest *digest, size_t *typical, struct error *err)
{
    const struct steps *steps = &digest->steps;
    int64_t *times = array_new(steps->list.count, sizeof *times, err);
    if (!times)
        return false;
    size_t count = gather_times(times, steps, ANY_TYPE);
    digest->step_time = timing_of(times, count, NULL);
    digest->p99_error_ns = p99_error_of(times, count);
    digest->steady_count = (int64_t)count;
    size_t main_type = count_steps(digest);
    digest->main_type = main_type;
    count = gather_times(times, steps, main_type);
    digest->wander_ns = wander_of(times, count);
    digest->drift = drift_of(times, count);
    int64_t median = median_of(times, count);
    const struct step *step = steps->list.items;
    while (step->state != STEP_STEADY || step->type != main_type || step_ns(step) != median)
        step++;
    *typical = (size_t)(step - steps->list.items);
    free(times);
    return true;
}
