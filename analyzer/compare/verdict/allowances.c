/* How much of a change may be chance, the input or the tracing, and not the program. */
#include "analyzer/compare/verdict/verdict.h"
#include "common/text.h"

static double delta_of_pairs(const struct comparison *comparison,
                             bool (*counts)(const struct comparison *, const struct pair *))
{
    double delta = 0;
    for (const struct pair *it = comparison->pairs.items; it < ARRAY_END(&comparison->pairs); it++)
        delta += it->is_compared && counts(comparison, it) ? pair_delta_ns(it) : 0;
    return delta;
}

/* The CPU stages a pageable copy, so the same copy's time varies as host code does. */
static bool is_staged(const struct comparison *comparison, const struct pair *pair)
{
    return pair->match == MATCH_EXACT &&
           pair_lead(comparison, pair, SIDE_A)->item->host_memory == MEMORY_PAGEABLE &&
           calls_are_balanced(pair->of[SIDE_A].calls, pair->of[SIDE_B].calls);
}

/*
 * Two processes differ by at least as much as one of them wanders, as it does on a shared CPU.
 * Steps that slow down steadily are the program's own doing. One sample tells nothing of either.
 */
static double host_noise_ns(const struct comparison *comparison)
{
    const struct parameters *parameters = comparison->parameters;
    double base = comparison_base_ns(comparison);
    if (comparison_has_repeats(comparison))
        return 0;
    double wander = 0;
    struct extent stall = NO_EXTENT; /* where each side has one, which is one sample too */
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct digest *digest = comparison->sides[side].typical;
        if (digest->steady_count < 2 || comparison->metric == METRIC_STARTUP)
            return base;
        wander = hypot(wander, digest->drift > 0 ? 0 : digest->wander_ns);
        extend(&stall, digest->stalls.count == 1 ? digest->stalls.idle_ns / digest->work : 0);
    }
    double lone = comparison->sides[SIDE_B].repeats->lone_idle_ns -
                  comparison->sides[SIDE_A].repeats->lone_idle_ns;
    double noise = fmax(2 * wander, parameters->least_host_noise * base);
    noise += fmin(stall.most - stall.least, stall.least);
    return fmin(noise, parameters->most_host_noise * base) + fabs(lone);
}

/*
 * A launch call does the same work in any program, so it measures the host's speed. Where that
 * moved between two single runs, as it does on a shared machine, all host time moves with it, and
 * an interpreter's, which leans on the caches, by more.
 */
static double host_speed_ns(const struct comparison *comparison, double sign)
{
    const struct side *fast = &comparison->sides[sign < 0], *slow = &comparison->sides[sign > 0];
    double slowdown = slow->typical->launch_call_ns / fast->typical->launch_call_ns - 1;
    double base = comparison_base_ns(comparison);
    if (comparison_has_repeats(comparison) || !compares_idle_time(comparison) ||
        !calls_are_balanced(fast->typical->contents.launches, slow->typical->contents.launches))
        return 0;
    return fmin(fmax(2 * slowdown * (base - fast->profile.means[MEASURE_BUSY]), 0),
                comparison->parameters->most_host_noise * base);
}

/*
 * Requests that happen to coincide share their idle time and overlap their work, though each takes
 * no less. So with several threads, those count only as far as the requests' latency shows them.
 */
static bool may_coincide(const struct comparison *comparison)
{
    return comparison->metric == METRIC_ACTIVE && !comparison_has_repeats(comparison) &&
           comparison->sides[SIDE_A].typical->loop_count > 1 &&
           comparison->sides[SIDE_B].typical->loop_count > 1;
}

/* A decoding step's attention takes as long as its prompt is, though it is launched alike. */
static bool is_attention(const struct comparison *comparison, const struct pair *pair)
{
    return pair->kind == WORK_KERNEL && pair->match == MATCH_EXACT &&
           text_equals(pair_lead(comparison, pair, SIDE_A)->item->identity.operation, "attention");
}

/* Types of step are never quite pure, so some of another mix can show as price. */
static double input_ns(const struct comparison *comparison, double sign)
{
    if (comparison->inputs_differ && !comparison->ignores_mix)
        return INFINITY;
    double mix = (double)comparison->terms[TERM_MIX];
    bool is_heavier =
        sign * mix > comparison->parameters->same_within * comparison_base_ns(comparison);
    return comparison->parameters->least_excluded * fabs(mix) +
           (is_heavier ? fmax(sign * delta_of_pairs(comparison, is_attention), 0) : 0);
}

/* Rounded percentages understate what a table has lost. A stated total is in the headline. */
static double most_unlisted_ns(const struct digest *digest)
{
    bool is_stated = digest->profile.means[MEASURE_UNLISTED] > 0;
    return is_stated ? 0 : 2 * digest->info.losses.unlisted_ns / digest->work;
}

/*
 * What a table lacks is unknown, and not 0, if it could be among the rows that were lost. Nor can
 * it tell a step's uploads from the weights', unless both sides have as many.
 */
static bool is_unknown(const struct comparison *comparison, const struct pair *pair)
{
    bool is_in_doubt = false;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct member *lead = pair_lead(comparison, pair, side);
        is_in_doubt |=
            lead ? digest_mixes_uploads(lead->digest, lead->item) &&
                       !calls_are_balanced(pair->of[SIDE_A].calls, pair->of[SIDE_B].calls)
                 : pair->of[!side].ns <= most_unlisted_ns(comparison->sides[side].typical);
    }
    return is_in_doubt;
}

/*
 * A change on the host that is within its allowance is excused whole. One beyond it is real, and
 * only what tracing may have added to it is excused.
 */
enum doubt weigh_allowances(struct comparison *comparison)
{
    double delta = comparison_judged_ns(comparison);
    double sign = copysign(1, delta);
    double host_delta = idle_delta_ns(comparison) + delta_of_pairs(comparison, is_staged) +
                        (may_coincide(comparison) ? delta_in(comparison, MEASURE_OVERLAP) : 0);
    double on_host = fmax(sign * host_delta, 0);
    double on_gpu = fmax(sign * (delta - host_delta), 0);
    double noise = host_noise_ns(comparison) + host_speed_ns(comparison, sign);
    double latency =
        side_latency_ns(&comparison->sides[SIDE_B]) - side_latency_ns(&comparison->sides[SIDE_A]);
    if (may_coincide(comparison))
        noise += fmax(on_host - fmax(sign * latency, 0), 0);
    /* The gaps between a graph's nodes are hidden in a graph that is traced whole. */
    double tracing =
        graphs_traced_differently(comparison) ? on_host : tracing_host_allowance(comparison);
    double by_input = fmin(input_ns(comparison, sign), on_gpu);
    double by_rows =
        fmin(fmax(sign * delta_of_pairs(comparison, is_unknown), 0), on_gpu - by_input);
    double by_timing = fmin(on_gpu - by_input - by_rows, tracing_gpu_allowance(comparison));
    comparison->allowance_ns =
        by_input + by_rows + by_timing + (on_host <= tracing + noise ? on_host : tracing);
    if (by_rows > by_timing)
        return DOUBT_PARTIAL;
    if (by_input > comparison->parameters->same_within * comparison_base_ns(comparison) ||
        by_input > on_host)
        return comparison->inputs_differ ? DOUBT_INPUT : DOUBT_MIX;
    return by_timing > on_host || on_host > noise || tracing > noise ? DOUBT_TRACING
                                                                     : DOUBT_ONE_RUN;
}
