/* The largest change that the headline leaves out, though it may be the one that the user feels. */
#include <math.h>

#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/compare/verdict/verdict.h"
#include "analyzer/unknown.h"

static const double LEAST_SHARE = 0.1; /* of the headline */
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
    const struct timing *phases = side->first->info.benchmark.phases;
    double excess =
        known_or_nan(phases[QUERY_ENQUEUE].mean) - known_or_nan(phases[QUERY_COMPUTE].mean);
    return excess < 0 ? 0 : excess;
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
    /* A clock keeps the step as it is. Random gaps may be requests, or a slow data loader. */
    if (comparison->is_paced && sides[SIDE_A].first->pace == PACE_REQUESTS &&
        measure_changed(comparison, MEASURE_WALL, 1))
        keep_larger(&largest, (struct excluded){.kind = EXCLUDED_WAITING, .delta_ns = beside_gpu});
    return largest;
}

struct excluded find_excluded(const struct comparison *comparison)
{
    struct excluded excluded = largest_excluded(comparison);
    double least =
        LEAST_SHARE * fmax((double)comparison->ns[SIDE_A], (double)comparison->ns[SIDE_B]);
    return fabs(excluded.delta_ns) >= least && least > 0 ? excluded : (struct excluded){0};
}
