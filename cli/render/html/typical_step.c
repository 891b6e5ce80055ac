/* One side's lanes in the timeline. */
#include "cli/render/html/bars.h"
#include "cli/render/html/parts.h"
#include "cli/render/phrases.h"

enum { CALLS_ROOM = 30000, WORKS_ROOM = 100000 };

/* Bars that read the same share one entry, in a list of calls or of works. */
struct call_key {
    uint32_t api;
    struct place place;
};

struct work_key {
    uint32_t item, row;
};

struct step_writer {
    struct page_data *data;
    const struct digest *digest;
    const uint32_t *row_of_work;
    struct interner calls, works;
};

static uint32_t entry_of(struct step_writer *writer, size_t lane, uint32_t what)
{
    const struct digest *digest = writer->digest;
    struct prose *prose = writer->data->prose;
    uint32_t id = what;
    if (lane < IDLE_LANE) {
        struct call_key key = {digest->run->calls.api[what], place_of_call(digest->run, what)};
        prose->ok = prose->ok && interner_add(&writer->calls, &key, sizeof key, &id, prose->err);
    } else if (lane > IDLE_LANE) {
        struct work_key key = {digest->tables.item_of_work[what], writer->row_of_work[what]};
        prose->ok = prose->ok && interner_add(&writer->works, &key, sizeof key, &id, prose->err);
    }
    return id;
}

/* Times have 9 digits at most, which bounds the size of MOST_BARS bars. */
static void write_bar(struct step_writer *writer, size_t lane, const struct bar *bar)
{
    struct json *json = &writer->data->json;
    json_array(json, NULL);
    json_number(json, NULL, (double)bar->start);
    json_number(json, NULL, (double)(bar->end - bar->start));
    json_integer(json, NULL, entry_of(writer, lane, bar->what));
    if (bar->count > 1) {
        json_integer(json, NULL, bar->count);
        json_number(json, NULL, (double)bar->filled_ns);
    }
    json_array_end(json);
}

static const char *name_of_lane(struct prose *prose, const struct bars *bars, size_t at)
{
    const struct bar_lane *lane = &bars->lanes[at];
    if (at == IDLE_LANE)
        return "GPU idle";
    if (lane->sharer_count > 1)
        return say(prose, "%zu %s", lane->sharer_count, at < IDLE_LANE ? "threads" : "streams");
    if (at > IDLE_LANE)
        return say(prose, "stream %u", lane->number);
    return bars->lanes[IDLE_LANE - 2].bars.count ? say(prose, "thread %zu", IDLE_LANE - at)
                                                 : "host calls";
}

static void write_lanes(struct step_writer *writer, const struct bars *bars)
{
    struct json *json = &writer->data->json;
    json_array(json, "lanes");
    for (size_t at = 0; at < LANE_COUNT; at++) {
        const struct bar_lane *lane = &bars->lanes[at];
        if (lane->bars.count == 0 && at != IDLE_LANE)
            continue;
        json_object(json, NULL);
        json_string(json, "kind", at < IDLE_LANE ? "host" : at == IDLE_LANE ? "idle" : "stream");
        json_string(json, "name", name_of_lane(writer->data->prose, bars, at));
        json_array(json, "spans");
        for (size_t i = 0; i < lane->bars.count; i++)
            write_bar(writer, at, &lane->bars.items[i]);
        json_array_end(json);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_calls(struct step_writer *writer)
{
    struct page_data *data = writer->data;
    const struct run *run = writer->digest->run;
    for (struct data_list list =
             list_open(data, "calls", interner_count(&writer->calls), CALLS_ROOM);
         list_next(&list);) {
        const struct call_key *key = interner_key(&writer->calls, (uint32_t)list.index);
        json_object(&data->json, NULL);
        data_text(data, "name", run_api_name(run, key->api), LABEL_ROOM);
        json_string(&data->json, "owner", owner_name(owner_of_api(run_api_kind(run, key->api))));
        data_text(data, "place", phrase_place(data->prose, run, key->place), LABEL_ROOM);
        json_object_end(&data->json);
    }
}

static void write_works(struct step_writer *writer)
{
    struct page_data *data = writer->data;
    for (struct data_list list =
             list_open(data, "works", interner_count(&writer->works), WORKS_ROOM);
         list_next(&list);) {
        const struct work_key *key = interner_key(&writer->works, (uint32_t)list.index);
        json_array(&data->json, NULL);
        data_text(data, NULL, phrase_item(data->prose, &writer->digest->tables.items[key->item]),
                  LABEL_ROOM);
        json_integer(&data->json, NULL, key->row == NO_ID ? UNKNOWN : key->row);
        json_array_end(&data->json);
    }
}

/* From the launch of the step's first work to its start on the GPU. */
static int64_t lead_of_host(const struct run *run, const struct step_kind *kind)
{
    uint32_t op = kind->typical_op_count ? kind->typical_ops[0] : NO_ID;
    if (op == NO_ID || run->ops.call[op] == NO_ID)
        return UNKNOWN;
    return run->ops.start[op] - run->calls.start[run->ops.call[op]];
}

void write_typical_step(struct page_data *data, const struct subject *subject, int side)
{
    const struct digest *digest = subject->sides[side];
    struct json *json = &data->json;
    struct prose *prose = data->prose;
    if (digest->source != SOURCE_TIMELINE || !prose->ok)
        return;
    const struct step_kind *kind = &digest->kinds[digest->main_kind];
    const struct step *step = &digest->steps.list.items[kind->typical];
    struct step_writer writer = {
        .data = data, .digest = digest, .row_of_work = kernel_rows_of_works(subject, side, prose)};
    struct bars bars = {0};
    prose->ok = writer.row_of_work && bars_find(&bars, digest, step, prose->err);
    if (prose->ok) {
        json_object(json, "step");
        json_integer(json, "number", digest->has_steps ? (int64_t)kind->typical + 1 : UNKNOWN);
        json_integer(json, "ns", step->end - step->start);
        json_integer(json, "kinds", (int64_t)digest->kind_count);
        json_integer(json, "work_grain_ns", bars.work_grain_ns);
        json_integer(json, "host_grain_ns", bars.host_grain_ns);
        json_integer(json, "lead_ns", lead_of_host(digest->run, kind));
        write_lanes(&writer, &bars);
        write_calls(&writer);
        write_works(&writer);
        json_object_end(json);
    }
    bars_free(&bars);
    interner_free(&writer.calls);
    interner_free(&writer.works);
}
