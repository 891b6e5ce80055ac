/* Whether the two sides do the same job. */
#include "analyzer/compare/verdict/verdict.h"

/* Low, because autotuning can choose other kernels for much of a step. */
static const double LEAST_SHARED_BY_REPEATS = 0.1;

static bool counts(const struct pair *pair)
{
    return pair->is_compared && kind_computes(pair->kind);
}

/* Another backend may share no kernel with the first, but the same line calls it. */
static bool shares_a_line(const struct comparison *comparison, const struct pair *pair)
{
    const struct call_site *a = &pair_lead(comparison, pair, SIDE_A)->item->origin.site;
    return a->line > 0 &&
           call_sites_equal(a, &pair_lead(comparison, pair, SIDE_B)->item->origin.site);
}

/*
 * The share of a side's work that is paired at least as surely as `loosest`: by time or by calls,
 * whichever is more, since one fused kernel can replace most of the time. Any two models share a
 * gemm or an add, so `by_calls` counts a pair only as far as it is called equally often.
 */
static double shared_on(const struct comparison *comparison, int side, enum match loosest,
                        bool by_calls)
{
    double ns = 0, shared_ns = 0, calls = 0, shared_calls = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        const struct pair_side *own = &pair->of[side];
        double other_calls = pair->of[!side].calls;
        if (!counts(pair) || own->calls == 0)
            continue;
        bool is_paired = other_calls > 0 && (pair->match <= loosest || pair->kind == WORK_LAYER ||
                                             shares_a_line(comparison, pair));
        double weight = !is_paired ? 0
                        : by_calls ? fmin(own->calls, other_calls) / fmax(own->calls, other_calls)
                                   : 1;
        ns += own->ns;
        calls += own->calls;
        shared_ns += weight * own->ns;
        shared_calls += weight * own->calls;
    }
    return calls > 0 ? fmax(shared_ns / ns, shared_calls / calls) : 1;
}

bool share_almost_no_work(const struct comparison *comparison)
{
    struct extent kernels = NO_EXTENT, calls = NO_EXTENT, operations = NO_EXTENT;
    for (int side = 0; side < SIDE_COUNT; side++) {
        extend(&kernels, shared_on(comparison, side, MATCH_RENAMED, false));
        extend(&calls, shared_on(comparison, side, MATCH_RENAMED, true));
        extend(&operations, shared_on(comparison, side, MATCH_FAMILY, true));
    }
    /* One side may hold all of the other, and much more. */
    return fmax(calls.most, operations.least) < comparison->parameters->least_shared_work &&
           kernels.least < 0.5 && !graphs_traced_differently(comparison);
}

/* Whether little of the repeat's time is in kernels that the side's first run has. */
static bool is_stray(const struct side *side, const struct repeat *repeat)
{
    const struct tables *tables = &repeat->digest->tables;
    double ns = 0, shared_ns = 0;
    for (size_t i = 0; i < tables->item_count; i++) {
        double own = tables->items[i].kind == WORK_KERNEL ? tables->items[i].step_ns : 0;
        ns += own;
        shared_ns += repeat->member_of_item[i] < side->typical->tables.item_count ? own : 0;
    }
    return shared_ns < LEAST_SHARED_BY_REPEATS * ns && !digest_lacks_gpu_work(side->typical);
}

const struct run_info *find_stray_run(const struct comparison *comparison)
{
    for (const struct side *side = comparison->sides; side < comparison->sides + SIDE_COUNT; side++)
        for (size_t i = 1; i < side->repeat_count; i++)
            if (is_stray(side, &side->repeats[i]))
                return &side->repeats[i].digest->info;
    return NULL;
}

/* Work that falls back to the CPU looks like that, and must never pass for a speed-up. */
bool most_work_vanished(const struct comparison *comparison)
{
    double ns[SIDE_COUNT] = {0}, vanished_ns = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        if (!counts(pair))
            continue;
        ns[SIDE_A] += pair->of[SIDE_A].ns;
        ns[SIDE_B] += pair->of[SIDE_B].ns;
        vanished_ns += pair->of[SIDE_B].calls == 0 ? pair->of[SIDE_A].ns : 0;
    }
    bool is_faster = comparison->sides[SIDE_B].steady.means[MEASURE_WALL] <
                     0.9 * comparison->sides[SIDE_A].steady.means[MEASURE_WALL];
    return vanished_ns > ns[SIDE_A] / 2 && ns[SIDE_B] < ns[SIDE_A] / 2 && ns[SIDE_B] > 0 &&
           !is_faster && !comparison->programs_differ &&
           !comparison->sides[SIDE_B].typical->hides_graphs;
}
