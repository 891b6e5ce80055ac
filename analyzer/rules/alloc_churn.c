#include <math.h>

#include "analyzer/rules/rules.h"

static void assess(const struct rule_context *rule_context)
{
    const struct digest *digest = rule_context->digest;
    struct finding finding = inquiry_charged(rule_context, 0.03);
    if (isnan(finding.cost_ns) || !digest->has_steps || !(digest->info.holds & HOLDS_CALLS))
        return;
    double calls = (double)digest_api_total(digest, API_ALLOC).count;
    finding.evidence = say(
        rule_context->prose,
        "Memory is allocated or freed in the steady state: %s such call%s in a run of %s steps.",
        figure_count(calls).text, plural(calls), figure_count((double)digest->step_count).text);
    finding.fix = "Allocate buffers once and reuse them, or use a pool (cudaMallocAsync). In "
                  "PyTorch, drop empty_cache() and keep input shapes fixed.";
    inquiry_add(rule_context, finding);
}

const struct rule rule_alloc_churn = {"alloc-churn", RECOVERABLE_ALLOCATION, assess};
