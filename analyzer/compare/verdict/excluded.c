/* The largest change that the headline leaves out, though it may be the one that the user feels. */
#include <math.h>

#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/compare/verdict/verdict.h"
#include "analyzer/unknown.h"

enum { LEAST_RECURRING_CALLS = 5 };

static void keep_larger(struct excluded *largest, struct excluded excluded)
{
    if (fabs(excluded.delta_ns) > fabs(largest->delta_ns))
        *largest = excluded;
}

/* A summary cannot tell a kernel of every twentieth step from one that autotuning tried. */
static double rare_ns_a_step(const struct comparison *comparison, const struct pair *pair, int side)
{
    const struct member *lead = pair_lead(comparison, pair, side);
    if (!lead || pair->of[side].calls > 0 || lead->item->timing.count < LEAST_RECURRING_CALLS)
        return 0;
    return pair->of[side].total_ns / (double)lead->digest->step_count;
}

static void weigh_rare_kernels(const struct comparison *comparison, struct excluded *largest)
{
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        double delta =
            rare_ns_a_step(comparison, pair, SIDE_B) - rare_ns_a_step(comparison, pair, SIDE_A);
        if (pair->kind == WORK_KERNEL)
            keep_larger(largest, (struct excluded){EXCLUDED_RARE_KERNEL, delta, pair});
    }
}

/* Enqueueing overlaps the GPU's work, and holds it up only as far as it takes longer. */
static double enqueue_excess_ns(const struct side *side)
{
    const struct timing *phases = side->typical->info.benchmark.phases;
    double excess =
        known_or_nan(phases[QUERY_ENQUEUE].mean) - known_or_nan(phases[QUERY_COMPUTE].mean);
    return excess < 0 ? 0 : excess;
}

/* A pair's time and calls in a run's start-up, as means over the side's runs. */
static struct pair_side in_startup(const struct comparison *comparison, const struct pair *pair,
                                   int side)
{
    const struct profile *startup = &comparison->sides[side].startup;
    struct pair_side sum = {0};
    for (size_t i = 0; i < pair->of[side].count; i++) {
        sum.ns += startup->means[measure_of_time(pair->of[side].members[i])];
        sum.calls += startup->means[measure_of_calls(pair->of[side].members[i])];
    }
    return sum;
}

/* A long prompt that is read once is start-up by its place, but the user waits for it. */
static struct excluded startup_change(const struct comparison *comparison)
{
    struct excluded change = {.kind = EXCLUDED_STARTUP};
    double work =
        fmin(comparison->sides[SIDE_A].typical->work, comparison->sides[SIDE_B].typical->work);
    double most = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        struct pair_side a = in_startup(comparison, pair, SIDE_A);
        struct pair_side b = in_startup(comparison, pair, SIDE_B);
        if (pair->kind != WORK_KERNEL || pair->is_other_shapes || a.calls == 0 || b.calls == 0)
            continue;
        /* Only beyond the change that the steady steps show for it. */
        const struct pair_side *x = &pair->of[SIDE_A], *y = &pair->of[SIDE_B];
        double steady = x->calls > 0 && y->calls > 0 ? y->ns / y->calls - x->ns / x->calls : 0;
        double delta = (b.ns / b.calls - a.ns / a.calls - steady) * fmin(a.calls, b.calls) / work;
        change.delta_ns += delta;
        change.pair = fabs(delta) > most ? pair : change.pair;
        most = fmax(most, fabs(delta));
    }
    return change;
}

/* One sample of host work tells only a change that is larger than itself. */
static struct excluded epilogue_change(const struct comparison *comparison)
{
    double ns[SIDE_COUNT] = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct digest *digest = comparison->sides[side].typical;
        const struct steps *steps = &digest->steps;
        if (digest->step_count != comparison->sides[!side].typical->step_count)
            return (struct excluded){0};
        if (steps->has_epilogue && steps->list.items[steps_count(steps)].state == STEP_LEFT_OUT)
            ns[side] = (double)step_ns(&steps->list.items[steps_count(steps)]) / digest->work;
    }
    double delta = ns[SIDE_B] - ns[SIDE_A];
    return (struct excluded){EXCLUDED_EPILOGUE,
                             fabs(delta) > fmin(ns[SIDE_A], ns[SIDE_B]) ? delta : 0, NULL};
}

