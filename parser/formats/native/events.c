/* The rows of one chunk, into the model. */
#include <limits.h>
#include <string.h>

#include "common/own_code.h"
#include "parser/formats/native/image.h"

/* By the trace's numbers. One that a later release added reads as unknown, or is passed over. */
static const uint8_t work_kinds[] = {WORK_KERNEL, WORK_COPY, WORK_MEMSET, WORK_MIGRATION,
                                     WORK_GRAPH};
static const uint8_t directions[] = {COPY_UNKNOWN,        COPY_HOST_TO_DEVICE,
                                     COPY_DEVICE_TO_HOST, COPY_DEVICE_TO_DEVICE,
                                     COPY_HOST_TO_HOST,   COPY_PEER_TO_PEER};
static const uint8_t memory_kinds[] = {MEMORY_UNKNOWN, MEMORY_PAGEABLE, MEMORY_PINNED,
                                       MEMORY_DEVICE,  MEMORY_MANAGED,  MEMORY_MAPPED};
static const uint8_t pause_kinds[] = {PAUSE_JIT, PAUSE_LOADING, PAUSE_TRACER};

#define KNOWS(table, number) ((uint64_t)(number) < COUNT_OF(table))
#define TRANSLATE(table, number) ((table)[KNOWS(table, number) ? (number) : 0])

/* The run's IDs for one of the chunk's strings; NO_ID until needed. */
struct string_ids {
    uint32_t string, api;
};

struct import {
    struct image *image;
    struct run *run;
    const struct unpacker *chunk;
    uint32_t sequence;
    struct string_ids *strings;
    uint32_t *works; /* NO_ID for a kind that is not known */
    uint32_t *frames;
    /* The last of each, since neighbouring rows mostly share them. */
    uint32_t thread, thread_number;
    uint32_t stream, stream_number, device_number;
};

static bool string_id(struct import *import, int64_t number, uint32_t *id, struct error *err)
{
    uint32_t *known = &import->strings[number].string;
    const char *text = import->chunk->strings.items[number];
    if (*known == NO_ID && !run_intern_string(import->run, text, strlen(text), known, err))
        return false;
    *id = *known;
    return true;
}

static bool select_thread(struct import *import, uint32_t number, struct error *err)
{
    if (import->thread != NO_ID && import->thread_number == number)
        return true;
    import->thread_number = number;
    return run_intern_thread(import->run, (struct thread){import->image->process, number},
                             &import->thread, err);
}

/* Its description can come in a later chunk than its work, or be lost. */
bool image_device(struct image *image, uint32_t number, uint32_t *index, struct error *err)
{
    uint32_t id;
    if (!interner_add(&image->device_numbers, &number, sizeof number, &id, err))
        return false;
    if (id == image->devices.count &&
        !(ARRAY_PUSH(&image->devices, err, (uint32_t)image->run->devices.count) &&
          ARRAY_PUSH(&image->run->devices, err, (struct device){.number = number})))
        return false;
    *index = image->devices.items[id];
    return true;
}

static bool select_stream(struct import *import, uint32_t device, uint32_t number,
                          struct error *err)
{
    if (import->stream != NO_ID && import->device_number == device &&
        import->stream_number == number)
        return true;
    import->device_number = device;
    import->stream_number = number;
    struct stream stream = {.process = import->image->process, .number = number};
    return image_device(import->image, device, &stream.device, err) &&
           run_intern_stream(import->run, stream, &import->stream, err);
}

static inline bool place_whole(struct import *import, int64_t start, int64_t duration,
                               struct trace_span *span)
{
    *span = (struct trace_span){start, start + duration};
    bool is_timed = event_clock_place(&import->image->clock, span);
    import->run->untimed_records += !is_timed;
    return is_timed;
}

static inline bool place(struct import *import, int64_t start, int64_t duration,
                         struct trace_span *span)
{
    return place_whole(import, start, duration, span) && image_clip(import->image, span);
}

