/* For the files that build a view. A failure shows in the view's `prose.ok`. */
#ifndef CLI_VIEW_BUILD_H
#define CLI_VIEW_BUILD_H

#include "cli/view/phrases.h"
#include "cli/view/units.h"
#include "cli/view/view.h"

/* view.c. view_finish frees the view and returns NULL if anything failed. */
MUST_CHECK struct view *view_new(const struct view_options *options, struct error *err);
MUST_CHECK struct view *view_finish(struct view *view);
/* Zeroed items in the view's arena; NULL after a failure. */
void *view_array(struct view *view, size_t count, size_t item_size);

/* These take any text, and make it safe to show. A NULL cell or note is an empty one. */
void add_section(struct view *view, enum topic topic, const char *title);
/* To the last section. A NULL label is none. */
void add_paragraph(struct view *view, struct paragraph paragraph);
void add_row(struct view *view, struct table *table, struct row row);
/* Adds the section if its table has rows, and takes those over. */
void add_table(struct view *view, struct section section);
/* The last row of a table that is cut short. */
void add_more_row(struct view *view, struct table *table, size_t left_out);
/* The headline, warning and remarks. */
void add_head(struct view *view);
void add_notes(struct view *view);

/* How many rows --top and --all allow. */
size_t rows_to_show(const struct view *view, size_t by_default);
/* For a TOPIC_TABLE, which a page has room for in full. */
size_t table_rows_to_show(const struct view *view, size_t by_default);

static inline bool is_for_page(const struct view *view)
{
    return view->options.format == OUTPUT_HTML;
}

/* A figure that outlives its expression. */
const char *cell_of(struct view *view, struct figure figure);
/* NULL for UNKNOWN. */
const char *time_cell(struct view *view, int64_t ns);

/* findings.c */
void word_run_findings(struct view *view, const struct findings *findings);
void word_changes(struct view *view);
/* After the advice is written. */
void choose_changes(struct view *view);
/* Adds no section where none shows. */
void add_findings(struct view *view, const char *title);

/* The parts of a report, in report/. */
void write_run_notes(struct prose *prose, const struct digest *digest, sentences *notes);
void add_shares(struct view *view);
void add_totals(struct view *view);
void add_machine(struct view *view);

/* The parts of a diff, in diff/. They run in this order, with word_changes before the notes. */
void remark_on_equal_work(struct view *view);
void word_pairs(struct view *view);
void word_causes(struct view *view);
void write_diff_notes(struct view *view);
void note_equal_work(struct view *view); /* a part of that */
void write_advice(struct view *view);
void add_causes(struct view *view);

/* breakdown.c. The second folds the contexts first, and notes it where they cannot tell. */
void word_breakdown(struct view *view, const struct breakdown *breakdown);
void word_asked_breakdown(struct view *view, enum level level);
void add_breakdown(struct view *view);
void note_more_calls(struct view *view);

/* Whether --by has replaced the table of kernels. */
static inline bool shows_only_breakdown(const struct view *view)
{
    return view->options.by && view->breakdown.count > 0 && !is_for_page(view);
}

/* threads.c */
void add_threads(struct view *view);

/* kernels.c: what --kernel shows. */
void add_report_kernels(struct view *view);
void add_diff_kernels(struct view *view);

/* What only a page shows, in charts/. make_charts calls the others. */
void make_charts(struct view *view);
void make_flame_chart(struct view *view);
void make_step_chart(struct view *view, int side);
void make_gauge_charts(struct view *view, int side);
void make_timeline_chart(struct view *view, int side);

#endif
