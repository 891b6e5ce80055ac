#include "analyzer/rules/changes.h"

#include "common/text.h"

static const double LEAST_STARTUP_NS = 5e8;
static const double LEAST_STARTUP_SHARE = 0.25;

bool change_is_material(const struct comparison *comparison, double delta_ns)
{
    return fabs(delta_ns) >= 0.15 * fabs(comparison_delta_ns(comparison)) &&
           fabs(delta_ns) > LEAST_OWN_SHARE * comparison_base_ns(comparison);
}

void diff_rule_add(struct diff_rule_context *context, struct change change)
{
    change.finding.rule = context->rule;
    if (!change.is_of_one_side) {
        change.finding.fires = true;
        change.finding.cost_ns = change.cost_ns[change.worse_side];
    }
    context->ok = context->ok && ARRAY_PUSH(&context->findings->changes, context->err, change);
}

bool diff_rule_claim_with(struct diff_rule_context *context, pair_filter_with filter,
                          const void *data, struct change *change)
{
    const struct comparison *comparison = context->comparison;
    const struct pair *pairs = comparison->pairs.items;
    double *cost = change->cost_ns;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        if (context->is_claimed[i] || !pairs[i].is_compared || !filter(comparison, &pairs[i], data))
            continue;
        cost[SIDE_A] += pairs[i].of[SIDE_A].ns;
        cost[SIDE_B] += pairs[i].of[SIDE_B].ns;
    }
    if (!change_is_material(comparison, cost[SIDE_B] - cost[SIDE_A]))
        return false;
    change->worse_side = cost[SIDE_B] > cost[SIDE_A] ? SIDE_B : SIDE_A;
    for (size_t i = 0; i < comparison->pairs.count; i++)
        context->is_claimed[i] |= pairs[i].is_compared && filter(comparison, &pairs[i], data);
    return true;
}

static bool apply(const struct comparison *comparison, const struct pair *pair, const void *filter)
{
    return (*(const pair_filter *)filter)(comparison, pair);
}

bool diff_rule_claim(struct diff_rule_context *context, pair_filter filter, struct change *change)
{
    change->cost_ns[SIDE_A] = change->cost_ns[SIDE_B] = 0;
    return diff_rule_claim_with(context, apply, (const void *)&filter, change);
}

void diff_rule_absorb(struct diff_rule_context *context, const struct rule *rule, double delta_ns)
{
    struct change *changes = context->findings->changes.items;
    size_t kept = 0;
    for (size_t i = 0; i < context->findings->changes.count; i++) {
        double share = (changes[i].cost_ns[SIDE_B] - changes[i].cost_ns[SIDE_A]) / delta_ns;
        if (changes[i].finding.rule != rule || !(share > 0 && share < 1.5))
            changes[kept++] = changes[i];
    }
    context->findings->changes.count = kept;
}

struct blamed_places places_of_item(const struct item *item)
{
    return (struct blamed_places){{{item->origin, 1}},
                                  item->origin.site.file || item->origin.range};
}

const struct change *change_of(const struct diff_findings *findings, const struct rule *rule,
                               const char *subject)
{
    for (size_t i = 0; i < findings->changes.count; i++) {
        const struct finding *finding = &findings->changes.items[i].finding;
        if (finding->rule == rule &&
            (!subject || (finding->subject && text_equals(finding->subject, subject))))
            return &findings->changes.items[i];
    }
    return NULL;
}

/* Idle time counts only where it is compared, and where noise or tracing cannot explain it. */
static bool can_count(const struct comparison *comparison, enum recoverable cost)
{
    if (comparison->doubt == DOUBT_ONE_RUN || comparison->doubt == DOUBT_TRACING ||
        comparison->doubt == DOUBT_INPUT)
        return false;
    if (cost == RECOVERABLE_PAGEABLE || cost == RECOVERABLE_SMALL_COPIES)
        return both_are(comparison, SOURCE_TIMELINE);
    bool is_excused = comparison->allowance_ns >= fabs(idle_delta_ns(comparison));
    return compares_idle_time(comparison) && comparison->metric != METRIC_STARTUP &&
           !(is_excused && tracing_differs(comparison));
}

bool idle_can_count(const struct comparison *comparison)
{
    return can_count(comparison, RECOVERABLE_LAUNCHES);
}

