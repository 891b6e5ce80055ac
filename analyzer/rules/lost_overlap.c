/* Work that ran beside other work on one side runs by itself on the other. */
#include "analyzer/rules/changes.h"

static void compare(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    if (!both_are(comparison, SOURCE_TIMELINE))
        return;
    double hidden_ns[SIDE_COUNT];
    double share[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const double *means = comparison->sides[side].profile.means;
        hidden_ns[side] = fmax(-means[MEASURE_OVERLAP], 0);
        share[side] = hidden_ns[side] / fmax(means[MEASURE_BUSY] + hidden_ns[side], 1);
    }
    int worse = hidden_ns[SIDE_B] < hidden_ns[SIDE_A] ? SIDE_B : SIDE_A;
    struct change change = {.finding.values = {NUMBER_VALUE("a_share", share[SIDE_A]),
                                               NUMBER_VALUE("b_share", share[SIDE_B])},
                            .worse_side = worse};
    change.cost_ns[worse] = hidden_ns[!worse] - hidden_ns[worse];
    /* Less overlap is no loss where there is just less work to hide. */
    if (share[worse] > 0.7 * share[!worse] ||
        !change_is_material(comparison, change.cost_ns[worse]) ||
        change.cost_ns[worse] > 2 * fabs(delta_in(comparison, MEASURE_BUSY)) ||
        (delta_in(comparison, MEASURE_BUSY) > 0) != (worse == SIDE_B) ||
        !measure_changed(comparison, MEASURE_OVERLAP, 1))
        return;
    diff_rule_add(context, change);
}

const struct rule rule_lost_overlap = {
    .name = "lost-overlap", .cost = RECOVERABLE_NONE, .compare = compare};
