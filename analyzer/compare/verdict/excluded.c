/* The largest change that the headline leaves out, though it may be the one that the user feels. */
#include "analyzer/compare/verdict/verdict.h"
#include "analyzer/unknown.h"

enum { LEAST_RECURRING_CALLS = 5 };

static void keep_larger(struct excluded *largest, struct excluded excluded)
{
    if (fabs(excluded.delta_ns) > fabs(largest->delta_ns))
        *largest = excluded;
}

/* One sample of host work, or a few stalls, tell only a change that is larger than themselves. */
static double clear_change(double a, double b)
{
    return fabs(b - a) > fmin(a, b) ? b - a : 0;
}

/* A summary cannot tell a kernel of every twentieth step from one that autotuning tried. */
static double rare_ns_a_step(const struct comparison *comparison, const struct pair *pair, int side)
{
    const struct member *lead = pair_lead(comparison, pair, side);
    if (!lead || pair->of[side].calls > 0 || lead->item->timing.count < LEAST_RECURRING_CALLS)
        return 0;
    return pair->of[side].total_ns / (double)lead->digest->step_count;
}

/* Enqueueing overlaps the GPU's work, and holds it up only as far as it takes longer. */
static double enqueue_excess_ns(const struct digest *digest)
{
    const struct timing *phases = digest->info.benchmark.phases;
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

/* Host work and copies after the loop, where those were not timed. */
static double epilogue_ns(const struct digest *digest)
{
    const struct step *last =
        digest->steps.has_epilogue ? ARRAY_END(&digest->steps.list) - 1 : NULL;
    return last && last->state == STEP_LEFT_OUT ? (double)step_ns(last) / digest->work : 0;
}

/* Idling within a paced run's steps, or stalls between them: neither is a wait for input. */
static double change_in_pauses(const struct comparison *comparison)
{
    const struct side *a = &comparison->sides[SIDE_A], *b = &comparison->sides[SIDE_B];
    double base = comparison_base_ns(comparison), within = delta_in(comparison, MEASURE_PAUSES);
    if (fabs(within) > comparison->parameters->least_host_noise * base &&
        (measure_changed(comparison, MEASURE_PAUSES, 1) ||
         clear_change(a->profile.means[MEASURE_PAUSES], b->profile.means[MEASURE_PAUSES]) != 0))
        return within;
    double stalls = clear_change(side_stalls_ns(a), side_stalls_ns(b));
    bool counts = fabs(stalls) > comparison->parameters->least_excluded * base;
    return counts && comparison->metric != METRIC_WALL ? stalls : 0;
}

static void weigh_the_rest(const struct comparison *comparison, struct excluded *largest)
{
    const struct digest *a = comparison->sides[SIDE_A].typical,
                        *b = comparison->sides[SIDE_B].typical;
    double in_wall = delta_in(comparison, MEASURE_WALL);
    if (both_are(comparison, SOURCE_BENCHMARK)) {
        double transfers = in_wall - delta_in(comparison, MEASURE_BUSY);
        double enqueue = enqueue_excess_ns(b) - enqueue_excess_ns(a);
        keep_larger(largest, (struct excluded){EXCLUDED_TRANSFERS, transfers, NULL});
        keep_larger(largest, (struct excluded){EXCLUDED_ENQUEUE, enqueue, NULL});
    }
    if (!both_are(comparison, SOURCE_TIMELINE) || !comparison->by_step)
        return;
    /* Waiting may be for requests, or for a slow data loader. */
    double waiting = in_wall - comparison_judged_ns(comparison);
    if (comparison->is_paced && comparison->metric != METRIC_WALL && waiting_changed(comparison))
        keep_larger(largest, (struct excluded){EXCLUDED_WAITING, waiting, NULL});
    double epilogue = clear_change(epilogue_ns(a), epilogue_ns(b));
    if (!comparison->is_paced && a->step_count == b->step_count)
        keep_larger(largest, (struct excluded){EXCLUDED_EPILOGUE, epilogue, NULL});
    keep_larger(largest, startup_change(comparison));
}

struct excluded find_excluded(const struct comparison *comparison)
{
    /* This goes first, since less waiting for requests must not hide it. */
    double pauses =
        comparison->is_paced && !comparison->metric_was_asked ? change_in_pauses(comparison) : 0;
    if (pauses != 0)
        return (struct excluded){EXCLUDED_PAUSES, pauses, NULL};
    struct excluded largest = {0};
    bool has_rare = comparison->by_step && both_are(comparison, SOURCE_SUMMARY) &&
                    comparison->metric == METRIC_GPU;
    for (size_t i = 0; has_rare && i < comparison->pairs.count; i++) {
        const struct pair *it = &comparison->pairs.items[i];
        double ns = rare_ns_a_step(comparison, it, SIDE_B) - rare_ns_a_step(comparison, it, SIDE_A);
        if (it->kind == WORK_KERNEL)
            keep_larger(&largest, (struct excluded){EXCLUDED_RARE_KERNEL, ns, it});
    }
    if (!comparison->metric_was_asked)
        weigh_the_rest(comparison, &largest);
    double least = comparison->parameters->least_excluded *
                   fmax((double)comparison->ns[SIDE_A], (double)comparison->ns[SIDE_B]);
    return fabs(largest.delta_ns) >= least && least > 0 ? largest : (struct excluded){0};
}
