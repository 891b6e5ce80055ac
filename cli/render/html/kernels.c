/* The kernel table: a short row for each pair or item, and the detail that a row opens to. */
#include <limits.h>

#include "analyzer/stats/quantile.h"
#include "cli/render/html/parts.h"
#include "cli/view/evidence/evidence.h"
#include "cli/view/phrases.h"
#include "cli/view/units.h"

enum { ROWS_ROOM = 500000, MOST_MEMBERS_SHOWN = 12, MOST_SHAPES_SHOWN = 8 };

/* Rows are arrays, to save room: scripts/kernel_rows.js names their fields. */
static void write_row(struct page_data *data, const struct view *view, const struct kernel_row *row)
{
    struct json *json = &data->json;
    json_array(json, NULL);
    data_text(data, NULL, row->label, LABEL_ROOM);
    json_string(json, NULL, work_kind_name(row->pair ? row->pair->kind : row->item->kind));
    if (row->pair) {
        json_string(json, NULL, match_name(row->pair->match));
        json_bool(json, NULL, row->pair->changed);
        json_bool(json, NULL, row->pair->is_compared);
    }
    for (int side = 0; side < view->side_count; side++) {
        json_number(json, NULL, row->ns[side]);
        json_number(json, NULL, row->calls[side]);
    }
    if (!row->pair) {
        json_integer(json, NULL, row->item->timing.total);
        json_integer(json, NULL, row->item->timing.count);
        json_integer(json, NULL, row->item->timing.mean);
    }
    json_array_end(json);
}

void write_kernel_rows(struct page_data *data, const struct view *view)
{
    for (struct data_list list = list_open(data, "kernels", view->kernel_row_count, ROWS_ROOM);
         list_next(&list);)
        write_row(data, view, &view->kernel_rows[list.index]);
}

static void write_shape(struct json *json, const struct shape_use *use)
{
    const struct launch_shape *shape = &use->shape;
    json_array(json, NULL);
    json_string(json, NULL, figure_extent(shape->grid).text);
    json_string(json, NULL, figure_extent(shape->block).text);
    json_string(json, NULL, shape->registers ? figure_count(shape->registers).text : NULL);
    json_string(json, NULL, shape->shared_bytes ? figure_bytes(shape->shared_bytes).text : NULL);
    json_string(json, NULL, figure_count((double)use->calls).text);
    json_string(json, NULL, figure_time((double)use->total_ns).text);
    json_string(json, NULL, figure_time((double)use->total_ns / (double)use->calls).text);
    json_array_end(json);
}

static void write_member(struct page_data *data, const struct item *item)
{
    struct json *json = &data->json;
    json_object(json, NULL);
    data_text(data, "name", item->kind == WORK_KERNEL ? item->identity.demangled : item->label,
              FULL_NAME_ROOM);
    data_text(data, "label", phrase_item(data->prose, item), LABEL_ROOM);
    data_text(data, "origin", phrase_place(data->prose, &item->origin), LABEL_ROOM);
    sentences evidence = {0};
    describe_evidence(data->prose, item, &evidence);
    json_array(json, "evidence");
    for (size_t i = 0; i < evidence.count; i++)
        data_text(data, NULL, evidence.items[i], SENTENCE_ROOM);
    json_array_end(json);
    ARRAY_FREE(&evidence);
    json_integer(json, "calls", item->timing.count);
    json_integer(json, "mean_ns", item->timing.mean);
    json_integer(json, "median_ns", item->timing.median);
    json_integer(json, "min_ns", item->timing.min);
    json_integer(json, "max_ns", item->timing.max);
    if (item->vigintiles) {
        json_array(json, "vigintiles");
        for (size_t i = 0; i < VIGINTILE_COUNT; i++)
            json_integer(json, NULL, item->vigintiles[i]);
        json_array_end(json);
    }
    size_t shown = 0;
    json_array(json, "shapes");
    for (; shown < item->shape_count && shown < MOST_SHAPES_SHOWN; shown++)
        write_shape(json, &item->shapes[shown]);
    json_array_end(json);
    json_integer(json, "more_shapes", (int64_t)(item->shape_count - shown));
    json_object_end(json);
}

static void write_roofline(struct json *json, const struct usage *usages, int count)
{
    json_array(json, "roofline");
    for (int side = 0; side < count; side++) {
        struct roofline point = roofline_of(&usages[side]);
        if (!point.is_known) {
            json_null(json, NULL);
            continue;
        }
        json_object(json, NULL);
        json_bool(json, "is_of_l2", point.is_of_l2);
        json_number(json, "intensity", point.intensity);
        json_number(json, "rate", point.rate);
        json_number(json, "peak_rate", point.peak_rate);
        json_number(json, "peak_bandwidth", point.peak_bandwidth);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_pair_detail(struct page_data *data, const struct view *view,
                              const struct pair *pair)
{
    struct json *json = &data->json;
    size_t left_out = 0;
    data_text(data, "reason", view_pair(view, pair)->reason, SENTENCE_ROOM);
    data_text(data, "difference", view_pair(view, pair)->detail, SENTENCE_ROOM);
    json_array(json, "why");
    for (size_t i = 0; i < COUNT_OF(view_pair(view, pair)->why); i++)
        data_text(data, NULL, view_pair(view, pair)->why[i], SENTENCE_ROOM);
    json_array_end(json);
    struct contrast contrast = contrast_of(view->comparison, pair);
    write_roofline(json, contrast.usage, SIDE_COUNT);
    json_array(json, "sides");
    for (int side = 0; side < SIDE_COUNT; side++) {
        size_t shown = 0;
        json_array(json, NULL);
        for (; shown < pair->of[side].count && shown < MOST_MEMBERS_SHOWN; shown++)
            write_member(
                data,
                view->comparison->sides[side].members.items[pair->of[side].members[shown]].item);
        json_array_end(json);
        left_out += pair->of[side].count - shown;
    }
    json_array_end(json);
    json_integer(json, "more_members", (int64_t)left_out);
}

static void write_item_detail(struct page_data *data, const struct item *item)
{
    struct usage usage = usage_of_item(item);
    write_roofline(&data->json, &usage, 1);
    json_array(&data->json, "sides");
    json_array(&data->json, NULL);
    write_member(data, item);
    json_array_end(&data->json);
    json_array_end(&data->json);
}

void write_kernel_details(struct page_data *data, const struct view *view)
{
    for (struct data_list list = list_open(data, "details", view->kernel_row_count, LONG_MAX);
         list_next(&list);) {
        const struct kernel_row *row = &view->kernel_rows[list.index];
        json_object(&data->json, NULL);
        if (row->pair)
            write_pair_detail(data, view, row->pair);
        else
            write_item_detail(data, row->item);
        json_object_end(&data->json);
    }
}
