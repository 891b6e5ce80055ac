/* Memory is allocated or freed in the steady state. */
#include "analyzer/rules/rules.h"

static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    if (isnan(rule_cost_ns(context)) || !digest->has_steps || !(digest->info.holds & HOLDS_CALLS))
        return;
    struct finding finding = {
        .values = {NUMBER_VALUE("calls", digest_api_total(digest, API_ALLOC).count),
                   NUMBER_VALUE("steps", known_or_nan(digest->step_count))}};
    rule_add_by_cost(context, finding, 0.03);
}

const struct rule rule_alloc_churn = {
    .name = "alloc-churn", .cost = RECOVERABLE_ALLOCATION, .assess = assess};