static bool add_device(struct import *import, const struct device_row *row, struct error *err)
{
    struct device device = {
        .number = row->number,
        .capability_major = row->capability_major,
        .capability_minor = row->capability_minor,
        .multiprocessors = row->multiprocessors,
        .max_warps = row->max_warps,
        .max_blocks = row->max_blocks,
        .max_registers = row->max_registers,
        .max_shared_bytes = row->max_shared_bytes,
        .memory_bytes = row->memory_bytes > 0 ? row->memory_bytes : 0,
    };
    uint32_t index;
    if (!string_id(import, row->name, &device.name, err) ||
        !image_device(import->image, device.number, &index, err))
        return false;
    import->run->devices.items[index] = device;
    return true;
}

static bool add_fact(struct import *import, const struct fact_row *row, struct error *err)
{
    struct string_pair fact;
    return import->image->facts.count >= FACT_LIMIT ||
           (string_id(import, row->key, &fact.key, err) &&
            string_id(import, row->value, &fact.value, err) &&
            ARRAY_PUSH(&import->image->facts, err, fact));
}

static bool add_warning(struct import *import, const struct warning_row *row, struct error *err)
{
    return import->run->warnings.count >= WARNING_LIMIT ||
           run_warn(import->run, err, "%.1000s", import->chunk->strings.items[row->text]);
}

static bool add_work(struct import *import, const struct work_row *row, struct error *err)
{
    const struct work_row *first = trace_rows(&import->chunk->tables, TABLE_WORKS);
    uint32_t *id = &import->works[row - first];
    *id = NO_ID;
    if (!KNOWS(work_kinds, row->kind))
        return true;
    struct work work = {
        .bytes = row->bytes,
        .shape.grid = {row->grid[0], row->grid[1], row->grid[2]},
        .shape.block = {row->block[0], row->block[1], row->block[2]},
        .shape.registers = row->registers,
        .shape.shared_bytes = row->shared_bytes,
        .kind = work_kinds[row->kind],
        .direction = TRANSLATE(directions, row->direction),
        .source = TRANSLATE(memory_kinds, row->source),
        .destination = TRANSLATE(memory_kinds, row->destination),
    };
    return string_id(import, row->name, &work.name, err) &&
           run_intern_work(import->run, &work, id, err);
}

static bool add_op(struct import *import, const struct op_row *row, struct error *err)
{
    struct image *image = import->image;
    struct trace_span span;
    /* Cutting GPU work to the window would make it look faster. */
    if (!place_whole(import, row->start, row->duration, &span) ||
        span.start < image->window.start || span.start > image->window.end)
        return true;
    if (import->works[row->work] == NO_ID)
        return image_add_gap(image, span, "GPU work that only a newer cudelta can read", err);
    if (!select_stream(import, row->device, row->stream, err))
        return false;
    image->op_count++;
    image->last_op_end = span.end > image->last_op_end ? span.end : image->last_op_end;
    struct gpu_op op = {span.start, span.end, import->works[row->work], import->stream,
                        row->correlation};
    return gpu_ops_push(&import->run->ops, &op, err);
}

static bool add_call(struct import *import, const struct call_row *row, struct error *err)
{
    struct trace_span span;
    if (!place(import, row->start, row->duration, &span))
        return true;
    uint32_t *api = &import->strings[row->name].api;
    const char *name = import->chunk->strings.items[row->name];
    if ((*api == NO_ID && !run_intern_api(import->run, name, strlen(name), api, err)) ||
        !select_thread(import, row->thread, err))
        return false;
    struct api_call call = {span.start, span.end, *api, import->thread, row->correlation};
    return api_calls_push(&import->run->calls, &call, err);
}

static bool note_open_range(struct import *import, struct open_range_key key, int64_t start,
                            struct error *err)
{
    struct image *image = import->image;
    uint32_t id;
    if (!interner_add(&image->open_range_keys, &key, sizeof key, &id, err) ||
        (id == image->open_ranges.count &&
         !ARRAY_PUSH(&image->open_ranges, err, (struct open_range){.start = start})))
        return false;
    image->open_ranges.items[id].sequence = import->sequence;
    return true;
}

