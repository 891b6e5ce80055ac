#include "cli/view/findings/wording.h"
#include "common/text.h"

static const char *kernels_of(struct prose *prose, const char *backend)
{
    if (text_equals(backend, "unfused"))
        return "separate matrix products and a softmax";
    if (text_equals(backend, "im2col"))
        return "PyTorch's own im2col and matrix products";
    return say(prose, "%s kernels", backend);
}

static const char *fix_for_attention(const char *slow, bool is_on_host)
{
    if (text_equals(slow, "unfused"))
        return "A fused kernel is passed over when a data type, head size, mask or setting does "
               "not "
               "suit it. Ask for one with torch.nn.attention.sdpa_kernel, and PyTorch says why.";
    if (text_equals(slow, "cuDNN") && is_on_host)
        return "cuDNN plans attention anew for each sequence length. Turn it off with "
               "torch.backends.cuda.enable_cudnn_sdp(False), or pad to a few lengths.";
    return "Choose the faster back end: in PyTorch with torch.nn.attention.sdpa_kernel, in "
           "transformers with attn_implementation.";
}

static const char *fix_for_convolution(const char *slow)
{
    if (text_equals(slow, "generic") || text_equals(slow, "tuned"))
        return "Let cuDNN time its algorithms (torch.backends.cudnn.benchmark = True), with "
               "determinism off and memory free for a workspace, and check that it was built for "
               "this GPU.";
    return "Check that PyTorch was built with cuDNN and finds it (torch.backends.cudnn.version()), "
           "and that torch.backends.cudnn.enabled is on.";
}

struct finding_words word_backend_change(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    const char *of[] = {finding_text(finding, "a_backend"), finding_text(finding, "b_backend")};
    double calls = finding_number(finding, "calls"), host_ns = finding_number(finding, "host_ns");
    if (finding_is(finding, "nodes"))
        return (struct finding_words){
            say(prose, "%s node%s moved from the %s provider on A to the %s provider on B.",
                figure_count(calls).text, plural(round(calls)), of[SIDE_A], of[SIDE_B]),
            "Check that the session has the provider (get_providers()), and that this build of it "
            "supports those nodes' opset and types: with log_severity_level = 0 it lists the "
            "placements.",
        };
    bool is_attention = finding_is(finding, "attention");
    const char *host = host_ns > 0
                           ? say(prose, " On %s the GPU waits %s longer for their launches.",
                                 side_letter(wording->worse_side), figure_time(host_ns).text)
                           : "";
    return (struct finding_words){
        say(prose, "%s in %s on A, and in %s on B.%s",
            is_attention ? "Attention runs" : "Convolutions run", kernels_of(prose, of[SIDE_A]),
            kernels_of(prose, of[SIDE_B]), host),
        is_attention ? fix_for_attention(of[wording->worse_side], host_ns > 0)
                     : fix_for_convolution(of[wording->worse_side]),
    };
}
