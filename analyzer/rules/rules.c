#include "analyzer/rules/rules.h"

#include <math.h>

#include "analyzer/account/sweep.h"

static const struct rule *const rules[] = {
    &rule_no_gpu_work, &rule_clock_limit, &rule_dominant_kernel, &rule_pageable_copy,
    &rule_sync_stall,  &rule_host_bound,  &rule_launch_bound,    &rule_small_copies,
    &rule_alloc_churn, &rule_slow_start,
};

void inquiry_add(const struct rule_context *rule_context, struct finding finding)
{
    finding.rule = rule_context->rule;
    struct prose *prose = rule_context->prose;
    prose->ok = prose->ok && ARRAY_PUSH(rule_context->findings, prose->err, finding);
}

struct finding inquiry_charged(const struct rule_context *rule_context, double least_share)
{
    const struct digest *digest = rule_context->digest;
    double cost = digest->profile.means[MEASURE_RECOVERABLE + rule_context->rule->charge];
    return (struct finding){
        .fires = cost > 0 && cost >= least_share * digest_step_ns(digest),
        .cost_ns = cost,
        .places = digest->places[rule_context->rule->charge],
    };
}

static bool comes_before(const struct finding *a, const struct finding *b)
{
    if (a->fires != b->fires)
        return a->fires;
    if (a->phase != b->phase)
        return a->phase < b->phase;
    return a->cost_ns > b->cost_ns || (isnan(b->cost_ns) && !isnan(a->cost_ns));
}

bool rules_apply(struct digest *digest, struct error *err)
{
    struct prose prose = {&digest->arena, err, true};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i]->assess(&(struct rule_context){digest, rules[i], &digest->findings, &prose});
    struct finding *findings = digest->findings.items;
    for (size_t i = 0; i < digest->findings.count; i++) {
        struct finding finding = findings[i];
        size_t at = i;
        for (; at > 0 && comes_before(&finding, &findings[at - 1]); at--)
            findings[at] = findings[at - 1];
        findings[at] = finding;
        digest->fired_count += finding.fires;
    }
    return prose.ok;
}
