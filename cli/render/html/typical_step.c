/* One side's lanes in the timeline. */
#include "cli/render/html/parts.h"
#include "cli/view/phrases.h"

enum { CALLS_ROOM = 30000, WORKS_ROOM = 100000 };

struct step_writer {
    struct page_data *data;
    const struct digest *digest;
    const uint32_t *row_of_work;
};

/* Times have 9 digits at most, which bounds the size of MOST_BARS bars. */
static void write_bar(struct step_writer *writer, const struct bar *bar)
{
    struct json *json = &writer->data->json;
    json_array(json, NULL);
    json_number(json, NULL, (double)bar->start);
    json_number(json, NULL, (double)(bar->end - bar->start));
    json_integer(json, NULL, bar->what);
    if (bar->count > 1) {
        json_integer(json, NULL, bar->count);
        json_number(json, NULL, (double)bar->filled_ns);
    }
    json_array_end(json);
}

static const char *name_of_lane(struct prose *prose, const struct typical_step *step, size_t at)
{
    const struct bar_track *lane = &step->tracks[at];
    if (at == IDLE_TRACK)
        return "GPU idle";
    if (lane->sharer_count > 1)
        return say(prose, "%zu %s", lane->sharer_count, at < IDLE_TRACK ? "threads" : "streams");
    if (at > IDLE_TRACK)
        return say(prose, "stream %u", lane->number);
    return step->tracks[IDLE_TRACK - 2].bars.count ? say(prose, "thread %zu", IDLE_TRACK - at)
                                                   : "host calls";
}

static void write_lanes(struct step_writer *writer, const struct typical_step *step)
{
    struct json *json = &writer->data->json;
    json_array(json, "lanes");
    for (size_t at = 0; at < TRACK_COUNT; at++) {
        const struct bar_track *lane = &step->tracks[at];
        if (lane->bars.count == 0 && at != IDLE_TRACK)
            continue;
        json_object(json, NULL);
        json_string(json, "kind", at < IDLE_TRACK ? "host" : at == IDLE_TRACK ? "idle" : "stream");
        json_string(json, "name", name_of_lane(writer->data->prose, step, at));
        json_array(json, "spans");
        for (size_t i = 0; i < lane->bars.count; i++)
            write_bar(writer, &lane->bars.items[i]);
        json_array_end(json);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_calls(struct step_writer *writer)
{
    struct page_data *data = writer->data;
    const struct typical_step *step = &writer->digest->typical;
    for (struct data_list list = list_open(data, "calls", step->calls.count, CALLS_ROOM);
         list_next(&list);) {
        const struct step_call *call = &step->calls.items[list.index];
        json_object(&data->json, NULL);
        data_text(data, "name", call->name, LABEL_ROOM);
        json_string(&data->json, "owner", owner_name(call->owner));
        data_text(data, "place", phrase_place(data->prose, &call->place), LABEL_ROOM);
        json_object_end(&data->json);
    }
}

static void write_works(struct step_writer *writer)
{
    struct page_data *data = writer->data;
    for (struct data_list list =
             list_open(data, "works", writer->digest->typical.works.count, WORKS_ROOM);
         list_next(&list);) {
        uint32_t item = writer->digest->typical.works.items[list.index].item;
        uint32_t row = writer->row_of_work[list.index];
        json_array(&data->json, NULL);
        data_text(data, NULL, phrase_item(data->prose, &writer->digest->tables.items[item]),
                  LABEL_ROOM);
        json_integer(&data->json, NULL, row == NO_ID ? UNKNOWN : row);
        json_array_end(&data->json);
    }
}

void write_typical_step(struct page_data *data, const struct view *view, int side)
{
    const struct digest *digest = view->digests[side];
    struct json *json = &data->json;
    struct prose *prose = data->prose;
    if (digest->source != SOURCE_TIMELINE || !prose->ok)
        return;
    const struct typical_step *step = &digest->typical;
    struct step_writer writer = {data, digest, kernel_rows_of_works(view, side, prose)};
    if (!writer.row_of_work)
        return;
    json_object(json, "step");
    json_integer(json, "number", digest->has_steps ? (int64_t)step->index + 1 : UNKNOWN);
    json_integer(json, "ns", step->ns);
    json_integer(json, "kinds", (int64_t)digest->kind_count);
    json_integer(json, "work_grain_ns", step->work_grain_ns);
    json_integer(json, "host_grain_ns", step->host_grain_ns);
    json_integer(json, "lead_ns", step->lead_ns);
    write_lanes(&writer, step);
    write_calls(&writer);
    write_works(&writer);
    json_object_end(json);
}
