/* One file a rule. To add one, write its file, declare it here and give it a row in rules.c. */
#ifndef ANALYZER_RULES_RULES_H
#define ANALYZER_RULES_RULES_H

#include "analyzer/digest/digest.h"
#include "analyzer/units.h"

/* What a rule works with. */
struct rule_context {
    const struct digest *digest;
    const struct rule *rule;
    finding_list *findings;
    struct prose *prose;
};

struct rule {
    const char *name;
    enum recoverable charge; /* which is its cost, if any */
    void (*assess)(const struct rule_context *rule_context);
};

extern const struct rule rule_alloc_churn, rule_clock_limit, rule_dominant_kernel, rule_host_bound,
    rule_launch_bound, rule_no_gpu_work, rule_pageable_copy, rule_slow_start, rule_small_copies,
    rule_sync_stall;

/* Fills the analysis's findings: the steady ones before start-up, and the costliest first. */
MUST_CHECK bool rules_apply(struct digest *digest, struct error *err);

void inquiry_add(const struct rule_context *rule_context, struct finding finding);

/* A finding with the rule's charge as its cost, which fires from the given share of the step. */
struct finding inquiry_charged(const struct rule_context *rule_context, double least_share);

/* What to try for a kernel that takes long, by what it is and how it is launched. */
const char *advice_for_kernel(struct prose *prose, const struct digest *digest,
                              const struct item *item);

#endif
