#include "cli/view/findings/wording.h"

static const char *fix_for(const struct digest *digest)
{
    if (info_lacks_python(&digest->info))
        return "Keep values on the GPU and wait once, after the loop. cudaMemcpy and cudaFree wait "
               "too; events can order streams without the host.";
    return "Keep values on the GPU and read them back once, after the loop. .item(), .cpu(), "
           "printing a tensor, branching on one and blocking copies all wait.";
}

struct finding_words word_sync_stall(const struct wording *wording)
{
    double waits = finding_number(wording->finding, "waits");
    return (struct finding_words){
        say(wording->prose, "%s wait%s %s drain%s the GPU, which then idles until the next launch.",
            figure_count(waits).text, plural(waits), per_unit_of_run(wording->digest),
            waits == 1 ? "s" : ""),
        fix_for(wording->digest),
    };
}
