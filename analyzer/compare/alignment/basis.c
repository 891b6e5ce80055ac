/* Whether steps or whole runs are compared. */
#include "analyzer/compare/alignment/alignment.h"

/* A run that launches just what a step of another does is a single step. */
static bool can_be_taken_by_step(const struct digest *digest, const struct side *sides)
{
    enum { LEAST_LAUNCHES = 3 };
    if (digest->has_steps || digest->source == SOURCE_NONE)
        return true;
    double launches = tables_step_launches(&digest->tables);
    for (int side = 0; launches >= LEAST_LAUNCHES && side < SIDE_COUNT; side++)
        if (sides[side].first->has_steps &&
            calls_are_balanced(launches, tables_step_launches(&sides[side].first->tables)))
            return true;
    return false;
}

/* A summary has its warm-up mixed in. A timeline with the very same launches is then read alike. */
static bool level_with_summary(struct side *timeline, const struct side *summary, struct error *err)
{
    if (timeline->source != SOURCE_TIMELINE || summary->source != SOURCE_SUMMARY ||
        timeline->repeat_count > 1 ||
        timeline->first->tables.totals.kernel_launches !=
            summary->first->tables.totals.kernel_launches)
        return true;
    timeline->repeats[0].options.from_totals = true;
    return side_reanalyse(timeline, timeline->repeats, err);
}

bool choose_basis(struct comparison *comparison, struct error *err)
{
    struct side *sides = comparison->sides;
    if (!level_with_summary(&sides[SIDE_A], &sides[SIDE_B], err) ||
        !level_with_summary(&sides[SIDE_B], &sides[SIDE_A], err))
        return false;
    comparison->by_step = !both_are(comparison, SOURCE_NONE);
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side].repeat_count; i++)
            comparison->by_step &= can_be_taken_by_step(sides[side].repeats[i].digest, sides);
    for (int side = 0; !comparison->by_step && side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides[side].repeat_count; i++) {
            struct repeat *repeat = &sides[side].repeats[i];
            repeat->options.whole_run = true;
            if (repeat->digest->has_steps && !side_reanalyse(&sides[side], repeat, err))
                return false;
        }
    }
    return true;
}
