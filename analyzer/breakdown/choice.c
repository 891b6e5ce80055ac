/*
 * The level to lead a diff with: the one whose first rows hold most of the change soonest. A row
 * counts only if it points somewhere. "Idle in host code" does not, and nor does a function that
 * has no more of the change than it had of the time, as `main` has when everything slows.
 */
#include <math.h>

#include "analyzer/breakdown/breakdown.h"

enum { MOST_ROWS = 4, TOO_MANY = MOST_ROWS + 1 };
static const double MOST_OF_THE_CHANGE = 2.0 / 3;
static const double LEAST_CONCENTRATION = 1.5;

static int kernel_rows_needed(const struct comparison *comparison)
{
    double share = 0;
    int rows = 0;
    for (size_t i = 0; i < comparison->causes.count && rows < MOST_ROWS; i++) {
        const struct cause *cause = &comparison->causes.items[i];
        if (!cause->pair || !cause->changed)
            continue;
        rows++;
        share += (double)cause->delta_ns / comparison_delta_ns(comparison);
        if (share >= MOST_OF_THE_CHANGE)
            return rows;
    }
    return TOO_MANY;
}

static int rows_needed(const struct breakdown *breakdown, const struct comparison *comparison)
{
    double delta = comparison_delta_ns(comparison), share = 0;
    int faster = delta > 0 ? SIDE_A : SIDE_B;
    for (int i = 0; i < MOST_ROWS && (size_t)i < breakdown->count; i++) {
        const struct breakdown_row *row = &breakdown->rows[i];
        double own = row_delta_ns(row) / delta;
        /* Host time has no other level to be explained at. */
        bool points = row->leaf->kind == CONTEXT_IDLE ||
                      own >= LEAST_CONCENTRATION * row->ns[faster] / (double)comparison->ns[faster];
        share += own < 0 || (row->changed && row->subject && points) ? own : 0;
        if (share >= MOST_OF_THE_CHANGE)
            return i + 1;
    }
    return TOO_MANY;
}

bool breakdown_that_explains(struct breakdown *breakdown, const struct comparison *comparison,
                             struct arena *arena, struct error *err)
{
    /* On a tie the earlier wins. A package is too coarse to lead with. */
    static const enum level levels[] = {LEVEL_FUNCTION, LEVEL_OPERATOR, LEVEL_MODULE};
    *breakdown = (struct breakdown){.level = LEVEL_KERNEL};
    bool may_have_changed = comparison->verdict == VERDICT_SLOWER ||
                            comparison->verdict == VERDICT_FASTER ||
                            comparison->doubt == DOUBT_ONE_RUN;
    int fewest = may_have_changed ? kernel_rows_needed(comparison) : 0;
    for (size_t i = 0; i < COUNT_OF(levels) && fewest > 1; i++) {
        struct breakdown candidate;
        if (!breakdown_of_diff(&candidate, comparison, levels[i], arena, err))
            return false;
        int rows = rows_needed(&candidate, comparison);
        if (rows < fewest) {
            fewest = rows;
            *breakdown = candidate;
        }
    }
    return true;
}
