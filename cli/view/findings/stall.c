#include "cli/view/contexts.h"
#include "cli/view/findings/wording.h"
#include "common/facts.h"
#include "common/text.h"

/* Without samples of the host, the setting is the best evidence that there is. */
static const char *advice_for_cudnn(const struct digest *digest, const struct finding *finding)
{
    const char *setting = info_fact(&digest->info, FACT_PREFIX_SETTING "torch.cudnn.benchmark");
    bool tunes = setting && text_equals(setting, "on");
    bool is_in_cudnn = 2 * idle_ns_in_cudnn(&digest->contexts) >= finding->cost_ns;
    bool is_seen = digest->contexts.has_host_samples && finding_is(finding, "host");
    if (tunes && (is_in_cudnn || !is_seen))
        return "With cudnn.benchmark on, cuDNN tries its algorithms anew for each new input shape. "
               "Turn it off, or pad the inputs to a few shapes.";
    return is_in_cudnn ? "cuDNN plans or compiles for each new input shape. Pad the inputs to a "
                         "few shapes, and warm up with each."
                       : NULL;
}

struct finding_words word_stall(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    double count = finding_number(finding, "count");
    const char *when = say(prose, "step %s, %s into the run",
                           figure_count(finding_number(finding, "first_step")).text,
                           figure_time(finding_number(finding, "first_at_ns")).text);
    const char *longest = say(prose, "%s", figure_time(finding_number(finding, "longest_ns")).text);
    const char *usual = say(prose, "%s", figure_time(finding_number(finding, "median_ns")).text);
    const char *evidence =
        count == 1
            ? say(prose, "One step takes %s, where %s is usual: %s.", longest, usual, when)
            : say(prose,
                  "%s of %s steps take up to %s, where %s is usual, and lose %s in all. The first "
                  "is %s.",
                  figure_count(count).text, figure_count(finding_number(finding, "steps")).text,
                  longest, usual, figure_time(finding_number(finding, "total_ns")).text, when);
    const char *advice = advice_for_cudnn(wording->digest, finding);
    if (!advice)
        advice = advice_for_activity(wording->digest->stalls.activity);
    if (!advice && finding_is(finding, "host") && wording->digest->contexts.has_host_samples)
        advice = "The GPU idles in those steps: --by function, with --from and --to around one of "
                 "them, shows what the host does then.";
    if (advice)
        return (struct finding_words){evidence, advice};
    return (struct finding_words){
        evidence,
        finding_is(finding, "host")
            ? "The GPU idles in those steps. Look for what the host does only then: compiling "
              "again "
              "(TORCH_LOGS=recompiles shows it), collecting garbage, or writing a checkpoint."
            : "The GPU works in those steps. Look for what runs only then, such as tuning for a "
              "new "
              "input shape; --metric p99 compares the slowest steps.",
    };
}
