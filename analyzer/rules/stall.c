/* A few steps take several times as long as the others of their type. */
#include "analyzer/rules/changes.h"

static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    const struct stalls *stalls = &digest->stalls;
    if (stalls->count == 0)
        return;
    struct finding finding = {
        .variant = 2 * stalls->idle_ns >= stalls->excess_ns ? "host" : "gpu",
        .cost_ns = stalls->excess_ns / digest->work,
        .values = {NUMBER_VALUE("count", stalls->count),
                   NUMBER_VALUE("steps", digest->steady_count),
                   NUMBER_VALUE("total_ns", stalls->excess_ns),
                   NUMBER_VALUE("longest_ns", stalls->longest_ns),
                   NUMBER_VALUE("median_ns", digest->step_time.median),
                   NUMBER_VALUE("longest_step", stalls->longest_step),
                   NUMBER_VALUE("first_step", stalls->first_step),
                   NUMBER_VALUE("first_at_ns", stalls->first_at_ns)},
        .places = {{{stalls->place, 1}}, stalls->place.site.file || stalls->place.range},
    };
    finding.fires = finding.cost_ns >= 0.1 * digest_step_ns(digest);
    rule_add(context, finding);
}

/* Host code that is slow only in the stalls is the same finding, told less well. */
static void replace_symptoms(struct diff_rule_context *context, const struct change *stall)
{
    struct change *changes = context->findings->changes.items;
    double in_stalls = fabs(stall->cost_ns[SIDE_B] - stall->cost_ns[SIDE_A]);
    size_t kept = 0;
    for (size_t i = 0; i < context->findings->changes.count; i++) {
        double beyond = fabs(changes[i].cost_ns[SIDE_B] - changes[i].cost_ns[SIDE_A]) - in_stalls;
        if (changes[i].finding.rule->cost != RECOVERABLE_HOST ||
            changes[i].worse_side != stall->worse_side || !(beyond < in_stalls))
            changes[kept++] = changes[i];
    }
    context->findings->changes.count = kept;
}

static void compare(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    struct change change = {.is_of_one_side = true};
    for (int side = 0; side < SIDE_COUNT; side++)
        change.cost_ns[side] = side_stalls_ns(&comparison->sides[side]);
    double growth = change.cost_ns[SIDE_B] - change.cost_ns[SIDE_A];
    change.worse_side = growth > 0 ? SIDE_B : SIDE_A;
    const struct finding *finding =
        findings_find(&context->findings->of_side[change.worse_side], context->rule, NULL);
    bool is_compared = !comparison->metric_was_asked || comparison->metric == METRIC_WALL ||
                       comparison->metric == METRIC_P99 ||
                       (finding && comparison->metric == METRIC_GPU && finding_is(finding, "gpu"));
    if (!finding || !is_compared || !change_is_material(comparison, growth))
        return;
    change.finding = *finding;
    if (finding_is(finding, "host"))
        replace_symptoms(context, &change);
    diff_rule_add(context, change);
}

const struct rule rule_stall = {
    .name = "stall", .cost = RECOVERABLE_NONE, .assess = assess, .compare = compare};
