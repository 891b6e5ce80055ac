/* The same kernels, nearly all slower by a like factor: the cause lies outside any one of them. */
#include "analyzer/rules/changes.h"

enum { LEAST_KERNELS = 3 };
static const double LEAST_FACTOR = 1.05;
static const double LEAST_AGREEMENT = 0.7;

/* Collectives are left out, since their time depends on the other ranks. */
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

/* How many of the main kernels changed by about the common factor. */
struct agreement {
    double factor; /* B's time over A's */
    size_t count, agreeing, regridded;
    double agreeing_share; /* of the whole step, as a mean of both sides */
};

static struct agreement measure_agreement(const struct comparison *comparison)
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
    struct agreement agreement = {.factor = ns[SIDE_B] / ns[SIDE_A]};
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair_side *of = pairs[i].of;
        double share = (of[SIDE_A].ns / all_ns[SIDE_A] + of[SIDE_B].ns / all_ns[SIDE_B]) / 2;
        if (!pairs[i].is_compared || !is_same_work(comparison, &pairs[i]))
            continue;
        bool agrees = is_like(of[SIDE_B].ns / of[SIDE_A].ns, agreement.factor);
        agreement.agreeing_share += agrees ? share : 0;
        if (share < fmin(LEAST_STEP_SHARE, 0.5 / (double)comparison->pairs.count))
            continue;
        agreement.count++;
        agreement.agreeing += agrees;
        agreement.regridded +=
            agrees && fabs(blocks_of(of[SIDE_A].shape) - blocks_of(of[SIDE_B].shape)) > 0;
    }
    return agreement;
}

/* With no layers to go by, transfers that slowed along with the compute show the same thing. */
static void compare_phases(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    double compute[SIDE_COUNT];
    double transfers[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct timing *phases = comparison->sides[side].typical->info.benchmark.phases;
        compute[side] = known_or_nan(phases[QUERY_COMPUTE].mean);
        transfers[side] = known_or_nan(phases[QUERY_LATENCY].mean) - compute[side];
    }
    int slow = compute[SIDE_B] > compute[SIDE_A] ? SIDE_B : SIDE_A;
    double factor = compute[slow] / compute[!slow];
    if (!(factor >= 1.25 && transfers[!slow] > 0 &&
          transfers[slow] / transfers[!slow] >= sqrt(factor)))
        return;
    diff_rule_add(context,
                  (struct change){
                      .finding = {.variant = "phases",
                                  .values = {NUMBER_VALUE("factor", factor),
                                             NUMBER_VALUE("transfer_factor",
                                                          transfers[slow] / transfers[!slow])}},
                      .cost_ns = {compute[SIDE_A], compute[SIDE_B]},
                      .worse_side = slow,
                  });
}

static void compare(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    if (both_are(comparison, SOURCE_BENCHMARK) && !is_comparable(comparison, WORK_LAYER) &&
        !change_of(context->findings, &rule_precision_change, NULL))
        compare_phases(context);
    struct agreement agreement = measure_agreement(comparison);
    double factor = fmax(agreement.factor, 1 / agreement.factor);
    struct change change = {0};
    if (!(factor >= LEAST_FACTOR) || agreement.agreeing < LEAST_KERNELS ||
        agreement.agreeing_share < LEAST_AGREEMENT ||
        (double)agreement.agreeing < LEAST_AGREEMENT * (double)agreement.count ||
        !diff_rule_claim(context, is_same_work, &change))
        return;
    change.finding = (struct finding){
        .variant = is_comparable(comparison, WORK_LAYER) ? "layers" : "kernels",
        .values = {NUMBER_VALUE("factor", factor), NUMBER_VALUE("count", agreement.count),
                   NUMBER_VALUE("agreeing", agreement.agreeing),
                   NUMBER_VALUE("with_other_grids", agreement.regridded)}};
    diff_rule_add(context, change);
}

const struct rule rule_uniform_slowdown = {
    .name = "uniform-slowdown", .cost = RECOVERABLE_NONE, .compare = compare};
