/* How much of a change may be chance, the input or the tracing, and not the program. */
#include <math.h>

#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/compare/verdict/verdict.h"
#include "common/text.h"

/* How much host time differs between two processes that run the same code, as shares of a step. */
static const double LEAST_HOST_NOISE = 0.05;
static const double MOST_HOST_NOISE = 0.5;
static const double HOST_NOISE_OF_ONE_SAMPLE = 1;

/* The CPU stages a pageable copy, so the same copy's time varies as host code does. */
static double host_delta_ns(const struct comparison *comparison)
{
    double delta = idle_delta_ns(comparison);
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        if (pair->is_compared && pair->match == MATCH_EXACT &&
            pair_lead(comparison, pair, SIDE_A)->item->host_memory == MEMORY_PAGEABLE &&
            calls_are_balanced(pair->of[SIDE_A].calls, pair->of[SIDE_B].calls))
            delta += pair_delta_ns(pair);
    }
    return delta;
}

/*
 * Two processes differ by at least as much as one of them wanders, as it does on a shared CPU.
 * Steps that slow down steadily are the program's own doing.
 */
static double host_noise_ns(const struct comparison *comparison)
{
    double base = comparison_base_ns(comparison);
    if (comparison_has_repeats(comparison))
        return 0;
    double wander = 0;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct digest *digest = comparison->sides[side].first;
        if (digest->steady_count < 2 || comparison->metric == METRIC_STARTUP)
            return HOST_NOISE_OF_ONE_SAMPLE * base;
        wander = hypot(wander, digest->drift > 0 ? 0 : digest->wander_ns);
    }
    return fmin(fmax(2 * wander, LEAST_HOST_NOISE * base), MOST_HOST_NOISE * base);
}

/* A decoding step's attention takes as long as the prompt is, though it is launched alike. */
static bool follows_the_input(const struct comparison *comparison, const struct pair *pair)
{
    if (pair->kind != WORK_KERNEL || pair->match != MATCH_EXACT)
        return false;
    const struct shape_use *a = pair->of[SIDE_A].shape;
    const struct shape_use *b = pair->of[SIDE_B].shape;
    return text_equals(pair_lead(comparison, pair, SIDE_A)->item->identity.operation,
                       "attention") ||
           (a && b && shape_blocks(&a->shape) != shape_blocks(&b->shape));
}

/* Where each side has kinds of step that the other lacks, they were given different requests. */
static double input_delta_ns(const struct comparison *comparison)
{
    double delta = 0;
    if (comparison->sides[SIDE_A].unpaired_share == 0 ||
        comparison->sides[SIDE_B].unpaired_share == 0)
        return 0;
    for (size_t i = 0; i < comparison->pairs.count; i++)
        if (follows_the_input(comparison, &comparison->pairs.items[i]))
            delta += pair_delta_ns(&comparison->pairs.items[i]);
    return delta;
}

/* Rounded percentages understate what a table has lost. */
static double most_unlisted_ns(const struct digest *digest)
{
    double steps = digest->has_steps && digest->steady_count > 0 ? (double)digest->steady_count : 1;
    return 2 * digest->info.losses.unlisted_ns / steps;
}

/* What a table lacks is unknown, and not 0, if it could be among the rows that were lost. */
static double unlisted_delta_ns(const struct comparison *comparison)
{
    double delta = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        for (int side = 0; pair->is_compared && side < SIDE_COUNT; side++)
            if (pair->of[side].count == 0 &&
                pair->of[!side].ns <= most_unlisted_ns(comparison->sides[side].first))
                delta += pair_delta_ns(pair);
    }
    return delta;
}

/*
 * A change on the host that is within its allowance is excused whole. One beyond it is real, and
 * only what tracing may have added to it is excused.
 */
enum doubt weigh_allowances(struct comparison *comparison)
{
    double delta = comparison_delta_ns(comparison);
    double sign = copysign(1, delta);
    double host_delta = host_delta_ns(comparison);
    double on_host = fmax(sign * host_delta, 0);
    double on_gpu = fmax(sign * (delta - host_delta), 0);
    double noise = host_noise_ns(comparison);
    /* The gaps between a graph's nodes are hidden in a graph that is traced whole. */
    double tracing =
        graphs_traced_differently(comparison) ? on_host : tracing_host_allowance(comparison);
    double by_input = fmin(fmax(sign * input_delta_ns(comparison), 0), on_gpu);
    double by_rows = fmin(fmax(sign * unlisted_delta_ns(comparison), 0), on_gpu - by_input);
    double by_timing = fmin(on_gpu - by_input - by_rows, tracing_gpu_allowance(comparison));
    comparison->allowance_ns =
        by_input + by_rows + by_timing + (on_host <= tracing + noise ? on_host : tracing);
    if (by_rows > by_timing)
        return DOUBT_PARTIAL;
    if (by_input > LEAST_OWN_SHARE * comparison_base_ns(comparison) || by_input > on_host)
        return DOUBT_INPUT;
    return by_timing > on_host || on_host > noise || tracing > noise ? DOUBT_TRACING
                                                                     : DOUBT_ONE_RUN;
}
