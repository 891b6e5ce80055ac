/* Operands lie otherwise in memory: kernels convert them, stride through them, or show it. */
#include "analyzer/kernels/contrast.h"
#include "analyzer/kernels/method.h"
#include "analyzer/rules/changes.h"
#include "common/text.h"

static const double LEAST_CALLS = 0.5; /* a step */

static bool is_conversion(const struct comparison *comparison, const struct pair *pair)
{
    return item_converts_layout(pair_latest_lead(comparison, pair)->item) &&
           pair->match != MATCH_REGROUPED &&
           fabs(pair->of[SIDE_A].calls - pair->of[SIDE_B].calls) >= LEAST_CALLS;
}

static double conversions_of(const struct side *side)
{
    double calls = 0;
    for (size_t i = 0; i < side->members.count; i++)
        if (item_converts_layout(side->members.items[i].item))
            calls += side->profile.means[measure_of_calls(i)];
    return calls;
}

/* How many more calls B makes than A of the kernels with that label and access. */
static double more_calls(const struct comparison *comparison, const char *label, enum access access)
{
    double more = 0;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct side *own = &comparison->sides[side];
        for (size_t i = 0; i < own->members.count; i++) {
            const struct item *item = own->members.items[i].item;
            if (text_equals(item->label, label) && item_access(item) == access)
                more += own->profile.means[measure_of_calls(i)] * (side == SIDE_B ? 1 : -1);
        }
    }
    return more;
}

static bool has_other_layout(const struct contrast *contrast)
{
    return contrast->tensor_change == TENSOR_STRIDES &&
           tensor_layout(contrast->tensors[SIDE_A]) != tensor_layout(contrast->tensors[SIDE_B]);
}

/*
 * Calls of an operation went from its vectorised kernel to its strided one on that side. Where only
 * some did, the two kernels are in different pairs, and both count.
 */
static bool became_strided(const struct comparison *comparison, const struct pair *pair,
                           const void *side)
{
    const struct item *lead = pair_latest_lead(comparison, pair)->item;
    double sign = *(const int *)side == SIDE_B ? 1 : -1;
    return pair->changed && pair->match != MATCH_REGROUPED && item_access(lead) != ACCESS_UNKNOWN &&
           sign * more_calls(comparison, lead->label, ACCESS_STRIDED) >= LEAST_CALLS &&
           sign * more_calls(comparison, lead->label, ACCESS_CONTIGUOUS) <= -LEAST_CALLS;
}

static bool has_other_strides(const struct comparison *comparison, const struct pair *pair,
                              const void *side)
{
    if (!pair->changed || pair->match == MATCH_REGROUPED)
        return false;
    struct contrast contrast = contrast_of(comparison, pair);
    return contrast.slower_side == *(const int *)side && has_other_layout(&contrast);
}

/* Pairs are sorted by their change, so the first that fits is the best example. */
static const struct pair *example_of(const struct diff_rule_context *context,
                                     pair_filter_with filter, int side)
{
    const struct comparison *comparison = context->comparison;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        if (!context->is_claimed[i] && (pair_delta_ns(pair) > 0) == (side == SIDE_B) &&
            pair->of[side].count > 0 && filter(comparison, pair, &side))
            return pair;
    }
    return NULL;
}

static void add_strides(struct diff_rule_context *context, pair_filter_with filter, int side,
                        const char *variant)
{
    const struct pair *example = example_of(context, filter, side);
    struct change change = {0};
    if (!example || !diff_rule_claim_with(context, filter, &side, &change) ||
        change.worse_side != side)
        return;
    const struct item *lead = pair_lead(context->comparison, example, side)->item;
    struct contrast contrast = contrast_of(context->comparison, example);
    const struct tensor_info *a = contrast.tensors[SIDE_A], *b = contrast.tensors[SIDE_B];
    bool is_known = has_other_layout(&contrast);
    change.finding = (struct finding){
        .variant = variant,
        .subject = lead->label,
        .item = lead,
        .values = {NUMBER_VALUE("operand", is_known ? a->position + 1.0 : NAN),
                   TEXT_VALUE("a_layout", is_known ? layout_name(tensor_layout(a)) : NULL),
                   TEXT_VALUE("b_layout", is_known ? layout_name(tensor_layout(b)) : NULL)},
        .places = places_of_item(lead),
    };
    diff_rule_add(context, change);
}

static void add_conversions(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    struct change change = {0};
    if (!diff_rule_claim(context, is_conversion, &change))
        return;
    change.finding = (struct finding){
        .variant = "conversions",
        .values = {NUMBER_VALUE("a_calls", conversions_of(&comparison->sides[SIDE_A])),
                   NUMBER_VALUE("b_calls", conversions_of(&comparison->sides[SIDE_B]))}};
    for (size_t i = 0; change.finding.places.count == 0 && i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        const struct member *lead = pair_lead(comparison, pair, change.worse_side);
        if (lead && is_conversion(comparison, pair))
            change.finding.places = places_of_item(lead->item);
    }
    diff_rule_add(context, change);
}

static void compare(struct diff_rule_context *context)
{
    if (context->comparison->programs_differ)
        return;
    add_conversions(context);
    for (int side = 0; side < SIDE_COUNT; side++) {
        add_strides(context, became_strided, side, "strided-kernel");
        add_strides(context, has_other_strides, side, "strides");
    }
}

const struct rule rule_layout_change = {
    .name = "layout-change", .cost = RECOVERABLE_NONE, .compare = compare};
