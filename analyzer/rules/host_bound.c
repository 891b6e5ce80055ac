/* The GPU idles in long stretches of host code. */
#include "analyzer/rules/rules.h"

enum { IDLE_GPU_LOAD = 200, SATURATED_CORE_LOAD = 850 }; /* in thousandths */

/* Samples show the symptom, but not how much time is at stake. */
static void assess_samples(struct rule_context *context)
{
    const struct run_info *info = &context->digest->info;
    struct gauge_summary gpu =
        info_gauge_under_load(info, GAUGE_GPU_LOAD, GAUGE_CPU_PEAK_LOAD, SATURATED_CORE_LOAD);
    if (!(gpu.mean < IDLE_GPU_LOAD) || 2 * gpu.count < info->samples.count)
        return;
    rule_add(context, (struct finding){.variant = "samples",
                                       .fires = true,
                                       .cost_ns = NAN,
                                       .values = {NUMBER_VALUE("saturated_samples", gpu.count),
                                                  NUMBER_VALUE("samples", info->samples.count),
                                                  NUMBER_VALUE("gpu_load", gpu.mean / 1000)}});
}

static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    if (digest->source != SOURCE_TIMELINE || !(digest->info.holds & HOLDS_CALLS)) {
        assess_samples(context);
        return;
    }
    struct finding finding = {
        .variant = "timeline",
        .values = {NUMBER_VALUE("share", rule_cost_ns(context) / digest_step_ns(digest))}};
    /* In a paced run, that time is spent waiting for input. */
    rule_add_by_cost(context, finding, !digest_is_paced(digest) ? 0.1 : INFINITY);
}

const struct rule rule_host_bound = {
    .name = "host-bound", .cost = RECOVERABLE_HOST, .assess = assess};
