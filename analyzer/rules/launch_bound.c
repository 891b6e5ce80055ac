#include <math.h>

#include "analyzer/rules/rules.h"

static const char *const FIX = "Launch fewer, larger kernels: capture the step in a CUDA graph, "
                               "fuse operations (torch.compile), or use a larger batch.";

/* trtexec enqueues while the GPU works, so enqueueing limits it only when it takes as long. */
static void assess_benchmark(const struct rule_context *rule_context)
{
    const struct timing *phases = rule_context->digest->info.benchmark.phases;
    double enqueue = known_or_nan(phases[QUERY_ENQUEUE].median);
    double compute = known_or_nan(phases[QUERY_COMPUTE].median);
    if (!(enqueue >= 0.8 * compute))
        return;
    inquiry_add(rule_context,
                (struct finding){
                    .fires = true,
                    .cost_ns = NAN,
                    .evidence = say(rule_context->prose,
                                    "Enqueueing a query takes %s, against %s of GPU time, "
                                    "so the GPU likely waits for launches.",
                                    figure_time(enqueue).text, figure_time(compute).text),
                    .fix = "Run trtexec with --useCudaGraph.",
                });
}

static void assess(const struct rule_context *rule_context)
{
    const struct digest *digest = rule_context->digest;
    if (digest->source == SOURCE_BENCHMARK)
        assess_benchmark(rule_context);
    struct finding finding = inquiry_charged(rule_context, 0.2);
    if (isnan(finding.cost_ns) || !(digest->info.holds & HOLDS_CALLS))
        return;
    double launches = tables_step_launches(&digest->tables);
    double kernel_ns = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        kernel_ns += item->kind == WORK_KERNEL ? item->step_ns : 0;
    }
    finding.fires &= launches >= 3;
    finding.evidence =
        say(rule_context->prose, "The GPU waits for launches: %s kernel%s %s, of %s on average.",
            figure_count(launches).text, plural(launches), digest_per_unit(digest),
            figure_time(kernel_ns / fmax(launches, 1)).text);
    finding.fix = FIX;
    inquiry_add(rule_context, finding);
}

const struct rule rule_launch_bound = {"launch-bound", RECOVERABLE_LAUNCHES, assess};
