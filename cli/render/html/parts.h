/* The parts of the page's data. A failure shows in the prose's `ok`. */
#ifndef CLI_RENDER_HTML_PARTS_H
#define CLI_RENDER_HTML_PARTS_H

#include "cli/render/html/data.h"
#include "cli/view/view.h"

/* The view's sentences and tables. */
void write_words(struct page_data *data, const struct view *view);

/* The kernel table has a row for each pair, or for each item, in the order of the results. */
void write_kernel_rows(struct page_data *data, const struct view *view);
/* Takes all the room that is left, so it comes last. */
void write_kernel_details(struct page_data *data, const struct view *view);
/* For each work of the side's run, its row or NO_ID. NULL only on failure. */
const uint32_t *kernel_rows_of_works(const struct view *view, int side, struct prose *prose);
uint32_t kernel_row_of_item(const struct digest *digest, const struct item *item);

void write_typical_step(struct page_data *data, const struct view *view, int side);
void write_step_series(struct page_data *data, const struct digest *digest);
void write_gauge_series(struct page_data *data, const struct digest *digest);

#endif
