/* A step of one side holds more work: a larger input, or more rounds of an inner loop. */
#include "analyzer/rules/changes.h"

enum { LEAST_KERNELS = 3 };
static const double LEAST_FACTOR = 1.25;
static const double LEAST_AGREEMENT = 0.8; /* of the launches */
static const double LIKE_WITHIN = 1.15;

static bool is_launch(const struct pair *pair)
{
    return pair->is_compared && pair->kind == WORK_KERNEL;
}

static double launches_of(const struct comparison *comparison, int side)
{
    double calls = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++)
        if (is_launch(&comparison->pairs.items[i]))
            calls += comparison->pairs.items[i].of[side].calls;
    return calls;
}

static double input_bytes_of(const struct digest *digest)
{
    double bytes = 0;
    for (size_t i = 0; i < digest->type_count; i++)
        bytes += digest->types[i].input_bytes * (double)digest->types[i].count;
    return bytes / digest->work;
}

/* The mean over all its launches, since the main shapes of two sides need not be of one layer. */
static double blocks_of(const struct comparison *comparison, const struct pair *pair, int side)
{
    const struct member *lead = pair_lead(comparison, pair, side);
    double blocks = 0, calls = 0;
    for (size_t i = 0; lead && i < lead->item->shape_count; i++) {
        const struct shape_use *use = &lead->item->shapes[i];
        blocks += shape_blocks(&use->shape) * use->step_calls;
        calls += use->step_calls;
    }
    return blocks / calls;
}

/* Bytes alone may be another data type, so most grids must have grown with them. */
static bool find_larger_input(struct finding *finding, const struct comparison *comparison,
                              int slow)
{
    double bytes[] = {input_bytes_of(comparison->sides[SIDE_A].typical),
                      input_bytes_of(comparison->sides[SIDE_B].typical)};
    double grown = 0, logs = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        double factor = blocks_of(comparison, pair, slow) / blocks_of(comparison, pair, !slow);
        if (!is_launch(pair) || pair->match != MATCH_EXACT || !isfinite(factor) ||
            factor < LIKE_WITHIN)
            continue;
        grown += pair->of[slow].calls;
        logs += pair->of[slow].calls * log(factor);
    }
    double share = grown / launches_of(comparison, slow);
    *finding = (struct finding){.variant = "input",
                                .values = {NUMBER_VALUE("factor", bytes[slow] / bytes[!slow]),
                                           NUMBER_VALUE("grid_factor", exp(logs / grown)),
                                           NUMBER_VALUE("share", share)}};
    return bytes[!slow] > 0 && bytes[slow] >= LEAST_FACTOR * bytes[!slow] && share > 0.5;
}

static bool find_more_launches(struct finding *finding, const struct comparison *comparison,
                               int slow)
{
    double launches = launches_of(comparison, slow);
    double factor = launches / launches_of(comparison, !slow), agreeing = 0;
    size_t kernels = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        double own = pair->of[slow].calls / pair->of[!slow].calls;
        if (!is_launch(pair) || !(fabs(log(own / factor)) <= log(LIKE_WITHIN)))
            continue;
        agreeing += pair->of[slow].calls;
        kernels++;
    }
    *finding = (struct finding){
        .variant = "launches",
        .values = {NUMBER_VALUE("factor", factor), NUMBER_VALUE("share", agreeing / launches)}};
    return factor >= LEAST_FACTOR && kernels >= LEAST_KERNELS &&
           agreeing >= LEAST_AGREEMENT * launches;
}

/* A steady cost that grew no more than the work did is a symptom. */
static void drop_symptoms(struct diff_findings *findings, int slow, double factor)
{
    size_t kept = 0;
    for (size_t i = 0; i < findings->changes.count; i++) {
        const struct change *change = &findings->changes.items[i];
        if (change->finding.phase != PHASE_STEADY || change->worse_side != slow ||
            !(change->cost_ns[slow] <= LIKE_WITHIN * factor * change->cost_ns[!slow]))
            findings->changes.items[kept++] = *change;
    }
    findings->changes.count = kept;
}

static void compare(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    if (!comparison->by_step || comparison->metric == METRIC_STARTUP ||
        (comparison->verdict != VERDICT_SLOWER && comparison->verdict != VERDICT_FASTER))
        return;
    int slow = comparison->verdict == VERDICT_SLOWER ? SIDE_B : SIDE_A;
    struct change change = {.worse_side = slow};
    if (!find_more_launches(&change.finding, comparison, slow) &&
        !find_larger_input(&change.finding, comparison, slow))
        return;
    double factor = finding_number(&change.finding, "factor");
    double fast_ns = (double)comparison->ns[!slow];
    /* Time that grew by more than the work has a cause of its own, for the other rules to find. */
    bool explains_all = (double)comparison->ns[slow] <= LIKE_WITHIN * factor * fast_ns;
    change.cost_ns[!slow] = fast_ns;
    change.cost_ns[slow] = explains_all ? (double)comparison->ns[slow] : factor * fast_ns;
    for (size_t i = 0; explains_all && i < comparison->pairs.count; i++)
        context->is_claimed[i] |= comparison->pairs.items[i].is_compared;
    drop_symptoms(context->findings, slow, factor);
    diff_rule_add(context, change);
}

const struct rule rule_more_work = {
    .name = "more-work", .cost = RECOVERABLE_NONE, .compare = compare};