/* Whether the cost of a steady finding is materially higher on its side than on the other. */
static bool steady_cost_grew(const struct comparison *comparison, const struct finding *finding,
                             int side)
{
    size_t measure = MEASURE_RECOVERABLE + finding->rule->cost;
    double growth = delta_in(comparison, measure) * (side == SIDE_B ? 1 : -1);
    /* A cost that is too small for a report can still be most of a small difference. */
    bool stands_out = finding->fires || growth >= fabs(comparison_delta_ns(comparison)) / 2;
    return can_count(comparison, finding->rule->cost) && growth > 0 && stands_out &&
           change_is_material(comparison, growth) && measure_changed(comparison, measure, 1);
}

/* Adds a side's own finding, if it is worse there than on the other side. */
static void compare_finding(struct diff_rule_context *context, const struct finding *finding,
                            int side)
{
    const struct comparison *comparison = context->comparison;
    const struct finding *other =
        findings_find(&context->findings->of_side[!side], finding->rule, finding->subject);
    struct change change = {*finding, {NAN, NAN}, side, .is_of_one_side = true};
    bool is_worse = false;
    if (isnan(finding->cost_ns)) {
        is_worse = finding->fires && !(other && other->fires);
    } else if (other && finding->phase == PHASE_STARTUP) {
        double growth = finding->cost_ns - other->cost_ns;
        is_worse = growth >= LEAST_STARTUP_NS && growth >= LEAST_STARTUP_SHARE * other->cost_ns;
        change.cost_ns[side] = finding->cost_ns;
        change.cost_ns[!side] = other->cost_ns;
    } else if (other && finding->rule->cost != RECOVERABLE_NONE) {
        is_worse = steady_cost_grew(comparison, finding, side);
        for (int at = 0; at < SIDE_COUNT; at++)
            change.cost_ns[at] =
                comparison->sides[at].profile.means[MEASURE_RECOVERABLE + finding->rule->cost];
    }
    context->rule = finding->rule;
    if (is_worse)
        diff_rule_add(context, change);
}

static bool comes_before(const struct change *a, const struct change *b)
{
    double a_size = fabs(a->cost_ns[SIDE_B] - a->cost_ns[SIDE_A]);
    double b_size = fabs(b->cost_ns[SIDE_B] - b->cost_ns[SIDE_A]);
    if (a->finding.phase != b->finding.phase)
        return a->finding.phase < b->finding.phase;
    return a_size > b_size || (isnan(b_size) && !isnan(a_size));
}

/* An insertion sort, which keeps the rules' order among equals. */
static void sort_changes(struct change *changes, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct change change = changes[i];
        size_t at = i;
        for (; at > 0 && comes_before(&change, &changes[at - 1]); at--)
            changes[at] = changes[at - 1];
        changes[at] = change;
    }
}

static bool break_down(struct diff_findings *findings, const struct comparison *comparison,
                       struct error *err)
{
    struct arena *arena = &findings->arena;
    return breakdown_of_diff(&findings->functions, comparison, LEVEL_FUNCTION, arena, err) &&
           breakdown_of_diff(&findings->packages, comparison, LEVEL_PACKAGE, arena, err) &&
           breakdown_that_explains(&findings->leading, comparison, arena, err) &&
           find_more_calls(&findings->more_waits, comparison, CONTEXT_WAIT, err) &&
           find_more_calls(&findings->more_copies, comparison, CONTEXT_WORK, err);
}

bool diff_findings_of(struct diff_findings *findings, const struct comparison *comparison,
                      struct error *err)
{
    *findings = (struct diff_findings){0};
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!findings_of_run(&findings->of_side[side], comparison->sides[side].typical, err))
            return false;
    bool *is_claimed = array_new(comparison->pairs.count, sizeof *is_claimed, err);
    if (!is_claimed)
        return false;
    struct diff_rule_context context = {comparison, NULL, findings, is_claimed, err, true};
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < findings->of_side[side].list.count; i++)
            if (!findings->of_side[side].list.items[i].rule->compare)
                compare_finding(&context, &findings->of_side[side].list.items[i], side);
    for (const struct rule *const *rule = all_rules; *rule; rule++) {
        context.rule = *rule;
        if (context.rule->compare)
            context.rule->compare(&context);
    }
    free(is_claimed);
    findings->new_graph_break = find_new_graph_break(comparison);
    sort_changes(findings->changes.items, findings->changes.count);
    return context.ok && break_down(findings, comparison, err) &&
           list_differences(findings, comparison, err);
}

void diff_findings_free(struct diff_findings *findings)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        findings_free(&findings->of_side[side]);
    ARRAY_FREE(&findings->changes);
    ARRAY_FREE(&findings->differences);
    arena_free(&findings->arena);
}
