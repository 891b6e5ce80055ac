/* One file a rule: its evidence and its fix, from the finding's values. */
#ifndef CLI_VIEW_FINDINGS_WORDING_H
#define CLI_VIEW_FINDINGS_WORDING_H

#include "cli/view/build.h"

struct wording {
    struct prose *prose;
    const struct finding *finding;
    const struct digest *digest; /* in a diff, the first run of the worse side */
    int worse_side;              /* SIDE_A in a report */
    const struct view *view;
};

struct finding_words {
    const char *evidence, *fix;
};

#define RULE(name) struct finding_words word_##name(const struct wording *wording);
#include "analyzer/rules/list.h"
#undef RULE

/* By the finding's rule. `side` is the one that it is of, or that is worse. */
struct finding_words word_finding(struct view *view, const struct finding *finding, int side);

/* What to try for a kernel that takes long, by what it is and how it is launched; or NULL. */
const char *advice_for_kernel(struct prose *prose, const struct digest *digest,
                              const struct item *item);

#endif
