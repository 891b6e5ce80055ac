/*
 * Results as people read them: which rows show, in which order, and every sentence. Each output in
 * cli/render only lays a view out. A view points into its results, which must outlive it.
 */
#ifndef CLI_VIEW_VIEW_H
#define CLI_VIEW_VIEW_H

#include "analyzer/rules/changes.h"
#include "analyzer/series/history.h"
#include "cli/view/charts.h"
#include "cli/view/prose.h"
#include "cli/view/section.h"
#include "cli/view_options.h"

struct finding_view {
    const struct finding *finding;
    const struct change *change; /* NULL in a report */
    const char *evidence, *fix;

    bool is_shown;              /* the JSON has the others too */
    const char *cost;           /* or "" */
    const char *shown_evidence; /* it says which side it is of */
    bool shows_fix;             /* not where the advice has it, or where only A needs it */
    const char *place;          /* the costliest; or "" */
    const char *other_places[MOST_PLACES - 1]; /* a sentence each, up to the first NULL */
};

struct pair_view {
    const char *label;
    const char *full_label; /* with the variant, where another kernel has the same label */
    const char *reason;     /* why they are paired; "" for equal names */
    const char *detail;     /* what differs in how they run; or "" */
    const char *why[2];     /* what differs in code and operands, and in counters; or "" */
};

struct breakdown_view {
    const char *label;
    struct place place;
    const char *doing, *versions; /* or "" */
};

struct view {
    struct view_options options;
    const struct comparison *comparison;       /* NULL in a report */
    const struct diff_findings *diff_findings; /* likewise */
    const struct digest *digests[SIDE_COUNT];  /* each side's first run; a report has only one */
    int side_count;
    /* A history has none of the above, and a diff's view for each change. */
    const struct history *history;
    struct view **changes;

    const char *unit; /* "step", "query" or "run" */
    const char *headline;
    enum style headline_style;
    const char *warning; /* or NULL */
    sentences remarks;   /* under the headline */
    const char *runs[SIDE_COUNT];
    ARRAY(struct finding_view) findings;
    sentences notes, advice;
    const char *command;        /* that the last advice asks for; or NULL */
    struct pair_view *pairs;    /* one for each of the comparison's */
    const char **cause_labels;  /* likewise */
    struct breakdown breakdown; /* the one that leads, if any; the JSON always has one */
    struct breakdown_view *breakdown_rows;

    /* All that shows, the above included, in reading order. The JSON needs none. */
    ARRAY(struct section) sections;

    /* Only for a page. */
    struct kernel_row *kernel_rows;
    size_t kernel_row_count;
    struct side_charts charts[SIDE_COUNT];
    struct flame_bar *flame;
    size_t flame_count;

    struct prose prose;
    struct arena arena;
};

MUST_CHECK struct view *view_of_report(const struct digest *digest, const struct findings *findings,
                                       const struct view_options *options, struct error *err);
MUST_CHECK struct view *view_of_diff(const struct comparison *comparison,
                                     const struct diff_findings *findings,
                                     const struct view_options *options, struct error *err);
MUST_CHECK struct view *view_of_history(const struct history *history,
                                        const struct view_options *options, struct error *err);
void view_free(struct view *view);

static inline const struct pair_view *view_pair(const struct view *view, const struct pair *pair)
{
    return &view->pairs[pair - view->comparison->pairs.items];
}

#endif
