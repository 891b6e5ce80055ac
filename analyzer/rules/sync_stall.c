/* The host waits until the GPU has run dry, so the GPU idles until the next launch. */
#include "analyzer/rules/rules.h"

static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    if (digest->source != SOURCE_TIMELINE || !(digest->info.holds & HOLDS_CALLS))
        return;
    double waits = digest->profile.means[MEASURE_STALLS];
    waits = waits > 0.5 ? round(waits) : waits;
    /* Most programs need one wait a step, to use its result. */
    rule_add_by_cost(context, (struct finding){.values = {NUMBER_VALUE("waits", waits)}},
                     waits > 1.5 ? 0.05 : 0.15);
}

const struct rule rule_sync_stall = {
    .name = "sync-stall", .cost = RECOVERABLE_STALL, .assess = assess};
