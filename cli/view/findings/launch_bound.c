#include "cli/view/findings/wording.h"
#include "common/text.h"

/* Inductor names its kernels so. */
static bool is_compiled(const struct digest *digest)
{
    for (size_t i = 0; i < digest->tables.item_count; i++)
        if (digest->tables.items[i].is_steady &&
            text_starts_with(digest->tables.items[i].name, "triton_"))
            return true;
    return false;
}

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
        is_compiled(wording->digest)
            ? "Launch fewer, larger kernels: remove graph breaks (TORCH_LOGS=graph_breaks lists "
              "them), compile with mode=\"reduce-overhead\", or use a larger batch."
            : "Launch fewer, larger kernels: capture the step in a CUDA graph, fuse operations "
              "(torch.compile), or use a larger batch.",
    };
}
