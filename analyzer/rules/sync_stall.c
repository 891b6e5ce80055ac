#include <math.h>

#include "analyzer/rules/rules.h"

static void assess(const struct rule_context *rule_context)
{
    const struct digest *digest = rule_context->digest;
    if (digest->source != SOURCE_TIMELINE || !(digest->info.holds & HOLDS_CALLS))
        return;
    double waits = digest->profile.means[MEASURE_STALLS];
    waits = waits > 0.5 ? round(waits) : waits;
    /* Most programs need one wait a step, to use its result. */
    struct finding finding = inquiry_charged(rule_context, waits > 1.5 ? 0.05 : 0.15);
    finding.evidence = say(rule_context->prose,
                           "%s wait%s %s drain%s the GPU, which then idles until the next launch.",
                           figure_count(waits).text, plural(waits), digest_per_unit(digest),
                           waits == 1 ? "s" : "");
    finding.fix = "Keep values on the GPU and read them back once, after the loop. .item(), "
                  ".cpu(), printing a tensor, branching on one and blocking copies all wait.";
    if (info_lacks_python(&digest->info))
        finding.fix = "Keep values on the GPU and wait once, after the loop. cudaMemcpy and "
                      "cudaFree wait too; events can order streams without the host.";
    inquiry_add(rule_context, finding);
}

const struct rule rule_sync_stall = {"sync-stall", RECOVERABLE_STALL, assess};
