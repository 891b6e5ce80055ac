#include "cli/view/findings/wording.h"

struct finding_words word_launch_bound(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    if (finding_is(finding, "enqueue"))
        return (struct finding_words){
            say(prose,
                "Enqueueing a query takes %s, against %s of GPU time, so the GPU likely waits for "
                "launches.",
                figure_time(finding_number(finding, "enqueue_ns")).text,
                figure_time(finding_number(finding, "compute_ns")).text),
            "Run trtexec with --useCudaGraph.",
        };
    double launches = finding_number(finding, "launches");
    return (struct finding_words){
        say(prose, "The GPU waits for launches: %s kernel%s %s, of %s on average.",
            figure_count(launches).text, plural(launches), per_unit_of_run(wording->digest),
            figure_time(finding_number(finding, "mean_kernel_ns")).text),
        "Launch fewer, larger kernels: capture the step in a CUDA graph, fuse operations "
        "(torch.compile), or use a larger batch.",
    };
}
