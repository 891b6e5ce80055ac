/* From groups to pairs: their members, their times, and which of them changed. */
#include <math.h>
#include <string.h>

#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/compare/pairs/pairs.h"

struct ranked_node {
    uint32_t root, node;
    int side;
    double ns;
};

static int compare_nodes(const void *left, const void *right)
{
    const struct ranked_node *a = left, *b = right;
    if (a->root != b->root)
        return COMPARE(a->root, b->root);
    if (a->side != b->side)
        return COMPARE(a->side, b->side);
    return a->ns != b->ns ? COMPARE(b->ns, a->ns) : COMPARE(a->node, b->node);
}

static enum match match_of(const struct node *group)
{
    if (!group_is_paired(group))
        return group->size[SIDE_A] ? MATCH_REMOVED : MATCH_ADDED;
    if (group->reason <= REASON_SPELLING)
        return MATCH_EXACT;
    if (group->reason == REASON_IDENTITY)
        return MATCH_RENAMED;
    return group->reason <= REASON_OPERATION ? MATCH_FAMILY : MATCH_REGROUPED;
}

static struct item_estimates estimates_of(const struct comparison *comparison,
                                          const struct pair *pair, int side)
{
    return profile_estimate_items(&comparison->sides[side].profile, pair->of[side].members,
                                  pair->of[side].count);
}

/* Among shapes that take about as long, noise picks the main one. That is no change of shape. */
static void prefer_a_common_shape(const struct comparison *comparison, struct pair *pair)
{
    const struct shape_use *a = pair->of[SIDE_A].shape;
    const struct shape_use *b = pair->of[SIDE_B].shape;
    const struct item *item = a && b ? pair_lead(comparison, pair, SIDE_B)->item : NULL;
    for (size_t i = 0; item && i < item->shape_count; i++)
        if (memcmp(&item->shapes[i].shape, &a->shape, sizeof a->shape) == 0 &&
            item->shapes[i].step_ns >= b->step_ns / 2)
            pair->of[SIDE_B].shape = &item->shapes[i];
}

static bool add_pair(struct comparison *comparison, const struct node *group, enum work_kind kind,
                     const uint32_t *members, struct error *err)
{
    struct pair pair = {
        .kind = kind, .match = match_of(group), .reason = group->reason, .interval = {NAN, NAN}};
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct pair_side *of = &pair.of[side];
        of->members = members;
        of->count = group->size[side];
        members += of->count;
        struct item_estimates estimates = estimates_of(comparison, &pair, side);
        of->ns = estimates.time.mean;
        of->calls = estimates.calls.mean;
        for (size_t i = 0; i < of->count; i++)
            of->total_ns +=
                (double)comparison->sides[side].members.items[of->members[i]].item->timing.total;
        of->shape = of->count ? item_main_shape(pair_lead(comparison, &pair, side)->item) : NULL;
    }
    prefer_a_common_shape(comparison, &pair);
    /* Against trtexec, which has no kernels, kernels only add up to the headline. */
    bool has_counterpart =
        kind == WORK_LAYER || (comparison->sides[SIDE_A].source != SOURCE_BENCHMARK &&
                               comparison->sides[SIDE_B].source != SOURCE_BENCHMARK);
    pair.is_compared = has_counterpart && is_comparable(comparison, kind);
    return ARRAY_PUSH(&comparison->pairs, err, pair);
}

bool list_pairs(struct comparison *comparison, struct groups *groups, struct error *err)
{
    uint32_t *members = arena_new(&comparison->arena, groups->count, sizeof *members, err);
    struct ranked_node *ranked = members ? array_new(groups->count, sizeof *ranked, err) : NULL;
    if (!ranked)
        return false;
    for (uint32_t node = 0; node < groups->count; node++)
        ranked[node] =
            (struct ranked_node){groups_root(groups, node), node, side_of_node(groups, node),
                                 node_mean(groups, node, measure_of_time)};
    array_sort(ranked, groups->count, sizeof *ranked, compare_nodes);
    for (uint32_t at = 0; at < groups->count; at++)
        members[at] = ranked[at].node - first_node_of(groups, ranked[at].side);
    bool ok = true;
    for (uint32_t at = 0; ok && at < groups->count; at++)
        if (at == 0 || ranked[at].root != ranked[at - 1].root)
            ok = add_pair(comparison, &groups->nodes[ranked[at].root],
                          member_of_node(groups, ranked[at].node)->item->kind, members + at, err);
    free(ranked);
    return ok;
}

static bool is_large_enough(const struct comparison *comparison, const struct pair *pair)
{
    const struct pair_side *a = &pair->of[SIDE_A];
    const struct pair_side *b = &pair->of[SIDE_B];
    double size = fabs(pair_delta_ns(pair));
    return size >= LEAST_OWN_SHARE * fmin(a->ns, b->ns) &&
           size >= LEAST_STEP_SHARE * comparison_base_ns(comparison) &&
           size > tracing_call_allowance(comparison) * fmin(a->calls, b->calls);
}

/* Where the calls a step vary, the time a call can show a change that the time a step hides. */
static void test_pair(const struct comparison *comparison, struct pair *pair, double tests)
{
    struct item_estimates a = estimates_of(comparison, pair, SIDE_A);
    struct item_estimates b = estimates_of(comparison, pair, SIDE_B);
    bool is_split =
        pair->is_one_shape || pair->is_other_shapes; /* it takes the whole name's noise */
    a.time.mean = pair->of[SIDE_A].ns;
    b.time.mean = pair->of[SIDE_B].ns;
    pair->interval = interval_between(comparison, a.time, b.time, tests);
    pair->changed = is_beyond_noise(pair->interval);
    double from_calls =
        (b.time_per_call.mean - a.time_per_call.mean) * fmin(a.calls.mean, b.calls.mean);
    if (!pair->changed && !is_split && from_calls / pair_delta_ns(pair) >= 0.5)
        pair->changed =
            is_beyond_noise(interval_between(comparison, a.time_per_call, b.time_per_call, tests));
}

static int compare_pairs(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    if (fabs(pair_delta_ns(a)) != fabs(pair_delta_ns(b)))
        return COMPARE(fabs(pair_delta_ns(b)), fabs(pair_delta_ns(a)));
    if (a->of[SIDE_A].members != b->of[SIDE_A].members)
        return COMPARE(a->of[SIDE_A].members, b->of[SIDE_A].members);
    return COMPARE(b->is_one_shape, a->is_one_shape);
}

bool test_pairs(struct comparison *comparison, struct error *err)
{
    if (!split_pairs_by_shape(comparison, err))
        return false;
    /* Bonferroni's correction, over the pairs that are big enough ever to be flagged. */
    double tests = 0;
    struct pair *pairs = comparison->pairs.items;
    for (size_t i = 0; i < comparison->pairs.count; i++)
        tests += fmax(pairs[i].of[SIDE_A].ns, pairs[i].of[SIDE_B].ns) >=
                 LEAST_STEP_SHARE * comparison_base_ns(comparison);

    for (size_t i = 0; i < comparison->pairs.count; i++)
        if (pairs[i].is_compared && is_large_enough(comparison, &pairs[i]))
            test_pair(comparison, &pairs[i], tests);
    array_sort(pairs, comparison->pairs.count, sizeof *pairs, compare_pairs);
    return true;
}
