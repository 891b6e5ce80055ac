#include "cli/view/findings/wording.h"
#include "common/text.h"

/* Each is NULL where unknown. */
struct arithmetic {
    const char *precision, *tensor_cores;
};

static const char *describe(struct prose *prose, struct arithmetic own, struct arithmetic other)
{
    const char *cores = "";
    if (own.tensor_cores && !text_equals_nullable(own.tensor_cores, other.tensor_cores))
        cores =
            text_equals(own.tensor_cores, "used") ? " on tensor cores" : " without tensor cores";
    return say(prose, "%s%s", own.precision ? own.precision : "an unknown precision", cores);
}

static const char *fix_for(const char *fast, const char *slow, const struct digest *slow_run)
{
    uint32_t capability = digest_device(slow_run)->capability_major;
    bool lost_tf32 = text_equals_nullable(fast, precision_name(PRECISION_TF32));
    if (lost_tf32 && capability > 0 && capability < 8)
        return "That GPU has no TF32, which came with Ampere: use FP16 (autocast) on it.";
    if (lost_tf32 && text_equals_nullable(slow, precision_name(PRECISION_FP32)))
        return "Allow TF32: torch.set_float32_matmul_precision('high') and "
               "torch.backends.cudnn.allow_tf32 = True (PyTorch 1.12 turned it off for matrix "
               "products), and check NVIDIA_TF32_OVERRIDE.";
    if (!text_equals_nullable(fast, slow))
        return "Use the same precision on both: check autocast, .half() and the engine's build "
               "flags.";
    return "Tensor cores need sizes and addresses that are multiples of 8, and a library built for "
           "this GPU.";
}

struct finding_words word_precision_change(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    struct arithmetic of[] = {
        {finding_text(finding, "a_precision"), finding_text(finding, "a_tensor_cores")},
        {finding_text(finding, "b_precision"), finding_text(finding, "b_tensor_cores")}};
    if (finding_is(finding, "engine"))
        return (struct finding_words){
            say(prose, "A's engine was built for %s, and B's for %s.", of[SIDE_A].precision,
                of[SIDE_B].precision),
            "Build both with the same flags (--fp16, --int8), or with --best: a layer with no "
            "kernel for the precision asked for falls back to FP32.",
        };
    const char *operation = finding_text(finding, "operation");
    return (struct finding_words){
        say(prose, "%s runs in %s on A, and in %s on B.", operation ? operation : "Matrix work",
            describe(prose, of[SIDE_A], of[SIDE_B]), describe(prose, of[SIDE_B], of[SIDE_A])),
        fix_for(of[!wording->worse_side].precision, of[wording->worse_side].precision,
                wording->digest),
    };
}
