/* The kernel table: a short row for each pair or item, and the detail that a row opens to. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "analyzer/stats/quantile.h"
#include "cli/render/html/parts.h"
#include "cli/view/phrases.h"
#include "cli/view/units.h"

enum { ROWS_ROOM = 500000, MOST_MEMBERS_SHOWN = 12, MOST_SHAPES_SHOWN = 8 };

static size_t count_rows(const struct view *view)
{
    return view->comparison ? view->comparison->pairs.count
                            : view->digests[SIDE_A]->tables.item_count;
}

static const struct item *item_at(const struct digest *digest, size_t row)
{
    return &digest->tables.items[digest->tables.by_time[row]];
}

uint32_t kernel_row_of_item(const struct digest *digest, const struct item *item)
{
    uint32_t row = 0;
    while (item_at(digest, row) != item)
        row++;
    return row;
}

/* The first run's items are the side's first members. Where a pair is split, both parts have it. */
static void find_pairs_of_items(uint32_t *rows, const struct comparison *comparison, int side,
                                bool is_one_shape)
{
    for (size_t row = 0; row < comparison->pairs.count; row++) {
        const struct pair *pair = &comparison->pairs.items[row];
        for (size_t i = 0; pair->is_one_shape == is_one_shape && i < pair->of[side].count; i++)
            if (pair->of[side].members[i] < comparison->sides[side].first->tables.item_count)
                rows[pair->of[side].members[i]] = (uint32_t)row;
    }
}

const uint32_t *kernel_rows_of_works(const struct view *view, int side, struct prose *prose)
{
    const struct comparison *comparison = view->comparison;
    const struct digest *digest = view->digests[side];
    size_t item_count = digest->tables.item_count;
    size_t work_count = digest->typical.works.count;
    uint32_t *rows = arena_new(prose->arena, work_count + 2 * item_count, sizeof *rows, prose->err);
    if (!rows) {
        prose->ok = false;
        return NULL;
    }
    memset(rows, 0xff, (work_count + 2 * item_count) * sizeof *rows);
    uint32_t *of_item = rows + work_count;
    uint32_t *of_odd_shape = of_item + item_count;
    if (comparison) {
        find_pairs_of_items(of_item, comparison, side, false);
        find_pairs_of_items(of_odd_shape, comparison, side, true);
    }
    for (size_t row = 0; !comparison && row < item_count; row++)
        of_item[digest->tables.by_time[row]] = (uint32_t)row;
    for (uint32_t work = 0; work < work_count; work++) {
        uint32_t item = digest->typical.works.items[work].item;
        const struct shape_use *odd =
            comparison && of_odd_shape[item] != NO_ID
                ? comparison->pairs.items[of_odd_shape[item]].of[side].shape
                : NULL;
        bool is_odd =
            odd && shapes_launch_alike(&odd->shape, &digest->typical.works.items[work].shape);
        rows[work] = is_odd ? of_odd_shape[item] : of_item[item];
    }
    return rows;
}

/* Rows are arrays, to save room: scripts/kernel_rows.js names their fields. */
static void write_pair_row(struct page_data *data, const struct view *view, const struct pair *pair)
{
    struct json *json = &data->json;
    bool is_steady = pair->of[SIDE_A].calls > 0 || pair->of[SIDE_B].calls > 0;
    data_text(data, NULL, view_pair(view, pair)->full_label, LABEL_ROOM);
    json_string(json, NULL, work_kind_name(pair->kind));
    json_string(json, NULL, match_name(pair->match));
    json_bool(json, NULL, pair->changed);
    json_bool(json, NULL, pair->is_compared);
    for (int side = 0; side < SIDE_COUNT; side++) {
        bool is_known = is_steady && (pair->is_compared || pair->of[side].count > 0);
        json_number(json, NULL, is_known ? pair->of[side].ns : NAN);
        json_number(json, NULL, is_known && pair->kind != WORK_LAYER ? pair->of[side].calls : NAN);
    }
}

static void write_item_row(struct page_data *data, const struct digest *digest,
                           const struct item *item)
{
    struct json *json = &data->json;
    bool has_share = digest->has_steps && item->is_steady;
    data_text(data, NULL, phrase_item(data->prose, item), LABEL_ROOM);
    json_string(json, NULL, work_kind_name(item->kind));
    json_number(json, NULL, has_share ? item->step_ns : NAN);
    json_number(json, NULL, has_share && item->kind != WORK_LAYER ? item->step_calls : NAN);
    json_integer(json, NULL, item->timing.total);
    json_integer(json, NULL, item->timing.count);
    json_integer(json, NULL, item->timing.mean);
}

void write_kernel_rows(struct page_data *data, const struct view *view)
{
    const struct comparison *comparison = view->comparison;
    for (struct data_list list = list_open(data, "kernels", count_rows(view), ROWS_ROOM);
         list_next(&list);) {
        json_array(&data->json, NULL);
        if (comparison)
            write_pair_row(data, view, &comparison->pairs.items[list.index]);
        else
            write_item_row(data, view->digests[SIDE_A], item_at(view->digests[SIDE_A], list.index));
        json_array_end(&data->json);
    }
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

static void write_member(struct page_data *data, struct member member)
{
    struct json *json = &data->json;
    const struct item *item = member.item;
    json_object(json, NULL);
    data_text(data, "name", item->kind == WORK_KERNEL ? item->identity.demangled : item->label,
              FULL_NAME_ROOM);
    data_text(data, "label", phrase_item(data->prose, item), LABEL_ROOM);
    data_text(data, "origin", phrase_place(data->prose, &item->origin), LABEL_ROOM);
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

static void write_pair_detail(struct page_data *data, const struct view *view,
                              const struct pair *pair)
{
    struct json *json = &data->json;
    size_t left_out = 0;
    data_text(data, "reason", view_pair(view, pair)->reason, SENTENCE_ROOM);
    data_text(data, "difference", view_pair(view, pair)->detail, SENTENCE_ROOM);
    json_array(json, "sides");
    for (int side = 0; side < SIDE_COUNT; side++) {
        size_t shown = 0;
        json_array(json, NULL);
        for (; shown < pair->of[side].count && shown < MOST_MEMBERS_SHOWN; shown++)
            write_member(
                data, view->comparison->sides[side].members.items[pair->of[side].members[shown]]);
        json_array_end(json);
        left_out += pair->of[side].count - shown;
    }
    json_array_end(json);
    json_integer(json, "more_members", (int64_t)left_out);
}

static void write_item_detail(struct page_data *data, struct member member)
{
    json_array(&data->json, "sides");
    json_array(&data->json, NULL);
    write_member(data, member);
    json_array_end(&data->json);
    json_array_end(&data->json);
}

void write_kernel_details(struct page_data *data, const struct view *view)
{
    const struct comparison *comparison = view->comparison;
    const struct digest *digest = view->digests[SIDE_A];
    for (struct data_list list = list_open(data, "details", count_rows(view), LONG_MAX);
         list_next(&list);) {
        json_object(&data->json, NULL);
        if (comparison)
            write_pair_detail(data, view, &comparison->pairs.items[list.index]);
        else
            write_item_detail(data, (struct member){item_at(digest, list.index), digest});
        json_object_end(&data->json);
    }
}
