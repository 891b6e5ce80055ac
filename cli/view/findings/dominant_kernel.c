#include "cli/view/evidence/evidence.h"
#include "cli/view/findings/wording.h"
#include "common/text.h"

static const char *describe_launch(struct prose *prose, const struct finding *finding)
{
    const struct shape_use *use = item_main_shape(finding->item);
    if (!use)
        return "";
    const char *text = say(prose, "; %s", figure_shape(&use->shape).text);
    if (use->shape.registers > 0)
        text = say(prose, "%s, %u registers", text, use->shape.registers);
    double occupancy = finding_number(finding, "occupancy");
    const char *limit = finding_text(finding, "occupancy_limit");
    const struct code_facts *code = item_code(finding->item);
    struct usage usage = usage_of_item(finding->item);
    if (code && code->spills > 0)
        text = say(prose, "%s, %s spill%s", text, figure_count((double)code->spills).text,
                   plural((double)code->spills));
    if (usage_busiest(&usage) != UNIT_COUNT)
        return say(prose, "%s; %s", text, phrase_bound(prose, &usage));
    if (limit)
        return say(prose, "%s; occupancy is limited to %s by %s", text,
                   figure_share(occupancy).text, limit);
    return isnan(occupancy) ? text : say(prose, "%s; nothing limits occupancy", text);
}

const char *advice_for_kernel(struct prose *prose, const struct digest *digest,
                              const struct item *item)
{
    const struct identity *identity = &item->identity;
    const struct shape_use *use = item_main_shape(item);
    const struct device_info *device = digest_device(digest);
    if (item->provider == PROVIDER_CPU)
        return "It runs on the CPU: see whether a GPU provider can take it.";
    if (item->kind == WORK_LAYER && digest->info.layer_kind != LAYERS_OF_TENSORRT)
        return "Record the program with 'cudelta record' to see the kernels behind it.";
    if (item->kind == WORK_LAYER)
        return "See which tactic and precision TensorRT chose for it (trtexec --dumpLayerInfo "
               "--profilingVerbosity=detailed).";
    if (item->kind == WORK_GRAPH)
        return "Record with --graphs nodes to see the kernels inside it.";
    if (identity->role == ROLE_COLLECTIVE && digest->lane_count > 1)
        return "Even the rank that waits least spends this long in it: check the links between the "
               "GPUs (nvidia-smi topo -m, NCCL_DEBUG=INFO) and the bytes sent.";
    if (identity->role == ROLE_COLLECTIVE)
        return "Much of a collective's time is waiting for other ranks: record every rank and look "
               "at the slowest.";
    bool has_tensor_cores = device->capability_major == 0 || device->capability_major >= 7;
    if (identity->role == ROLE_MATRIX && identity->precision == PRECISION_FP32 && has_tensor_cores)
        return "It runs in FP32, without tensor cores: try FP16, or TF32 on Ampere and later.";
    double blocks = use ? shape_blocks(&use->shape) : INFINITY;
    if (2 * blocks <= device->multiprocessors)
        return say(prose,
                   "Its grid of %.0f block%s leaves most of the %u multiprocessors idle: spread "
                   "the work over more blocks, or batch more.",
                   blocks, plural(blocks), device->multiprocessors);
    const char *by_evidence = advice_from_evidence(prose, item);
    if (by_evidence)
        return by_evidence;
    if (identity->role == ROLE_MATRIX)
        return "Try a lower precision, or sizes that are multiples of 8.";
    if (text_contains(identity->demangled, "elementwise_kernel"))
        return "Check its operands' sizes: broadcasting, strides or a type conversion can make it "
               "move far more memory than intended.";
    return NULL;
}

struct finding_words word_dominant_kernel(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    const struct digest *digest = wording->digest;
    double calls = finding_number(finding, "calls");
    const char *advice = advice_for_kernel(prose, digest, finding->item);
    return (struct finding_words){
        say(prose, "%s takes %s of the %s, in %s call%s of %s%s.", finding->subject,
            figure_share(finding_number(finding, "share")).text,
            digest->source == SOURCE_TIMELINE || info_is_of_onnx(&digest->info)
                ? unit_of_run(digest)
                : "GPU time",
            figure_count(calls).text, plural(calls),
            figure_time(finding_number(finding, "call_ns")).text, describe_launch(prose, finding)),
        advice
            ? advice
            : "Its counters show what limits it: record with --deep, or use Nsight Compute (ncu).",
    };
}