/* A few stalls are never beyond noise, but the other side has nothing like them. */
static bool pauses_changed(const struct comparison *comparison)
{
    const struct side *sides = comparison->sides;
    double size = fabs(delta_in(comparison, MEASURE_PAUSES));
    return size > comparison->parameters->least_host_noise * comparison_base_ns(comparison) &&
           (measure_changed(comparison, MEASURE_PAUSES, 1) ||
            size > fmin(sides[SIDE_A].profile.means[MEASURE_PAUSES],
                        sides[SIDE_B].profile.means[MEASURE_PAUSES]));
}

static struct excluded largest_excluded(const struct comparison *comparison)
{
    const struct side *sides = comparison->sides;
    struct excluded largest = {0};
    double beside_gpu = delta_in(comparison, MEASURE_WALL) - delta_in(comparison, MEASURE_BUSY);
    if (comparison->by_step && both_are(comparison, SOURCE_SUMMARY) &&
        comparison->metric == METRIC_GPU)
        weigh_rare_kernels(comparison, &largest);
    if (comparison->metric_was_asked)
        return largest;
    if (both_are(comparison, SOURCE_BENCHMARK)) {
        double excess = enqueue_excess_ns(&sides[SIDE_B]) - enqueue_excess_ns(&sides[SIDE_A]);
        keep_larger(&largest,
                    (struct excluded){.kind = EXCLUDED_TRANSFERS, .delta_ns = beside_gpu});
        keep_larger(&largest, (struct excluded){.kind = EXCLUDED_ENQUEUE, .delta_ns = excess});
    }
    /* Waiting may be for requests, or for a slow data loader. */
    if (comparison->is_paced && comparison->metric != METRIC_WALL && waiting_changed(comparison))
        keep_larger(&largest, (struct excluded){.kind = EXCLUDED_WAITING,
                                                .delta_ns = delta_in(comparison, MEASURE_WALL) -
                                                            comparison_judged_ns(comparison)});
    if (both_are(comparison, SOURCE_TIMELINE) && comparison->by_step && !comparison->is_paced)
        keep_larger(&largest, epilogue_change(comparison));
    if (both_are(comparison, SOURCE_TIMELINE) && comparison->by_step)
        keep_larger(&largest, startup_change(comparison));
    return largest;
}

struct excluded find_excluded(const struct comparison *comparison)
{
    /* This goes first, since less waiting for requests must not hide it. */
    if (comparison->is_paced && !comparison->metric_was_asked && pauses_changed(comparison))
        return (struct excluded){EXCLUDED_PAUSES, delta_in(comparison, MEASURE_PAUSES), NULL};
    /* A stall that falls between steps is no wait for input either. */
    double stalls[] = {side_stalls_ns(&comparison->sides[SIDE_A]),
                       side_stalls_ns(&comparison->sides[SIDE_B])};
    if (comparison->is_paced && !comparison->metric_was_asked &&
        comparison->metric != METRIC_WALL &&
        fabs(stalls[SIDE_B] - stalls[SIDE_A]) >
            fmax(fmin(stalls[SIDE_A], stalls[SIDE_B]),
                 comparison->parameters->least_excluded * comparison_base_ns(comparison)))
        return (struct excluded){EXCLUDED_PAUSES, stalls[SIDE_B] - stalls[SIDE_A], NULL};
    struct excluded excluded = largest_excluded(comparison);
    double least = comparison->parameters->least_excluded *
                   fmax((double)comparison->ns[SIDE_A], (double)comparison->ns[SIDE_B]);
    return fabs(excluded.delta_ns) >= least && least > 0 ? excluded : (struct excluded){0};
}
