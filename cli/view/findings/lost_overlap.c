#include "cli/view/findings/wording.h"

struct finding_words word_lost_overlap(const struct wording *wording)
{
    int worse = wording->worse_side;
    double shares[] = {finding_number(wording->finding, "a_share"),
                       finding_number(wording->finding, "b_share")};
    return (struct finding_words){
        say(wording->prose, "%s of %s's GPU work runs beside other work, against %s of %s's.",
            figure_share(shares[worse]).text, side_letter(worse), figure_share(shares[!worse]).text,
            side_letter(!worse)),
        "Look for work that moved onto one stream or the default stream, for a new wait between "
        "streams, and for copies that are no longer asynchronous.",
    };
}
