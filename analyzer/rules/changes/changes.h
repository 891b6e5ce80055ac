/* A diff's findings. To add a rule that needs both sides, write its file and list it in changes.c.
 */
#ifndef ANALYZER_RULES_CHANGES_CHANGES_H
#define ANALYZER_RULES_CHANGES_CHANGES_H

#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/units.h"

MUST_CHECK bool list_changes(struct comparison *comparison, struct error *err);

/* What a rule works with. */
struct change_context {
    struct comparison *comparison;
    struct prose *prose;
    bool
        *is_claimed; /* for each pair: an earlier rule has its time, which is never charged twice */
};

void find_changed_findings(const struct change_context *change_context);
void find_precision_change(const struct change_context *change_context);
void find_memory_mode_change(const struct change_context *change_context);
void find_uniform_slowdown(const struct change_context *change_context);
void find_lost_overlap(const struct change_context *change_context);
void find_changed_dominant_kernels(const struct change_context *change_context);

bool uses_managed_memory(const struct digest *digest);

/* Whether that much time is a material part of the difference. */
bool is_material(const struct comparison *comparison, double delta_ns);

void hearing_add(const struct change_context *change_context, struct change change);

typedef bool (*pair_filter)(const struct comparison *comparison, const struct pair *pair);

/*
 * Takes the unclaimed pairs that the filter picks, if together they changed materially, and gives
 * the change their time as its costs, and its worse side.
 */
bool hearing_claim(const struct change_context *change_context, pair_filter filter,
                   struct change *change);

/* The listed change of that rule, and that subject unless it is NULL; or NULL. */
const struct change *change_of(const struct comparison *comparison, const char *rule,
                               const char *subject);

#endif
