#include "cli/view/findings/wording.h"

static const char *fix_for(const struct wording *wording)
{
    const struct digest *slow = wording->digest;
    const struct change *clock = change_of(wording->view->diff_findings, &rule_clock_limit, NULL);
    if (clock && clock->worse_side == wording->worse_side) {
        struct wording of_clock = *wording;
        of_clock.finding = &clock->finding;
        return word_clock_limit(&of_clock).fix;
    }
    if (uses_managed_memory(slow) && !info_is_jetson(&slow->info))
        return "It uses managed memory: check that its pages live on the GPU (cudaMemAdvise, "
               "cudaMemPrefetchAsync), then compare the GPUs and their clocks.";
    if (info_is_of_onnx(&slow->info))
        return "Check that both sessions have the same input size, providers and thread count. If "
               "so, "
               "compare the machines and their clocks.";
    if (slow->source == SOURCE_BENCHMARK)
        return "Check that both engines have the same input size, batch and precision. If so, "
               "compare the GPUs and their clocks ('sudo jetson_clocks --show', or nvidia-smi -q).";
    if (info_is_jetson(&slow->info))
        return "Compare clocks and power modes ('sudo jetson_clocks --show', 'nvpmodel -q'), the "
               "memory clock above all, and check that the input is the same size.";
    return "Compare the two GPUs, their clocks and power limits (nvidia-smi -q; on a Jetson, "
           "jetson_clocks --show), and check that the input is the same size and that nothing else "
           "uses the GPU.";
}

struct finding_words word_uniform_slowdown(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    const char *side = side_letter(wording->worse_side);
    struct figure factor = figure_ratio(1, finding_number(finding, "factor"));
    if (finding_is(finding, "phases"))
        return (struct finding_words){
            say(prose, "Everything is slower on %s together: compute (%s) and transfers (%s).",
                side, factor.text,
                figure_ratio(1, finding_number(finding, "transfer_factor")).text),
            fix_for(wording),
        };
    double agreeing = finding_number(finding, "agreeing");
    bool grids_differ = 2 * finding_number(finding, "with_other_grids") > agreeing;
    return (struct finding_words){
        say(prose, "%.0f of the %.0f main %s are slower on %s by a like factor (%s overall).",
            agreeing, finding_number(finding, "count"),
            finding_is(finding, "layers") ? "layers" : "kernels", side, factor.text),
        grids_differ ? "Their grids differ too, so compare the sizes of the input and the batch."
                     : fix_for(wording),
    };
}
