/*
 * Each run's steps were found by themselves, so one side's step can be ten of the other's. That
 * shows as nearly every kernel being called the same number of times more often.
 */
#include <math.h>

#include "analyzer/compare/alignment/alignment.h"

static const double LEAST_FACTOR = 1.5;
static const double LEAST_AGREEMENT = 0.8;

static bool match_sides(struct comparison *comparison, struct groups *groups, struct error *err)
{
    struct side *sides = comparison->sides;
    struct arena *arena = &comparison->arena;
    if (!balance_mixes(sides, err))
        return false;
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!side_list_members(&sides[side], arena, err) ||
            !side_profile(&sides[side], PART_STEADY, &sides[side].steady, arena, err))
            return false;
    groups_free(groups);
    return groups_match(groups, sides, err);
}

static double ratio_of(const struct groups *groups, uint32_t id)
{
    const struct node *node = &groups->nodes[id];
    bool counts = node->parent == id && node->reason <= REASON_OPERATION &&
                  node->calls[SIDE_A] > 0 && node->calls[SIDE_B] > 0;
    return counts && member_of_node(groups, id)->item->kind == WORK_KERNEL
               ? node->calls[SIDE_B] / node->calls[SIDE_A]
               : NAN;
}

/* B's calls over A's, where nearly all kernels agree with the costliest; else 1. */
static double common_call_ratio(const struct groups *groups)
{
    double ratio = 1;
    double most_ns = 0;
    for (uint32_t id = 0; id < groups->count; id++) {
        double ns = sqrt(groups->nodes[id].ns[SIDE_A] * groups->nodes[id].ns[SIDE_B]);
        if (!isnan(ratio_of(groups, id)) && ns > most_ns) {
            most_ns = ns;
            ratio = ratio_of(groups, id);
        }
    }
    size_t voters = 0;
    size_t agreeing = 0;
    for (uint32_t id = 0; id < groups->count; id++) {
        double own = ratio_of(groups, id);
        if (isnan(own))
            continue;
        voters++;
        agreeing += calls_are_balanced(own, ratio);
        /* Work that both steps do equally often shows that they match, and that one does more. */
        if (calls_are_balanced(own, 1) && groups->nodes[id].ns[SIDE_A] >= 0.05 * most_ns)
            return 1;
    }
    return (double)agreeing >= LEAST_AGREEMENT * (double)voters ? ratio : 1;
}

/*
 * Where one side's steps are requests and the other's are tokens, a prompt's kernels and a token's
 * have ratios of their own. If every ratio leans the same way, that of the commonest kernel;
 * else 1.
 */
static double commonest_call_ratio(const struct groups *groups, int fine_side)
{
    double ratio = 1;
    double most_calls = 0;
    for (uint32_t id = 0; id < groups->count; id++) {
        double own = ratio_of(groups, id);
        if (isnan(own))
            continue;
        if ((fine_side == SIDE_A ? own : 1 / own) < LEAST_FACTOR)
            return 1;
        if (groups->nodes[id].calls[fine_side] > most_calls) {
            most_calls = groups->nodes[id].calls[fine_side];
            ratio = own;
        }
    }
    return ratio;
}

static double level_ratio(const struct groups *groups, const struct side *sides)
{
    double ratio = common_call_ratio(groups);
    for (int side = 0; ratio == 1 && side < SIDE_COUNT; side++)
        if (sides[side].first->kind_count > 1)
            ratio = commonest_call_ratio(groups, side);
    return ratio;
}

/* The number of steps, about `factor` times as many, that the run can be cut into instead; or 0. */
static size_t other_count(const struct digest *digest, double factor, bool must_be_self_contained)
{
    double wanted = factor * (double)digest->step_count;
    if (digest->source == SOURCE_SUMMARY)
        return wanted >= 1 && wanted < 1e15 && fabs(wanted - round(wanted)) <= 0.02 * wanted
                   ? (size_t)llround(wanted)
                   : 0;
    for (size_t i = 0; !digest->steps.marker && i < digest->steps.choice_count; i++) {
        const struct step_choice *choice = &digest->steps.choices[i];
        bool is_near = fabs(log((double)choice->count / wanted)) < log(1.25);
        if (is_near && (choice->is_self_contained || !must_be_self_contained))
            return choice->count;
    }
    return 0;
}

static bool can_recut(const struct side *side, double factor, bool must_be_self_contained)
{
    for (size_t i = 0; i < side->repeat_count; i++)
        if (!other_count(side->repeats[i].digest, factor, must_be_self_contained))
            return false;
    return true;
}

static bool recut(struct side *side, double factor, struct error *err)
{
    for (size_t i = 0; i < side->repeat_count; i++) {
        side->repeats[i].options.wanted_steps = other_count(side->repeats[i].digest, factor, false);
        if (!side_reanalyse(side, &side->repeats[i], err))
            return false;
    }
    return true;
}

/* `coarse` has the longer steps. It gives way first, if it is a summary or holds whole steps. */
static struct side *side_to_recut(struct side *coarse, struct side *fine, double factor)
{
    if (can_recut(coarse, factor, true))
        return coarse;
    if (can_recut(fine, 1 / factor, false))
        return fine;
    return can_recut(coarse, factor, fine->first->steps.is_self_contained) ? coarse : NULL;
}

bool align_sides(struct comparison *comparison, struct groups *groups, struct error *err)
{
    struct side *sides = comparison->sides;
    if (!choose_lanes(sides, err) || !choose_basis(comparison, err) ||
        !match_sides(comparison, groups, err))
        return false;
    double ratio = level_ratio(groups, sides);
    double factor = fmax(ratio, 1 / ratio);
    if (!comparison->by_step || factor < LEAST_FACTOR)
        return true;
    struct side *coarse = &sides[ratio > 1 ? SIDE_B : SIDE_A];
    struct side *side = side_to_recut(coarse, &sides[ratio > 1 ? SIDE_A : SIDE_B], factor);
    return !side || (recut(side, side == coarse ? factor : 1 / factor, err) &&
                     match_sides(comparison, groups, err));
}
