/* One side replays CUDA graphs where the other launches kernels one by one, and idles for that. */
#include "analyzer/rules/changes.h"

/* Launching takes host time all through a step, also next to copies and waits. */
static double launching_ns(const struct side *side)
{
    const double *idle = side->profile.means + MEASURE_IDLE;
    return idle[OWNER_LAUNCH] + idle[OWNER_QUEUED] + idle[OWNER_HOST];
}

/* The calls that launch kernels in a step. A whole graph is one item, and one call. */
static double launch_calls(const struct digest *digest)
{
    double calls = digest->graph_launches - digest->graphed_kernels;
    for (size_t i = 0; i < digest->tables.item_count; i++)
        if (kind_computes(digest->tables.items[i].kind))
            calls += digest->tables.items[i].step_calls;
    return calls;
}

static bool copies_alike(const struct comparison *comparison, enum recoverable cost)
{
    const struct copy_tally *a = &comparison->sides[SIDE_A].typical->copies[cost];
    const struct copy_tally *b = &comparison->sides[SIDE_B].typical->copies[cost];
    return calls_are_balanced(a->calls, b->calls) && calls_are_balanced(a->bytes, b->bytes);
}

static void compare(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    if (!both_are(comparison, SOURCE_TIMELINE) || comparison->programs_differ ||
        !idle_can_count(comparison))
        return;
    const struct digest *of[] = {comparison->sides[SIDE_A].typical,
                                 comparison->sides[SIDE_B].typical};
    struct change change = {.cost_ns = {launching_ns(&comparison->sides[SIDE_A]),
                                        launching_ns(&comparison->sides[SIDE_B])}};
    double delta = change.cost_ns[SIDE_B] - change.cost_ns[SIDE_A];
    int worse = change.worse_side = delta > 0 ? SIDE_B : SIDE_A;
    bool lost_graphs = of[worse]->graph_launches < 0.9 * of[!worse]->graph_launches ||
                       of[worse]->graphed_kernels < 0.5 * of[!worse]->graphed_kernels;
    if (!lost_graphs || launch_calls(of[worse]) < 1.5 * launch_calls(of[!worse]) ||
        !change_is_material(comparison, delta))
        return;
    change.finding =
        (struct finding){.values = {NUMBER_VALUE("a_graphs", of[SIDE_A]->graph_launches),
                                    NUMBER_VALUE("b_graphs", of[SIDE_B]->graph_launches),
                                    NUMBER_VALUE("a_launch_calls", launch_calls(of[SIDE_A])),
                                    NUMBER_VALUE("b_launch_calls", launch_calls(of[SIDE_B]))}};
    diff_rule_absorb(context, &rule_launch_bound, delta);
    /* The way from a copy or a wait to the next launch is charged to those, though they are as
     * before. */
    if (copies_alike(comparison, RECOVERABLE_PAGEABLE))
        diff_rule_absorb(context, &rule_pageable_copy, delta);
    if (copies_alike(comparison, RECOVERABLE_SMALL_COPIES))
        diff_rule_absorb(context, &rule_small_copies, delta);
    if (of[SIDE_A]->contents.waits == of[SIDE_B]->contents.waits)
        diff_rule_absorb(context, &rule_sync_stall, delta);
    diff_rule_add(context, change);
}

const struct rule rule_graph_change = {
    .name = "graph-change", .cost = RECOVERABLE_NONE, .compare = compare};
