#include "cli/view/findings/wording.h"

struct finding_words word_more_work(const struct wording *wording)
{
    struct prose *prose = wording->prose;
    const struct finding *finding = wording->finding;
    const int64_t *ns = wording->view->comparison->ns;
    int slow = wording->worse_side;
    double factor = finding_number(finding, "factor");
    const char *side = side_letter(slow), *unit = wording->view->unit;
    const char *each = say(prose, "Its time divided by %.1f is %s, against %s on %s.", factor,
                           figure_time((double)ns[slow] / factor).text,
                           figure_time((double)ns[!slow]).text, side_letter(!slow));
    struct figure share = figure_share(finding_number(finding, "share"));
    if (finding_is(finding, "input"))
        return (struct finding_words){
            say(prose,
                "A %s of %s takes in %.1fx the input, and %s of its launches have larger grids "
                "(%.1fx). %s",
                unit, side, factor, share.text, finding_number(finding, "grid_factor"), each),
            "Give both sides the same batch and input size. If the larger one is meant, compare "
            "the time for each item.",
        };
    return (struct finding_words){
        say(prose, "A %s of %s launches nearly all its kernels %.1fx as often. %s", unit, side,
            factor, each),
        "Find out why it repeats that work more often: compare what ends its inner loop, such as a "
        "tolerance, an output's length or a count of batches.",
    };
}
