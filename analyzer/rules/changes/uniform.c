/* The same kernels, nearly all slower by a like factor: the cause lies outside any one of them. */
#include <math.h>

#include "analyzer/rules/changes/changes.h"
#include "analyzer/rules/rules.h"

#define RULE "uniform-slowdown"

enum { LEAST_KERNELS = 3 };
static const double LEAST_FACTOR = 1.05;
static const double LEAST_AGREEMENT = 0.7;

/* A collective's time is other ranks' doing. */
static bool is_own_work(const struct comparison *comparison, const struct pair *pair)
{
    return kind_computes(pair->kind) &&
           pair_lead(comparison, pair, pair->of[SIDE_A].count ? SIDE_A : SIDE_B)
                   ->item->identity.role != ROLE_COLLECTIVE;
}

static bool is_same_work(const struct comparison *comparison, const struct pair *pair)
{
    return is_own_work(comparison, pair) && pair->match <= MATCH_RENAMED &&
           pair->of[SIDE_A].ns > 0 && pair->of[SIDE_B].ns > 0 &&
           calls_are_balanced(pair->of[SIDE_A].calls, pair->of[SIDE_B].calls);
}

/* On a log scale, from half of the common factor to twice it. */
static bool is_like(double factor, double common)
{
    double share = log(factor) / log(common);
    return share >= 0.5 && share <= 2;
}

static double blocks_of(const struct shape_use *use)
{
    return use ? shape_blocks(&use->shape) : NAN;
}

struct census {
    double factor; /* B's time over A's */
    size_t count, agreeing, regridded;
    double agreeing_share; /* of the whole step, as a mean of both sides */
};

static struct census take_census(const struct comparison *comparison)
{
    const struct pair *pairs = comparison->pairs.items;
    double ns[SIDE_COUNT] = {0};
    double all_ns[SIDE_COUNT] = {0};
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        for (int side = 0;
             pairs[i].is_compared && is_own_work(comparison, &pairs[i]) && side < SIDE_COUNT;
             side++) {
            all_ns[side] += pairs[i].of[side].ns;
            ns[side] += is_same_work(comparison, &pairs[i]) ? pairs[i].of[side].ns : 0;
        }
    }
    struct census census = {.factor = ns[SIDE_B] / ns[SIDE_A]};
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair_side *of = pairs[i].of;
        double share = (of[SIDE_A].ns / all_ns[SIDE_A] + of[SIDE_B].ns / all_ns[SIDE_B]) / 2;
        if (!pairs[i].is_compared || !is_same_work(comparison, &pairs[i]))
            continue;
        bool agrees = is_like(of[SIDE_B].ns / of[SIDE_A].ns, census.factor);
        census.agreeing_share += agrees ? share : 0;
        if (share < fmin(LEAST_STEP_SHARE, 0.5 / (double)comparison->pairs.count))
            continue;
        census.count++;
        census.agreeing += agrees;
        census.regridded +=
            agrees && fabs(blocks_of(of[SIDE_A].shape) - blocks_of(of[SIDE_B].shape)) > 0;
    }
    return census;
}

static const char *fix_for(const struct comparison *comparison, int side)
{
    const struct digest *slow = comparison->sides[side].first;
    const struct change *clock = change_of(comparison, rule_clock_limit.name, NULL);
    if (clock && clock->worse_side == side)
        return clock->fix;
    if (uses_managed_memory(slow) && !info_is_jetson(&slow->info))
        return "It uses managed memory: check that its pages live on the GPU (cudaMemAdvise, "
               "cudaMemPrefetchAsync), then compare the GPUs and their clocks.";
    if (slow->source == SOURCE_BENCHMARK)
        return "Check that both engines have the same input size, batch and precision. If so, "
               "compare the GPUs and their clocks ('sudo jetson_clocks --show', or nvidia-smi -q).";
    if (info_is_jetson(&slow->info))
        return "Compare clocks and power modes ('sudo jetson_clocks --show', 'nvpmodel -q'), the "
               "memory clock above all, and check that the input is the same size.";
    return "Compare the two GPUs, their clocks and power limits (nvidia-smi -q; on a Jetson, "
           "jetson_clocks --show), and check that the input is the same size and that nothing else "
           "uses the GPU.";
}

/* With no layers to go by, transfers that slowed along with the compute show the same thing. */
static void compare_phases(const struct change_context *change_context)
{
    const struct comparison *comparison = change_context->comparison;
    double compute[SIDE_COUNT];
    double transfers[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct timing *phases = comparison->sides[side].first->info.benchmark.phases;
        compute[side] = known_or_nan(phases[QUERY_COMPUTE].mean);
        transfers[side] = known_or_nan(phases[QUERY_LATENCY].mean) - compute[side];
    }
    int slow = compute[SIDE_B] > compute[SIDE_A] ? SIDE_B : SIDE_A;
    double factor = compute[slow] / compute[!slow];
    if (!(factor >= 1.25 && transfers[!slow] > 0 &&
          transfers[slow] / transfers[!slow] >= sqrt(factor)))
        return;
    hearing_add(
        change_context,
        (struct change){
            .rule = RULE,
            .cost_ns = {compute[SIDE_A], compute[SIDE_B]},
            .worse_side = slow,
            .evidence = say(change_context->prose,
                            "Everything is slower on %s together: compute (%s) and transfers (%s).",
                            side_letter(slow), figure_ratio(compute[!slow], compute[slow]).text,
                            figure_ratio(transfers[!slow], transfers[slow]).text),
            .fix = fix_for(comparison, slow),
        });
}

void find_uniform_slowdown(const struct change_context *change_context)
{
    const struct comparison *comparison = change_context->comparison;
    if (both_are(comparison, SOURCE_BENCHMARK) && !is_comparable(comparison, WORK_LAYER) &&
        !change_of(comparison, "precision-change", NULL))
        compare_phases(change_context);
    struct census census = take_census(comparison);
    double factor = fmax(census.factor, 1 / census.factor);
    struct change change = {.rule = RULE};
    if (!(factor >= LEAST_FACTOR) || census.agreeing < LEAST_KERNELS ||
        census.agreeing_share < LEAST_AGREEMENT ||
        (double)census.agreeing < LEAST_AGREEMENT * (double)census.count ||
        !hearing_claim(change_context, is_same_work, &change))
        return;
    change.evidence = say(change_context->prose,
                          "%zu of the %zu main %s are slower on %s by a like factor (%s overall).",
                          census.agreeing, census.count,
                          is_comparable(comparison, WORK_LAYER) ? "layers" : "kernels",
                          side_letter(change.worse_side), figure_ratio(1, factor).text);
    change.fix = 2 * census.regridded > census.agreeing
                     ? "Their grids differ too, so compare the sizes of the input and the batch."
                     : fix_for(comparison, change.worse_side);
    hearing_add(change_context, change);
}
