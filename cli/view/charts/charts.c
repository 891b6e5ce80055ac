/* The rows of a page's kernel table, and then the charts, which link to them. */
#include "cli/view/build.h"

static struct kernel_row row_of_pair(const struct view *view, const struct pair *pair)
{
    struct kernel_row row = {.label = view_pair(view, pair)->full_label, .pair = pair};
    bool is_steady = pair->of[SIDE_A].calls > 0 || pair->of[SIDE_B].calls > 0;
    for (int side = 0; side < SIDE_COUNT; side++) {
        bool is_known = is_steady && (pair->is_compared || pair->of[side].count > 0);
        row.ns[side] = is_known ? pair->of[side].ns : NAN;
        row.calls[side] = is_known && pair->kind != WORK_LAYER ? pair->of[side].calls : NAN;
    }
    return row;
}

static struct kernel_row row_of_item(struct view *view, const struct item *item)
{
    bool has_share = view->digests[SIDE_A]->has_steps && item->is_steady;
    return (struct kernel_row){
        .label = phrase_item(&view->prose, item),
        .item = item,
        .ns = {has_share ? item->step_ns : NAN},
        .calls = {has_share && item->kind != WORK_LAYER ? item->step_calls : NAN}};
}

static void list_kernel_rows(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    const struct tables *tables = &view->digests[SIDE_A]->tables;
    size_t count = comparison ? comparison->pairs.count : tables->item_count;
    view->kernel_rows = view_array(view, count, sizeof *view->kernel_rows);
    view->kernel_row_count = view->kernel_rows ? count : 0;
    for (size_t i = 0; i < view->kernel_row_count; i++)
        view->kernel_rows[i] = comparison ? row_of_pair(view, &comparison->pairs.items[i])
                                          : row_of_item(view, &tables->items[tables->by_time[i]]);
}

void make_charts(struct view *view)
{
    list_kernel_rows(view);
    make_flame_chart(view);
    for (int side = 0; side < view->side_count; side++) {
        make_step_chart(view, side);
        make_gauge_charts(view, side);
        make_timeline_chart(view, side);
    }
}
