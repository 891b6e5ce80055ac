/* How long the steps take: their distribution, their drift, and a typical one. */
#include <math.h>

#include "analyzer/account/sources.h"

enum { ANY_KIND = MOST_STEP_KINDS, LEAST_STEPS_FOR_TREND = 12 };

static size_t gather_times(int64_t *times, const struct steps *steps, size_t kind)
{
    size_t count = 0;
    for (size_t i = 0; i < steps->list.count; i++) {
        const struct step *step = &steps->list.items[i];
        if (step->state == STEP_STEADY && (kind == ANY_KIND || step->kind == kind))
            times[count++] = step->end - step->start;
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
    return width * reach / (above - 0.99 + reach);
}

static bool choose_typical(struct digest *digest, const struct lane *lane, size_t kind_index,
                           int64_t median, struct error *err)
{
    struct step_kind *kind = &digest->kinds[kind_index];
    const struct step *step = digest->steps.list.items;
    while (step->state != STEP_STEADY || step->kind != kind_index ||
           step->end - step->start != median)
        step++;
    kind->typical = (size_t)(step - digest->steps.list.items);
    kind->typical_op_count = step->last - step->first;
    kind->typical_ops = arena_copy(&digest->arena, lane->by_launch + step->first,
                                   kind->typical_op_count * sizeof *lane->by_launch, err);
    return kind->typical_ops != NULL;
}

bool describe_step_times(struct digest *digest, const struct lane *lane, struct error *err)
{
    const struct steps *steps = &digest->steps;
    int64_t *times = array_new(steps->list.count, sizeof *times, err);
    if (!times)
        return false;
    size_t count = gather_times(times, steps, ANY_KIND);
    digest->step_time = timing_of(times, count, digest->step_vigintiles);
    digest->p99_error_ns = p99_error_of(times, count);
    digest->step_count = (int64_t)steps->list.count;
    digest->steady_count = (int64_t)count;
    digest->warmup_count = 0;
    for (size_t i = 0; i < steps->list.count; i++)
        digest->warmup_count += steps->list.items[i].state == STEP_WARMUP;
    digest->kind_count = steps->kind_count;
    bool ok = true;
    int64_t most_time = -1;
    for (size_t kind = 0; ok && kind < steps->kind_count; kind++) {
        count = digest->kinds[kind].count = gather_times(times, steps, kind);
        double wander = wander_of(times, count);
        double drift = drift_of(times, count);
        struct timing timing = timing_of(times, count, NULL);
        if (timing.total > most_time) {
            most_time = timing.total;
            digest->main_kind = kind;
            digest->drift = drift;
            digest->wander_ns = wander;
        }
        ok = choose_typical(digest, lane, kind, median_of(times, count), err);
    }
    free(times);
    return ok;
}
