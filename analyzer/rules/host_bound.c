#include <math.h>

#include "analyzer/rules/rules.h"

enum { IDLE_GPU_LOAD = 200, SATURATED_CORE_LOAD = 850 }; /* in thousandths */

/* Samples show the symptom, but not how much time is at stake. */
static void assess_samples(const struct rule_context *rule_context)
{
    const struct run_info *info = &rule_context->digest->info;
    struct gauge_summary gpu =
        info_gauge_under_load(info, GAUGE_GPU_LOAD, GAUGE_CPU_PEAK_LOAD, SATURATED_CORE_LOAD);
    if (!(gpu.mean < IDLE_GPU_LOAD) || 2 * gpu.count < info->samples.count)
        return;
    inquiry_add(
        rule_context,
        (struct finding){
            .fires = true,
            .cost_ns = NAN,
            .evidence = say(rule_context->prose,
                            "Likely: in %zu of %zu samples one CPU core is saturated, while the "
                            "GPU is %s busy.",
                            gpu.count, info->samples.count, figure_share(gpu.mean / 1000).text),
            .fix = "Check that the program really runs on the GPU, then find the CPU code: "
                   "'cudelta record' names the line (CUDA 10.2 or later; before that, use nvprof).",
        });
}

static void assess(const struct rule_context *rule_context)
{
    const struct digest *digest = rule_context->digest;
    if (digest->source != SOURCE_TIMELINE || !(digest->info.holds & HOLDS_CALLS)) {
        assess_samples(rule_context);
        return;
    }
    struct finding finding = inquiry_charged(rule_context, 0.1);
    finding.fires &= digest->pace == PACE_OWN;
    finding.evidence =
        say(rule_context->prose,
            "The GPU idles for %s of the %s in long stretches of host code, outside CUDA.",
            figure_share(finding.cost_ns / digest_step_ns(digest)).text, digest_unit(digest));
    finding.fix = "Profile that host code, or run it beside the GPU work (a prefetch thread, "
                  "DataLoader workers). If it only waits for input, nothing needs fixing.";
    inquiry_add(rule_context, finding);
}

const struct rule rule_host_bound = {"host-bound", RECOVERABLE_HOST, assess};
