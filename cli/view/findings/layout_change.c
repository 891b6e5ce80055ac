#include "cli/view/findings/wording.h"
#include "common/text.h"

#define KEEP_CHANNELS_LAST                                                                         \
    "Keep both the model and its input in channels_last: .to(memory_format=torch.channels_last)."

static const char *fix_for(const char *fast, const char *slow)
{
    if (fast && text_equals(fast, "channels_last"))
        return KEEP_CHANNELS_LAST;
    if (slow && text_equals(slow, "channels_last"))
        return "Give all of its operands the same memory format.";
    return "Find the transpose, permute, slice or expand that makes that operand, and call "
           ".contiguous() on it once, outside the loop if it does not change.";
}

struct finding_words word_layout_change(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    int worse = wording->worse_side;
    if (finding_is(finding, "conversions"))
        return (struct finding_words){
            say(prose, "Kernels convert between NCHW and NHWC %s times a %s on A, and %s on B.",
                figure_count(finding_number(finding, "a_calls")).text, unit_of_run(wording->digest),
                figure_count(finding_number(finding, "b_calls")).text),
            KEEP_CHANNELS_LAST,
        };
    const char *of[] = {finding_text(finding, "a_layout"), finding_text(finding, "b_layout")};
    if (of[SIDE_A])
        return (struct finding_words){
            say(prose, "Operand %.0f of %s is %s on A, and %s on B.",
                finding_number(finding, "operand"), finding->subject, of[SIDE_A], of[SIDE_B]),
            fix_for(of[!worse], of[worse]),
        };
    return (struct finding_words){
        say(prose,
            "%s runs in a vectorised kernel on %s and in a strided one on %s, where an operand is "
            "broadcast or is not contiguous.",
            finding->subject, side_letter(!worse), side_letter(worse)),
        fix_for(NULL, NULL),
    };
}
