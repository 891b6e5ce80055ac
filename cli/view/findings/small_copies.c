#include "cli/view/findings/wording.h"

struct finding_words word_small_copies(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    double copies = finding_number(wording->finding, "copies");
    double bytes = finding_number(wording->finding, "bytes");
    const char *size =
        bytes > 0 ? say(prose, ", of %s on average", figure_bytes(bytes / copies).text) : "";
    return (struct finding_words){
        say(prose, "%s small cop%s %s between host and GPU%s.", figure_count(copies).text,
            copies == 1 ? "y" : "ies", per_unit_of_run(wording->digest), size),
        "Gather them into one buffer and copy it once, or create the values on the GPU.",
    };
}