static bool add_range(struct import *import, const struct range_row *row, struct error *err)
{
    struct open_range_key key = {.start = row->start};
    if (!string_id(import, row->name, &key.name, err) || !select_thread(import, row->thread, err))
        return false;
    key.thread = import->thread;
    uint32_t open = interner_find(&import->image->open_range_keys, &key, sizeof key);
    if (open != NO_ID && !row->is_open)
        import->image->open_ranges.items[open].was_closed = true;
    struct trace_span span;
    if (!place_whole(import, row->start, row->duration, &span))
        return true;
    if (row->is_open)
        return note_open_range(import, key, span.start, err);
    if (!image_clip(import->image, &span))
        return true;
    struct range range = {span.start, span.end, key.name, key.thread, NO_ID, RANGE_MARKER};
    return ARRAY_PUSH(&import->run->ranges, err, range);
}

static bool add_frame(struct import *import, const struct frame_row *row, struct error *err)
{
    const struct frame_row *first = trace_rows(&import->chunk->tables, TABLE_FRAMES);
    const char *file = import->chunk->strings.items[row->file];
    if (strnlen(file, PATH_MAX) == PATH_MAX)
        file = "";
    struct frame frame = {
        .line = row->line,
        .caller = row->caller > 0 ? import->frames[row->caller - 1] : NO_ID,
        .is_own = row->owner ? row->owner == TRACE_OWNER_USER : is_own_code(file, row->line == 0),
    };
    const char *package = import->chunk->strings.items[row->package];
    size_t length = strlen(package);
    if (!row->owner)
        package = code_package(file, &length);
    return string_id(import, row->file, &frame.file, err) &&
           string_id(import, row->function, &frame.function, err) &&
           string_id(import, row->module, &frame.module, err) &&
           run_intern_string(import->run, package, length, &frame.package, err) &&
           run_intern_frame(import->run, frame, &import->frames[row - first], err);
}

static bool add_site(struct import *import, const struct site_row *row, struct error *err)
{
    struct stack_mark mark = {event_clock_now(&import->image->clock), import->image->process,
                              row->correlation, import->frames[row->frame]};
    return ARRAY_PUSH(&import->run->stack_marks, err, mark);
}

static bool add_reading(struct import *import, const struct reading_row *row, struct error *err)
{
    struct trace_span span = {row->time, row->time + row->duration};
    if (!event_clock_place(&import->image->clock, &span) || !image_clip(import->image, &span))
        return true;
    if (!select_thread(import, row->thread, err))
        return false;
    struct host_sample sample = {
        .time = span.start,
        .duration = span.end - span.start,
        .readings = row->count > 0 && row->count <= UINT32_MAX ? row->count : 1,
        .thread = import->thread,
        .frame = row->frame > 0 ? import->frames[row->frame - 1] : NO_ID,
        .state = (uint64_t)row->state < THREAD_STATE_COUNT ? row->state : THREAD_UNKNOWN,
        .activity = (uint64_t)row->activity < ACTIVITY_COUNT ? row->activity : ACTIVITY_NONE,
        .is_worker = row->is_worker != 0,
    };
    return ARRAY_PUSH(&import->run->host_samples, err, sample);
}

static bool add_allocation(struct import *import, const struct allocation_row *row,
                           struct error *err)
{
    struct trace_span span;
    return !place(import, row->time, 0, &span) ||
           ARRAY_PUSH(&import->run->allocations, err,
                      (struct allocation){span.start, row->bytes, import->image->process,
                                          TRANSLATE(memory_kinds, row->memory), row->is_release});
}

static bool add_pause(struct import *import, const struct pause_row *row, struct error *err)
{
    struct trace_span span;
    return !KNOWS(pause_kinds, row->kind) || !place(import, row->start, row->duration, &span) ||
           ARRAY_PUSH(&import->run->pauses, err,
                      (struct pause){span.start, span.end, import->image->process,
                                     pause_kinds[row->kind]});
}

