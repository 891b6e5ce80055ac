#include <math.h>

#include "analyzer/rules/changes/changes.h"

void find_lost_overlap(const struct change_context *change_context)
{
    const struct comparison *comparison = change_context->comparison;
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
    struct change change = {.rule = "lost-overlap", .worse_side = worse};
    change.cost_ns[worse] = hidden_ns[!worse] - hidden_ns[worse];
    /* Less overlap is no loss where there is just less work to hide. */
    if (share[worse] > 0.7 * share[!worse] || !is_material(comparison, change.cost_ns[worse]) ||
        change.cost_ns[worse] > 2 * fabs(delta_in(comparison, MEASURE_BUSY)) ||
        (delta_in(comparison, MEASURE_BUSY) > 0) != (worse == SIDE_B) ||
        !measure_changed(comparison, MEASURE_OVERLAP, 1))
        return;
    change.evidence = say(change_context->prose,
                          "%s of %s's GPU work runs beside other work, against %s of %s's.",
                          figure_share(share[worse]).text, side_letter(worse),
                          figure_share(share[!worse]).text, side_letter(!worse));
    change.fix = "Look for work that moved onto one stream or the default stream, for a new wait "
                 "between streams, and for copies that are no longer asynchronous.";
    hearing_add(change_context, change);
}
