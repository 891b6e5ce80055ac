#include <math.h>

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

static void assess(const struct rule_context *rule_context)
{
    const struct digest *digest = rule_context->digest;
    if (!digest_lacks_gpu_work(digest))
        return;
    struct finding finding = {.fires = true, .cost_ns = NAN};
    double launches = kernel_launch_calls(digest);
    if (launches > 0) {
        finding.evidence = say(
            rule_context->prose,
            "The program made %s launch call%s, but no kernel was recorded: the capture failed.",
            figure_count(launches).text, plural(launches));
        finding.fix = "Run 'cudelta doctor'. The usual causes are a CUPTI older than the GPU, and "
                      "tracing without root on a Jetson.";
    } else if (info_used_dla(&digest->info)) {
        finding.evidence =
            "No kernel ran on the GPU, but the DLA was active, and its work cannot be traced.";
        finding.fix = "Time the DLA's layers with trtexec --dumpProfile.";
    } else {
        finding.evidence =
            "No kernel was recorded: the program ran on the CPU, or the capture missed it.";
        finding.fix = "Check that the framework sees the GPU (torch.cuda.is_available(), or ONNX "
                      "Runtime's providers), and that its build suits this CUDA or JetPack.";
    }
    inquiry_add(rule_context, finding);
}

const struct rule rule_no_gpu_work = {"no-gpu-work", RECOVERABLE_NONE, assess};
