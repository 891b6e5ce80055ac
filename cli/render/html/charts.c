/* One side's charts: its step times, its gauges and its typical step. */
#include "cli/render/html/parts.h"
#include "cli/view/phrases.h"
#include "common/text.h"

enum { CALLS_ROOM = 30000, WORKS_ROOM = 100000, FLAME_ROOM = 150000 };

static void write_steps(struct json *json, const struct digest *digest,
                        const struct step_chart *chart)
{
    json_object(json, "series");
    json_string(json, "noun", unit_of_run(digest));
    json_integer(json, "count", (int64_t)chart->step_count);
    json_integer(json, "per_point", (int64_t)chart->steps_per_point);
    json_integer(json, "median_ns", digest->step_time.median);
    json_integer(json, "p99_ns", digest->step_time.p99);
    json_integer(json, "warmup", (int64_t)chart->warmup_end);
    json_rounded(json, "longest_warmup_ns", chart->longest_warmup_ns);
    json_array(json, "points");
    for (size_t i = 0; i < chart->point_count; i++) {
        json_array(json, NULL);
        json_rounded(json, NULL, chart->points[i].mean_ns);
        json_rounded(json, NULL, chart->points[i].min_ns);
        json_rounded(json, NULL, chart->points[i].max_ns);
        json_bool(json, NULL, chart->points[i].is_steady);
        json_array_end(json);
    }
    json_array_end(json);
    json_object_end(json);
}

static void write_gauge(struct json *json, const struct gauge_chart *chart)
{
    json_object(json, NULL);
    json_string(json, "name", chart->name);
    json_string(json, "unit", chart->unit);
    json_number(json, "limit", chart->limit);
    json_number(json, "min", chart->min);
    json_number(json, "max", chart->max);
    json_bool(json, "follows_steps", chart->follows_steps);
    json_number(json, "length", chart->length);
    json_array(json, "points");
    for (size_t i = 0; i < chart->point_count; i++) {
        json_array(json, NULL);
        json_number(json, NULL, round(chart->points[i].position * 100) / 100);
        json_number(json, NULL, round(chart->points[i].value * 10) / 10);
        json_array_end(json);
    }
    json_array_end(json);
    json_object_end(json);
}

/* Times have 9 digits at most, which bounds the size of MOST_BARS bars. */
static void write_bar(struct json *json, const struct bar *bar, uint32_t entry)
{
    json_array(json, NULL);
    json_number(json, NULL, (double)bar->start);
    json_number(json, NULL, (double)(bar->end - bar->start));
    json_integer(json, NULL, entry);
    if (bar->count > 1) {
        json_integer(json, NULL, bar->count);
        json_number(json, NULL, (double)bar->filled_ns);
    }
    json_array_end(json);
}

static void write_tracks(struct json *json, const struct typical_step *step,
                         const struct timeline_chart *chart)
{
    json_array(json, "lanes");
    for (size_t at = 0; at < TRACK_COUNT; at++) {
        if (!chart->track_names[at])
            continue;
        json_object(json, NULL);
        json_string(json, "kind", at < IDLE_TRACK ? "host" : at == IDLE_TRACK ? "idle" : "stream");
        json_string(json, "name", chart->track_names[at]);
        json_array(json, "spans");
        for (size_t i = 0; i < step->tracks[at].bars.count; i++) {
            const struct bar *bar = &step->tracks[at].bars.items[i];
            write_bar(json, bar, at > IDLE_TRACK ? chart->label_of_work[bar->what] : bar->what);
        }
        json_array_end(json);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_timeline(struct page_data *data, const struct digest *digest,
                           const struct timeline_chart *chart)
{
    struct json *json = &data->json;
    const struct typical_step *step = &digest->typical;
    json_object(json, "step");
    json_integer(json, "number", digest->has_steps ? (int64_t)step->index + 1 : UNKNOWN);
    json_integer(json, "ns", step->ns);
    json_integer(json, "types", (int64_t)digest->type_count);
    json_integer(json, "work_grain_ns", step->work_grain_ns);
    json_integer(json, "host_grain_ns", step->host_grain_ns);
    json_integer(json, "lead_ns", step->lead_ns);
    write_tracks(json, step, chart);
    for (struct data_list list = list_open(data, "calls", step->calls.count, CALLS_ROOM);
         list_next(&list);) {
        json_object(json, NULL);
        data_text(data, "name", step->calls.items[list.index].name, LABEL_ROOM);
        json_string(json, "owner", owner_name(step->calls.items[list.index].owner));
        data_text(data, "place", chart->call_places[list.index], LABEL_ROOM);
        json_object_end(json);
    }
    for (struct data_list list = list_open(data, "works", chart->label_count, WORKS_ROOM);
         list_next(&list);) {
        const struct work_label *label = &chart->labels[list.index];
        json_array(json, NULL);
        data_text(data, NULL, label->text, LABEL_ROOM);
        json_integer(json, NULL, label->row == NO_ID ? UNKNOWN : label->row);
        json_array_end(json);
    }
    json_object_end(json);
}

void write_charts(struct page_data *data, const struct view *view, int side)
{
    const struct side_charts *charts = &view->charts[side];
    if (charts->steps.point_count > 0)
        write_steps(&data->json, view->digests[side], &charts->steps);
    json_array(&data->json, "gauges");
    for (size_t i = 0; i < charts->gauge_count; i++)
        write_gauge(&data->json, &charts->gauges[i]);
    json_array_end(&data->json);
    if (charts->timeline.is_shown)
        write_timeline(data, view->digests[side], &charts->timeline);
}

void write_flame(struct page_data *data, const struct view *view)
{
    struct json *json = &data->json;
    for (struct data_list list = list_open(data, "flame", view->flame_count, FLAME_ROOM);
         list_next(&list);) {
        const struct flame_bar *bar = &view->flame[list.index];
        json_array(json, NULL);
        json_integer(json, NULL, bar->parent == NO_ID ? UNKNOWN : bar->parent);
        data_text(data, NULL, bar->label, LABEL_ROOM);
        data_text(data, NULL,
                  bar->node && bar->node->kind == CONTEXT_FRAME ? text_base_name(bar->node->file)
                                                                : "",
                  LABEL_ROOM);
        for (int side = 0; side < SIDE_COUNT; side++)
            json_rounded(json, NULL, bar->ns[side]);
        json_array_end(json);
    }
}
