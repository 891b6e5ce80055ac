/* The GPU runs kernels faster than the host launches them. */
#include "analyzer/rules/rules.h"

enum { LEAST_LAUNCHES = 3 };

/* trtexec enqueues while the GPU works, so enqueueing limits it only when it takes as long. */
static void assess_benchmark(struct rule_context *context)
{
    const struct timing *phases = context->digest->info.benchmark.phases;
    double enqueue = known_or_nan(phases[QUERY_ENQUEUE].median);
    double compute = known_or_nan(phases[QUERY_COMPUTE].median);
    if (enqueue >= 0.8 * compute)
        rule_add(context, (struct finding){.variant = "enqueue",
                                           .fires = true,
                                           .cost_ns = NAN,
                                           .values = {NUMBER_VALUE("enqueue_ns", enqueue),
                                                      NUMBER_VALUE("compute_ns", compute)}});
}

static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    if (digest->source == SOURCE_BENCHMARK)
        assess_benchmark(context);
    if (isnan(rule_cost_ns(context)) || !(digest->info.holds & HOLDS_CALLS))
        return;
    double launches = tables_step_launches(&digest->tables);
    double kernel_ns = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        kernel_ns += item->kind == WORK_KERNEL ? item->step_ns : 0;
    }
    struct finding finding = {
        .variant = "launches",
        .values = {NUMBER_VALUE("launches", launches),
                   NUMBER_VALUE("mean_kernel_ns", kernel_ns / fmax(launches, 1))}};
    rule_add_by_cost(context, finding, launches >= LEAST_LAUNCHES ? 0.2 : INFINITY);
}

const struct rule rule_launch_bound = {
    .name = "launch-bound", .cost = RECOVERABLE_LAUNCHES, .assess = assess};
