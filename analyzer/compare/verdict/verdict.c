#include <math.h>

#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/compare/verdict/verdict.h"

static const double WIDEST_MARGIN_FOR_SAME = 0.05;
static const double MOST_UNPAIRED_FOR_SAME = 0.25;
static const double MOST_UNPAIRED = 0.75;

static enum doubt doubt_of(struct comparison *comparison)
{
    const struct side *sides = comparison->sides;
    if (side_lacks_gpu_work(&sides[SIDE_A]) || side_lacks_gpu_work(&sides[SIDE_B]))
        return DOUBT_NO_GPU_WORK;
    double size = fabs(comparison_delta_ns(comparison));
    double base = comparison_base_ns(comparison);
    if (!(base > 0))
        return DOUBT_NO_TIMINGS;
    bool is_small = size <= LEAST_OWN_SHARE * base;
    double unpaired = fmax(sides[SIDE_A].unpaired_share, sides[SIDE_B].unpaired_share);
    bool is_query_against_run =
        !comparison->by_step && (sides[SIDE_A].first->has_steps || sides[SIDE_B].first->has_steps);
    if (is_query_against_run || unpaired > (is_small ? MOST_UNPAIRED_FOR_SAME : MOST_UNPAIRED))
        return DOUBT_UNLIKE_STEPS;
    enum doubt other_cause = weigh_allowances(comparison);
    if (is_small && comparison->excluded.kind != EXCLUDED_NONE)
        return DOUBT_EXCLUDED;
    if (is_small)
        return comparison->interval.high - comparison->interval.low >
                       2 * WIDEST_MARGIN_FOR_SAME * base
                   ? DOUBT_NOISE
                   : DOUBT_NONE;
    if (size - comparison->allowance_ns <= LEAST_OWN_SHARE * base)
        return other_cause;
    return is_beyond_noise(comparison->interval) ? DOUBT_NONE : DOUBT_NOISE;
}

void judge(struct comparison *comparison)
{
    double delta = comparison_delta_ns(comparison);
    comparison->excluded = find_excluded(comparison);
    comparison->stray_run = find_stray_run(comparison);
    comparison->programs_differ = comparison->stray_run || share_almost_no_work(comparison);
    comparison->work_vanished = most_work_vanished(comparison);
    comparison->doubt = doubt_of(comparison);
    if (comparison->doubt != DOUBT_NONE)
        comparison->verdict = VERDICT_INCONCLUSIVE;
    else if (fabs(delta) <= LEAST_OWN_SHARE * comparison_base_ns(comparison))
        comparison->verdict = VERDICT_SAME;
    else
        comparison->verdict = delta > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
}

enum gate comparison_gate(const struct comparison *comparison, double limit)
{
    enum doubt doubt = comparison->doubt;
    if (comparison->programs_differ || doubt == DOUBT_NO_TIMINGS || doubt == DOUBT_NO_GPU_WORK ||
        doubt == DOUBT_UNLIKE_STEPS)
        return GATE_CANNOT_TELL;
    double delta = comparison_delta_ns(comparison);
    double limit_ns = limit * (double)comparison->ns[SIDE_A];
    if (delta <= limit_ns)
        return comparison->work_vanished || delta + comparison->excluded.delta_ns > limit_ns
                   ? GATE_CANNOT_TELL
                   : GATE_PASSED;
    double proven = fmin(comparison->interval.low, delta - comparison->allowance_ns);
    return proven > limit_ns ? GATE_FAILED : GATE_CANNOT_TELL;
}
