/* Price and amount give the verdict. Anything else that changed can only withhold it. */
#include "analyzer/compare/verdict/verdict.h"

static bool hides_graphs(const struct comparison *comparison)
{
    return comparison->sides[SIDE_A].typical->hides_graphs ||
           comparison->sides[SIDE_B].typical->hides_graphs;
}

/* The sign depends on whether rounds are work, as tokens are, or a way to do it. */
static bool rounds_hide_price(const struct comparison *comparison, double least_ns)
{
    double price = (double)comparison->terms[TERM_PRICE];
    double noise = comparison->parameters->least_host_noise *
                   (double)(comparison->ns[SIDE_A] + comparison->ns[SIDE_B]) / 2;
    return comparison->basis == BASIS_ROUNDS && fabs(price) > noise &&
           copysign(1, price) * comparison_judged_ns(comparison) <= least_ns;
}

static enum doubt doubt_of_same(const struct comparison *comparison, double least_ns)
{
    const int64_t *terms = comparison->terms;
    if (fabs((double)terms[TERM_WAITING]) > least_ns)
        return DOUBT_WAITING;
    if (fabs((double)terms[TERM_MIX]) > least_ns)
        return DOUBT_MIX;
    if (comparison->excluded.kind != EXCLUDED_NONE)
        return DOUBT_EXCLUDED;
    /* A solver that needs more iterations would look like longer answers. */
    if (comparison->basis == BASIS_PARTS && !comparison->ignores_mix)
        return DOUBT_MIX;
    /* Fewer kernels between waits that a timer spaces would look like this too. */
    if (comparison->basis == BASIS_WAITS)
        return DOUBT_UNLIKE_STEPS;
    double width = comparison->interval.high - comparison->interval.low;
    double widest = 2 * comparison->parameters->widest_margin * comparison_base_ns(comparison);
    return width > widest ? DOUBT_NOISE : DOUBT_NONE;
}

static enum doubt doubt_of(struct comparison *comparison)
{
    const struct side *sides = comparison->sides;
    if (side_lacks_gpu_work(&sides[SIDE_A]) || side_lacks_gpu_work(&sides[SIDE_B]))
        return DOUBT_NO_GPU_WORK;
    if (!(comparison_base_ns(comparison) > 0))
        return DOUBT_NO_TIMINGS;
    if (hides_graphs(comparison))
        return DOUBT_PARTIAL;
    bool has_steps = sides[SIDE_A].typical->has_steps || sides[SIDE_B].typical->has_steps;
    if (has_steps != comparison->by_step || comparison->basis == BASIS_UNCLEAR)
        return DOUBT_UNLIKE_STEPS;
    double change = comparison_judged_ns(comparison);
    double least_ns = comparison->parameters->same_within * comparison_base_ns(comparison);
    enum doubt other_cause = weigh_allowances(comparison);
    if (rounds_hide_price(comparison, least_ns))
        return DOUBT_MIX;
    if (fabs(change) <= least_ns)
        return doubt_of_same(comparison, least_ns);
    /* A verdict must not go against its headline, nor rest on terms that all but cancel. */
    double headline = copysign(1, change) * comparison_delta_ns(comparison);
    if (headline <=
        fmax(least_ns, comparison->parameters->least_excluded * (2 * fabs(change) - headline)))
        return comparison->terms[TERM_WAITING] ? DOUBT_WAITING : DOUBT_MIX;
    if (fabs(change) - comparison->allowance_ns <= least_ns)
        return other_cause;
    return is_beyond_noise(comparison->interval) ? DOUBT_NONE : DOUBT_NOISE;
}

void judge(struct comparison *comparison)
{
    comparison->excluded = find_excluded(comparison);
    comparison->stray_run = find_stray_run(comparison);
    comparison->programs_differ = comparison->stray_run || share_almost_no_work(comparison);
    comparison->work_vanished = most_work_vanished(comparison);
    comparison->doubt = doubt_of(comparison);
    double change = comparison_judged_ns(comparison);
    if (comparison->doubt != DOUBT_NONE)
        comparison->verdict = VERDICT_INCONCLUSIVE;
    else if (fabs(change) <= comparison->parameters->same_within * comparison_base_ns(comparison))
        comparison->verdict = VERDICT_SAME;
    else
        comparison->verdict = change > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
}

/* The gate fails on the least that the change can be, and passes on the most. */
enum gate comparison_gate(const struct comparison *comparison, double limit)
{
    enum doubt doubt = comparison->doubt;
    if (comparison->programs_differ || doubt == DOUBT_NO_TIMINGS || doubt == DOUBT_NO_GPU_WORK ||
        doubt == DOUBT_UNLIKE_STEPS || hides_graphs(comparison))
        return GATE_CANNOT_TELL;
    double change = comparison_judged_ns(comparison);
    double limit_ns = limit * (double)(comparison->ns[SIDE_A] - comparison->mix_ns[SIDE_A]);
    if (doubt != DOUBT_MIX && doubt != DOUBT_WAITING &&
        fmin(comparison->interval.low, change - comparison->allowance_ns) > limit_ns)
        return GATE_FAILED;
    double most = comparison->verdict == VERDICT_INCONCLUSIVE
                      ? fmax(comparison->interval.high, change)
                      : change;
    /* In a paced run, a gain on the host that may be chance does not cancel a loss on the GPU. */
    if (comparison->metric == METRIC_ACTIVE && !comparison->metric_was_asked &&
        comparison->verdict != VERDICT_FASTER)
        most = fmax(most, delta_in(comparison, MEASURE_BUSY));
    if (comparison->basis == BASIS_ROUNDS && doubt == DOUBT_MIX)
        most = fmax(most, (double)comparison->terms[TERM_PRICE]);
    /* More steps of a light type lower the mean, though they may be added work. */
    double mix = (double)comparison->terms[TERM_MIX];
    most += (doubt == DOUBT_MIX ? fabs(mix) : fmax(mix, 0)) +
            fmax((double)comparison->terms[TERM_WAITING], 0) +
            fmax(comparison->excluded.delta_ns, 0);
    /* Fewer pauses can mean only that the wait for a request fell inside the other side's steps. */
    if (doubt == DOUBT_EXCLUDED && comparison->excluded.kind == EXCLUDED_PAUSES)
        return GATE_CANNOT_TELL;
    bool lacks_equal_work = comparison->basis == BASIS_PARTS && !comparison->ignores_mix;
    return most > limit_ns || lacks_equal_work || comparison->work_vanished ? GATE_CANNOT_TELL
                                                                            : GATE_PASSED;
}
