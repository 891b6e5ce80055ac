#include "analyzer/rules/changes/changes.h"

#include <math.h>

#include "common/text.h"

/* In order of claim: a rule that explains why kernels changed goes before one that only names them.
 */
static void (*const rules[])(const struct change_context *) = {
    find_changed_findings, find_precision_change, find_memory_mode_change,
    find_uniform_slowdown, find_lost_overlap,     find_changed_dominant_kernels,
};

bool is_material(const struct comparison *comparison, double delta_ns)
{
    return fabs(delta_ns) >= 0.15 * fabs(comparison_delta_ns(comparison)) &&
           fabs(delta_ns) > LEAST_OWN_SHARE * comparison_base_ns(comparison);
}

void hearing_add(const struct change_context *change_context, struct change change)
{
    struct prose *prose = change_context->prose;
    prose->ok = prose->ok && ARRAY_PUSH(&change_context->comparison->changes, prose->err, change);
}

bool hearing_claim(const struct change_context *change_context, pair_filter filter,
                   struct change *change)
{
    const struct comparison *comparison = change_context->comparison;
    const struct pair *pairs = comparison->pairs.items;
    double *cost = change->cost_ns;
    cost[SIDE_A] = cost[SIDE_B] = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        if (change_context->is_claimed[i] || !pairs[i].is_compared ||
            !filter(comparison, &pairs[i]))
            continue;
        cost[SIDE_A] += pairs[i].of[SIDE_A].ns;
        cost[SIDE_B] += pairs[i].of[SIDE_B].ns;
    }
    if (!is_material(comparison, cost[SIDE_B] - cost[SIDE_A]))
        return false;
    change->worse_side = cost[SIDE_B] > cost[SIDE_A] ? SIDE_B : SIDE_A;
    for (size_t i = 0; i < comparison->pairs.count; i++)
        change_context->is_claimed[i] |= pairs[i].is_compared && filter(comparison, &pairs[i]);
    return true;
}

const struct change *change_of(const struct comparison *comparison, const char *rule,
                               const char *subject)
{
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct change *change = &comparison->changes.items[i];
        if (text_equals(change->rule, rule) &&
            (!subject || (change->subject && text_equals(change->subject, subject))))
            return change;
    }
    return NULL;
}

static bool comes_before(const struct change *a, const struct change *b)
{
    double a_size = fabs(a->cost_ns[SIDE_B] - a->cost_ns[SIDE_A]);
    double b_size = fabs(b->cost_ns[SIDE_B] - b->cost_ns[SIDE_A]);
    if (a->phase != b->phase)
        return a->phase < b->phase;
    return a_size > b_size || (isnan(b_size) && !isnan(a_size));
}

bool list_changes(struct comparison *comparison, struct error *err)
{
    struct prose prose = {&comparison->arena, err, true};
    struct change_context change_context = {comparison, &prose,
                                            array_new(comparison->pairs.count, sizeof(bool), err)};
    if (!change_context.is_claimed)
        return false;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i](&change_context);
    free(change_context.is_claimed);
    struct change *changes = comparison->changes.items;
    for (size_t i = 1; i < comparison->changes.count; i++) {
        struct change change = changes[i];
        size_t at = i;
        for (; at > 0 && comes_before(&change, &changes[at - 1]); at--)
            changes[at] = changes[at - 1];
        changes[at] = change;
    }
    return prose.ok;
}
