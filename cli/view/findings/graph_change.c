#include "cli/view/findings/wording.h"

static const char *describe(struct prose *prose, double graphs, double calls)
{
    if (graphs == 0)
        return say(prose, "launches %s kernels one by one", figure_count(calls).text);
    return say(prose, "replays %s CUDA graph%s, in %s launch call%s", figure_count(graphs).text,
               plural(round(graphs)), figure_count(calls).text, plural(round(calls)));
}

struct finding_words word_graph_change(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    return (struct finding_words){
        say(prose, "In a %s, A %s; B %s.", unit_of_run(wording->digest),
            describe(prose, finding_number(finding, "a_graphs"),
                     finding_number(finding, "a_launch_calls")),
            describe(prose, finding_number(finding, "b_graphs"),
                     finding_number(finding, "b_launch_calls"))),
        "Capture the graphs again. torch.compile does so with mode='reduce-overhead', and "
        "TORCH_LOGS=perf_hints says why it skips one; trtexec needs --useCudaGraph.",
    };
}
