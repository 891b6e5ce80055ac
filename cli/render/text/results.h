/* Results as text or Markdown. */
#ifndef CLI_RENDER_TEXT_RESULTS_H
#define CLI_RENDER_TEXT_RESULTS_H

#include "analyzer/units.h"
#include "cli/render/phrases.h"
#include "cli/render/text/document.h"
#include "cli/view_options.h"

void text_report(struct document *document, const struct digest *digest,
                 const struct view_options *options);
void text_diff(struct document *document, const struct comparison *comparison,
               const struct view_options *options);

/* Sections of those. */
void text_totals(struct document *document, const struct digest *digest,
                 const struct view_options *options);
void text_machine(struct document *document, const struct run_info *info, bool all);
void text_causes(struct document *document, const struct comparison *comparison,
                 const struct view_options *options);
void text_report_kernels(struct document *document, const struct digest *digest,
                         const struct view_options *options);
void text_diff_kernels(struct document *document, const struct comparison *comparison,
                       const struct view_options *options);

/* The columns of the tables of causes and of shares, whose cells the page reads too. */
enum { CAUSE_CHANGE, CAUSE_SHARE, CAUSE_LABEL, CAUSE_A, CAUSE_B, CAUSE_RATIO };
enum { SHARE_TIME, SHARE_PERCENT, SHARE_LABEL, SHARE_CALLS };

/* Parts that several sections have. `fix` may be NULL. */
struct finding_text {
    const char *rule, *cost, *evidence, *fix;
    const struct blamed_places *places;
};

void text_finding(struct document *document, struct finding_text finding);
void text_list(struct document *document, const char *title, const char *const *items,
               size_t count);

size_t rows_to_show(const struct view_options *options, size_t by_default);
/* The last row of a table that is cut short. */
void add_more_row(struct document *document, struct table *table, size_t left_out);
/* A figure that outlives its expression. */
const char *cell_of(struct document *document, struct figure figure);
/* NULL, which is an empty cell, for UNKNOWN. */
const char *time_cell(struct document *document, int64_t ns);

#endif