static bool add_gap(struct import *import, const struct gap_row *row, struct error *err)
{
    struct trace_span span;
    uint32_t reason;
    return !place(import, row->start, row->duration, &span) ||
           (string_id(import, row->reason, &reason, err) &&
            ARRAY_PUSH(&import->run->gaps, err,
                       (struct gap){span.start, span.end, import->image->process, reason}));
}

/* Neighbouring rows with one time are one sample. */
static bool add_sample(struct import *import, const struct sample_row *row, struct error *err)
{
    struct run *run = import->run;
    struct trace_span span = {row->time, row->time};
    if ((uint64_t)row->gauge >= GAUGE_COUNT || !event_clock_place(&import->image->clock, &span) ||
        !image_clip(import->image, &span))
        return true;
    struct sample sample = {span.start, import->image->process, reading_unknown()};
    size_t count = run->samples.count;
    bool joins_last = count > 0 && run->samples.items[count - 1].time == sample.time &&
                      run->samples.items[count - 1].process == sample.process;
    if (!joins_last && !ARRAY_PUSH(&run->samples, err, sample))
        return false;
    run->samples.items[run->samples.count - 1].reading.values[row->gauge] = row->value;
    return true;
}

/* Defines add_NAMEs, which calls add_NAME on each row of a table. */
#define FOR_EACH_ROW(name, table)                                                                  \
    static bool add_##name##s(struct import *import, struct error *err)                            \
    {                                                                                              \
        const struct name##_row *rows = trace_rows(&import->chunk->tables, table);                 \
        size_t count = trace_row_count(&import->chunk->tables, table);                             \
        for (size_t i = 0; i < count; i++)                                                         \
            if (!add_##name(import, &rows[i], err))                                                \
                return false;                                                                      \
        return true;                                                                               \
    }

FOR_EACH_ROW(device, TABLE_DEVICES)
FOR_EACH_ROW(fact, TABLE_FACTS)
FOR_EACH_ROW(warning, TABLE_WARNINGS)
FOR_EACH_ROW(work, TABLE_WORKS)
FOR_EACH_ROW(op, TABLE_OPS)
FOR_EACH_ROW(call, TABLE_CALLS)
FOR_EACH_ROW(range, TABLE_RANGES)
FOR_EACH_ROW(frame, TABLE_FRAMES)
FOR_EACH_ROW(site, TABLE_SITES)
FOR_EACH_ROW(reading, TABLE_READINGS)
FOR_EACH_ROW(allocation, TABLE_ALLOCATIONS)
FOR_EACH_ROW(pause, TABLE_PAUSES)
FOR_EACH_ROW(gap, TABLE_GAPS)
FOR_EACH_ROW(sample, TABLE_SAMPLES)

bool image_add_events(struct image *image, const struct unpacker *chunk, uint32_t sequence,
                      struct error *err)
{
    const struct trace_tables *tables = &chunk->tables;
    struct import import = {
        .image = image,
        .run = image->run,
        .chunk = chunk,
        .sequence = sequence,
        .strings = array_new(chunk->strings.count, sizeof *import.strings, err),
        .works = array_new(trace_row_count(tables, TABLE_WORKS), sizeof *import.works, err),
        .frames = array_new(trace_row_count(tables, TABLE_FRAMES), sizeof *import.frames, err),
        .thread = NO_ID,
        .stream = NO_ID,
    };
    bool ok = import.strings && import.works && import.frames;
    for (size_t i = 0; ok && i < chunk->strings.count; i++)
        import.strings[i] = (struct string_ids){NO_ID, NO_ID};
    ok = ok && add_devices(&import, err) && add_facts(&import, err) && add_warnings(&import, err) &&
         add_works(&import, err) && add_ops(&import, err) && add_calls(&import, err) &&
         add_ranges(&import, err) && add_frames(&import, err) && add_sites(&import, err) &&
         add_readings(&import, err) && add_allocations(&import, err) && add_pauses(&import, err) &&
         add_gaps(&import, err) && add_samples(&import, err) &&
         image_add_kernel_details(image, chunk, err);
    free(import.strings);
    free(import.works);
    free(import.frames);
    return ok;
}
