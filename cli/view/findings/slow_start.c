#include "cli/view/findings/wording.h"

static const char *fix_for(const struct finding *finding)
{
    if (finding_number(finding, "jit_ns") > finding->cost_ns / 2)
        return "The driver is compiling PTX: use a build made for this GPU's architecture, or "
               "raise CUDA_CACHE_MAXSIZE so that it compiles only once.";
    if (finding_number(finding, "copies_ns") > finding->cost_ns / 2)
        return "That is mostly copies, as in loading the weights. It is paid once; pinned memory "
               "or "
               "a smaller data type shortens it.";
    if (finding_number(finding, "gpu_ns") - finding_number(finding, "copies_ns") >
        finding->cost_ns / 2)
        return "This looks like autotuning: turn it off (cudnn.benchmark = False), or keep its "
               "cache.";
    return "It is paid once, and no step is slower for it. To shorten it, keep the process alive, "
           "or use CUDA_MODULE_LOADING=LAZY (CUDA 11.7 and later).";
}

struct finding_words word_slow_start(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    const char *text = say(prose, "Start-up spends %s creating the context, loading and allocating",
                           figure_time(finding_number(finding, "calls_ns")).text);
    const char *slowest = finding_text(finding, "slowest_call");
    if (slowest)
        text = say(prose, "%s (%s in one %s)", text,
                   figure_time(finding_number(finding, "slowest_call_ns")).text, slowest);
    double gpu_ns = finding_number(finding, "gpu_ns");
    if (gpu_ns > finding->cost_ns / 10)
        text = say(prose, "%s, and %s on GPU work that the steps do not repeat", text,
                   figure_time(gpu_ns).text);
    return (struct finding_words){say(prose, "%s.", text), fix_for(finding)};
}
