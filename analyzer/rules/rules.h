/* The findings of one run. Each rule has a file here, and a line in list.h. */
#ifndef ANALYZER_RULES_RULES_H
#define ANALYZER_RULES_RULES_H

#include "analyzer/digest/digest.h"
#include "analyzer/rules/finding.h"
#include "analyzer/unknown.h"

/* They point into the digest. */
struct findings {
    /* Those that fire come first: steady ones before start-up, and the costliest first. */
    ARRAY(struct finding) list;
    size_t fired_count;
};

/* Free the findings even after a failure. */
MUST_CHECK bool findings_of_run(struct findings *findings, const struct digest *digest,
                                struct error *err);
void findings_free(struct findings *findings);

/* The finding of that rule, and of that subject unless it is NULL; or NULL. It may not fire. */
const struct finding *findings_find(const struct findings *findings, const struct rule *rule,
                                    const char *subject);

/* The rest is for the rules themselves. */

struct rule_context {
    const struct digest *digest;
    const struct rule *rule;
    struct findings *findings;
    struct error *err;
    bool ok;
};

struct diff_rule_context;

struct rule {
    const char *name;
    enum recoverable cost; /* the measure that is its cost, or RECOVERABLE_NONE */
    /* Adds the findings of one run. NULL for a rule that needs both sides. */
    void (*assess)(struct rule_context *context);
    /* Adds a diff's findings. Where it is NULL, those of `assess` are compared by their costs. */
    void (*compare)(struct diff_rule_context *context);
};

#define RULE(name) extern const struct rule rule_##name;
#include "analyzer/rules/list.h"
#undef RULE

/* Those of list.h, and then NULL. */
extern const struct rule *const all_rules[];

/* Sets the finding's rule. A failure shows in the context's `ok`. */
void rule_add(struct rule_context *context, struct finding finding);
/* Also sets its cost and places from the rule's measure. It fires from that share of the step. */
void rule_add_by_cost(struct rule_context *context, struct finding finding, double least_share);
/* That measure, for a mean step; NAN where the source cannot tell. */
double rule_cost_ns(const struct rule_context *context);

#endif
