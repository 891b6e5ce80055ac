/* The parts of the page's data. A failure shows in the prose's `ok`. */
#ifndef CLI_RENDER_HTML_PARTS_H
#define CLI_RENDER_HTML_PARTS_H

#include "cli/render/html/data.h"
#include "cli/view/view.h"

/* The view's sentences and tables. */
void write_words(struct page_data *data, const struct view *view);

void write_kernel_rows(struct page_data *data, const struct view *view);
/* Takes all the room that is left, so it comes last. */
void write_kernel_details(struct page_data *data, const struct view *view);

void write_flame(struct page_data *data, const struct view *view);
void write_charts(struct page_data *data, const struct view *view, int side);
void write_plain_table(struct page_data *data, const struct table *table);

/* All the data of a history's page. */
void write_history(struct page_data *data, const struct view *view);

#endif
