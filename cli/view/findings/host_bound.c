#include "cli/view/contexts.h"
#include "cli/view/findings/wording.h"

static const char *fix_of(struct prose *prose, const struct digest *digest)
{
    struct top_leaves idle = {0};
    prose->ok = prose->ok && contexts_rank(&digest->contexts, NULL, 0, &idle, prose->err);
    const char *advice =
        idle.count > 0 && idle.items[0].share > 1.0 / 3
            ? advice_for_host(prose, idle.items[0].leaf, context_frame(idle.items[0].leaf))
            : NULL;
    if (advice)
        return advice;
    if (digest->contexts.has_host_samples)
        return "No one function holds much of that time; --by package shows whose code it is.";
    return "This trace has no host samples: record with 'cudelta record' to see which function "
           "runs then. If the host only waits for input, nothing needs fixing.";
}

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
        fix_of(prose, wording->digest),
    };
}
