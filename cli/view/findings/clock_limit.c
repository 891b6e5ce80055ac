#include "cli/view/findings/wording.h"
#include "common/facts.h"
#include "common/text.h"

static const char *fix_for_clock(const struct finding *finding, bool is_jetson)
{
    if (finding_is(finding, "pinned"))
        return "jetson_clocks cannot raise it, which points at the device tree: check that it is "
               "the one for this module and this L4T release, or reflash with the stock one.";
    if (is_jetson)
        return "Run 'sudo jetson_clocks', and check the power supply and cooling.";
    if (text_equals(finding->subject, FACT_CPU_HZ))
        return "Set the CPU governor to 'performance'.";
    return "See 'nvidia-smi -q -d PERFORMANCE,CLOCK' for what holds it down.";
}

static struct finding_words word_low_clock(const struct wording *wording)
{
    const struct finding *finding = wording->finding;
    bool is_jetson = info_is_jetson(&wording->digest->info);
    const char *name = text_equals(finding->subject, FACT_GPU_HZ)   ? "GPU clock"
                       : text_equals(finding->subject, FACT_CPU_HZ) ? "CPU clock"
                       : is_jetson                                  ? "memory clock (EMC)"
                                                                    : "memory clock";
    return (struct finding_words){
        say(wording->prose, "The %s is at %s of a possible %s, %s.", name,
            figure_hertz(finding_number(finding, "hz")).text,
            figure_hertz(finding_number(finding, "max_hz")).text,
            finding_is(finding, "pinned") ? "though jetson_clocks has pinned it" : "under load"),
        fix_for_clock(finding, is_jetson),
    };
}

struct finding_words word_clock_limit(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    if (finding_is(finding, "power-mode"))
        return (struct finding_words){
            say(prose, "The power mode is %s, which caps clocks and cores.",
                finding_text(finding, "mode")),
            "If the supply allows, choose a higher mode with 'sudo nvpmodel -m' "
            "(/etc/nvpmodel.conf lists them).",
        };
    if (!finding_is(finding, "throttled"))
        return word_low_clock(wording);
    const char *reason = finding_text(finding, "reason");
    double share =
        finding_number(finding, "throttled_samples") / finding_number(finding, "samples");
    return (struct finding_words){
        say(prose, "Clocks were throttled for %s in %s of the samples.", reason,
            figure_share(share).text),
        text_equals(reason, "heat") ? "Check the fan and the heat sink."
                                    : "Check the power supply and the power limit.",
    };
}
