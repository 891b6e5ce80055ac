/* The findings of a diff: costs that changed, and the differences of environment that fit them. */
#ifndef ANALYZER_RULES_CHANGES_H
#define ANALYZER_RULES_CHANGES_H

#include "analyzer/breakdown/breakdown.h"
#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/rules/rules.h"

struct change {
    struct finding finding;     /* its places are in the worse side's first run */
    double cost_ns[SIDE_COUNT]; /* NAN where unknown */
    int worse_side;
    bool is_of_one_side; /* the finding is that side's own, as a report has it */
};

struct difference {
    const char *key;
    const char *values[SIDE_COUNT]; /* NULL where a side lacks it */
    bool suspect;
};

/* They point into the comparison's digests. */
struct diff_findings {
    struct findings of_side[SIDE_COUNT];  /* of each side's first run */
    ARRAY(struct change) changes;         /* steady ones first, then by size */
    ARRAY(struct difference) differences; /* of the environment, suspects first */
    struct breakdown leading;             /* no rows where the kernels explain the change as well */
    struct breakdown functions, packages;
    struct more_calls more_waits, more_copies;
    struct call_site new_graph_break; /* of torch.compile, on B; its file is NULL for none */
    struct arena arena;
};

/* Free the findings even after a failure. */
MUST_CHECK bool diff_findings_of(struct diff_findings *findings,
                                 const struct comparison *comparison, struct error *err);
void diff_findings_free(struct diff_findings *findings);

/* The change of that rule, and of that subject unless it is NULL; or NULL. */
const struct change *change_of(const struct diff_findings *findings, const struct rule *rule,
                               const char *subject);

/* The rest is for the rules themselves. */

struct diff_rule_context {
    const struct comparison *comparison;
    const struct rule *rule;
    struct diff_findings *findings; /* with the changes of the rules before this one */
    bool *is_claimed;               /* for each pair: an earlier rule counts its time */
    struct error *err;
    bool ok;
};

/* Sets the finding's rule, and its cost to the worse side's. A failure shows in `ok`. */
void diff_rule_add(struct diff_rule_context *context, struct change change);

typedef bool (*pair_filter)(const struct comparison *comparison, const struct pair *pair);

/*
 * Claims the unclaimed pairs that the filter picks, if together they changed materially. It then
 * gives the change their times as its costs, and its worse side.
 */
bool diff_rule_claim(struct diff_rule_context *context, pair_filter filter, struct change *change);

/* Likewise for a filter that needs data. The costs that the change already has are added to. */
typedef bool (*pair_filter_with)(const struct comparison *comparison, const struct pair *pair,
                                 const void *data);
bool diff_rule_claim_with(struct diff_rule_context *context, pair_filter_with filter,
                          const void *data, struct change *change);

/* Drops that rule's change, a symptom, where idle time that changed by `delta_ns` holds most of it.
 */
void diff_rule_absorb(struct diff_rule_context *context, const struct rule *rule, double delta_ns);
/* Whether idle time is compared, and neither noise nor tracing can explain its change. */
bool idle_can_count(const struct comparison *comparison);
/* Where the item is launched from. */
struct blamed_places places_of_item(const struct item *item);

/* Whether that much time is a material part of the difference. */
bool change_is_material(const struct comparison *comparison, double delta_ns);

bool uses_managed_memory(const struct digest *digest);

/* In graph_break.c. */
struct call_site find_new_graph_break(const struct comparison *comparison);

/* The last part of diff_findings_of, in environment.c. */
MUST_CHECK bool list_differences(struct diff_findings *findings,
                                 const struct comparison *comparison, struct error *err);

#endif
