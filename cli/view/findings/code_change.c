#include "cli/view/findings/wording.h"

static double number_of(const struct wording *wording, int side, const char *name)
{
    return finding_number(wording->finding,
                          say(wording->prose, "%s_%s", side == SIDE_A ? "a" : "b", name));
}

static struct finding_words word_spills(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    int worse = wording->worse_side;
    double cap = number_of(wording, worse, "register_cap");
    bool is_capped = cap > 0 && !(number_of(wording, !worse, "register_cap") <= cap);
    const char *what =
        finding_is(finding, "spills")
            ? say(prose, "spills registers in %s instructions on %s, and in %s on %s",
                  figure_count(number_of(wording, worse, "spills")).text, side_letter(worse),
                  figure_count(number_of(wording, !worse, "spills")).text, side_letter(!worse))
            : say(prose, "keeps %s a thread in local memory on %s, as spills do, and %s on %s",
                  figure_bytes(number_of(wording, worse, "frame_bytes")).text, side_letter(worse),
                  figure_bytes(number_of(wording, !worse, "frame_bytes")).text,
                  side_letter(!worse));
    if (is_capped)
        return (struct finding_words){
            say(prose, "%s %s. %s's build holds it to %.0f registers, where %s's uses %.0f.",
                finding->subject, what, side_letter(worse), cap, side_letter(!worse),
                number_of(wording, !worse, "registers")),
            "Raise or remove the register cap: -maxrregcount, __launch_bounds__ or __maxnreg__.",
        };
    return (struct finding_words){
        say(prose, "%s %s.", finding->subject, what),
        "Build it with the other side's toolkit and flags, or unroll less; -Xptxas -v shows the "
        "spills.",
    };
}

struct finding_words word_code_change(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    if (finding_is(finding, "spills") || finding_is(finding, "stack-frame"))
        return word_spills(wording);
    int worse = wording->worse_side;
    double device = finding_number(finding, "device_sm");
    device = isnan(device) ? number_of(wording, !worse, "target_sm") : device;
    return (struct finding_words){
        say(prose, "On %s, %s %s sm_%.0f; on %s it is built for sm_%.0f.", side_letter(worse),
            finding->subject,
            finding_is(finding, "jit") ? "is compiled at run time from PTX for" : "is built for",
            number_of(wording, worse, "target_sm"), side_letter(!worse),
            number_of(wording, !worse, "target_sm")),
        say(prose,
            "Build it for this GPU: nvcc -arch=sm_%.0f, CMAKE_CUDA_ARCHITECTURES=%.0f or "
            "TORCH_CUDA_ARCH_LIST=%.1f.",
            device, device, device / 10),
    };
}
