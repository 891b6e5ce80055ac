/* The run holds no kernel. */
#include "analyzer/rules/rules.h"
#include "common/text.h"

static double kernel_launch_calls(const struct digest *digest)
{
    double calls = 0;
    for (size_t i = 0; i < digest->tables.apis.count; i++) {
        const struct named_timing *row = &digest->tables.apis.rows[i];
        if (row->api_kind == API_LAUNCH && !text_contains(row->name, "Memset"))
            calls += (double)row->timing.count;
    }
    return calls;
}

static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    if (!digest_lacks_gpu_work(digest))
        return;
    double launches = kernel_launch_calls(digest);
    const char *variant = digest->info.losses.cut_short  ? "cut-short"
                          : launches > 0                 ? "capture-failed"
                          : info_used_dla(&digest->info) ? "dla"
                                                         : "no-launches";
    rule_add(context, (struct finding){.variant = variant,
                                       .fires = true,
                                       .cost_ns = NAN,
                                       .values = {NUMBER_VALUE("launch_calls", launches)}});
}

const struct rule rule_no_gpu_work = {
    .name = "no-gpu-work", .cost = RECOVERABLE_NONE, .assess = assess};
