#include "cli/view/findings/wording.h"

struct finding_words word_host_bound(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    if (finding_is(finding, "samples"))
        return (struct finding_words){
            say(prose,
                "Likely: in %.0f of %.0f samples one CPU core is saturated, while the GPU is %s "
                "busy.",
                finding_number(finding, "saturated_samples"), finding_number(finding, "samples"),
                figure_share(finding_number(finding, "gpu_load")).text),
            "Check that the program really runs on the GPU, then find the CPU code: 'cudelta "
            "record' names the line (CUDA 10.2 or later; before that, use nvprof).",
        };
    return (struct finding_words){
        say(prose, "The GPU idles for %s of the %s in long stretches of host code, outside CUDA.",
            figure_share(finding_number(finding, "share")).text, unit_of_run(wording->digest)),
        "Profile that host code, or run it beside the GPU work (a prefetch thread, DataLoader "
        "workers). If it only waits for input, nothing needs fixing.",
    };
}
