#include "common/trace/encoder.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "common/trace/packer.h"

enum {
    FULL_BYTES = 3 << 20, /* about 35,000 launches with their calls */
    LIMIT_BYTES = 6 << 20,
    TEXT_LIMIT = 1 << 20,
    TEXT_OVERHEAD = 40, /* what interning a string takes beyond its bytes */
    NAME_SIZE = 256,
};

/* What was added since the last chunk. */
struct batch {
    struct interner strings;
    struct interner works, frames; /* a row's number, by its content */
    size_t bytes;
    struct trace_span span;
    struct trace_span refused; /* of the events that found no room */
    bool is_sealing;           /* the rows that every chunk needs may pass the limit */
    bool lacks_text;           /* a string of the record being added found no room */
};

struct trace_encoder {
    struct trace_origin origin;
    uint32_t sequence;
    struct process_row process;
    char name[NAME_SIZE], host[NAME_SIZE];
    struct batch batch;
    struct trace_tables tables;
    struct trace_packer packer;
    struct error ignored; /* adding fails only for want of memory, which is counted instead */
};

struct trace_encoder *trace_encoder_new(struct trace_origin origin, struct error *err)
{
    struct trace_encoder *encoder = array_new(1, sizeof *encoder, err);
    if (!encoder)
        return NULL;
    encoder->origin = origin;
    encoder->process.pid = encoder->process.rank = encoder->process.start = UNKNOWN;
    return encoder;
}

static void clear_batch(struct trace_encoder *encoder)
{
    interner_free(&encoder->batch.strings);
    interner_free(&encoder->batch.works);
    interner_free(&encoder->batch.frames);
    encoder->batch = (struct batch){0};
    trace_tables_clear(&encoder->tables);
}

void trace_encoder_free(struct trace_encoder *encoder)
{
    if (!encoder)
        return;
    clear_batch(encoder);
    trace_tables_free(&encoder->tables);
    trace_packer_free(&encoder->packer);
    free(encoder);
}

void trace_set_process(struct trace_encoder *encoder, const struct trace_process *process)
{
    encoder->process.pid = process->pid;
    encoder->process.rank = process->rank;
    encoder->process.start = process->start;
    encoder->process.clock = process->clock;
    encoder->process.holds = process->holds;
    snprintf(encoder->name, NAME_SIZE, "%s", process->name ? process->name : "");
    snprintf(encoder->host, NAME_SIZE, "%s", process->host ? process->host : "");
}

void trace_set_window(struct trace_encoder *encoder, int64_t start, int64_t end)
{
    encoder->process.window_start = start;
    encoder->process.window_end = end;
}

static bool has_room(const struct batch *batch)
{
    return batch->bytes < LIMIT_BYTES || batch->is_sealing;
}

/* Its number among the strings. On failure, the next add_row refuses its row. */
static int64_t add_text(struct trace_encoder *encoder, const char *text)
{
    struct batch *batch = &encoder->batch;
    size_t length = text ? strlen(text) : 0;
    length = length < TEXT_LIMIT ? length : TEXT_LIMIT;
    uint32_t count = interner_count(&batch->strings);
    uint32_t id = 0;
    if (length == 0)
        return 0;
    if (!has_room(batch) || !interner_add(&batch->strings, text, length, &id, &encoder->ignored))
        batch->lacks_text = true;
    else if (id == count)
        batch->bytes += length + TEXT_OVERHEAD;
    return (int64_t)id + 1;
}

/* Counts the record as dropped where it fails. */
static bool add_row(struct trace_encoder *encoder, enum trace_table_id table, const void *row)
{
    struct batch *batch = &encoder->batch;
    size_t width = trace_table_width(table);
    size_t used = encoder->tables.cells[table].count;
    bool ok = !batch->lacks_text && has_room(batch) &&
              used < (TRACE_ROW_LIMIT - !batch->is_sealing) * width &&
              ARRAY_RESERVE(&encoder->tables.cells[table], width, &encoder->ignored);
    batch->lacks_text = false;
    if (!ok) {
        encoder->process.dropped++;
        return false;
    }
    memcpy(encoder->tables.cells[table].items + used, row, width * sizeof(int64_t));
    encoder->tables.cells[table].count += width;
    batch->bytes += width * sizeof(int64_t);
    return true;
}

/* The number of the row with this content, added if it is new; NO_ID where that fails. */
static uint32_t add_row_once(struct trace_encoder *encoder, enum trace_table_id table,
                             struct interner *known, const void *row)
{
    size_t width = trace_table_width(table);
    size_t size = width * sizeof(int64_t);
    uint32_t id = encoder->batch.lacks_text ? NO_ID : interner_find(known, row, size);
    if (id != NO_ID || !add_row(encoder, table, row))
        return id;
    encoder->batch.bytes += size + TEXT_OVERHEAD;
    if (interner_add(known, row, size, &id, &encoder->ignored))
        return id;
    encoder->tables.cells[table].count -= width;
    encoder->process.dropped++;
    return NO_ID;
}

static bool check_times(struct trace_encoder *encoder, int64_t start, int64_t end)
{
    bool is_timed = start > 0 && end >= start;
    encoder->process.untimed += !is_timed;
    return is_timed;
}

static void cover(struct trace_encoder *encoder, bool was_added, int64_t start, int64_t end)
{
    trace_span_cover(was_added ? &encoder->batch.span : &encoder->batch.refused, start, end);
}

void trace_add_op(struct trace_encoder *encoder, const struct trace_op *op)
{
    if (!check_times(encoder, op->start, op->end))
        return;
    struct work_row work = {
        .kind = op->kind,
        .name = add_text(encoder, op->name),
        .grid = {op->grid[0], op->grid[1], op->grid[2]},
        .block = {op->block[0], op->block[1], op->block[2]},
        .registers = op->registers,
        .shared_bytes = op->shared_bytes,
        .bytes = op->bytes,
        .direction = op->direction,
        .source = op->source,
        .destination = op->destination,
    };
    uint32_t id = add_row_once(encoder, TABLE_WORKS, &encoder->batch.works, &work);
    struct op_row row = {op->start,  op->end - op->start, id,
                         op->device, op->stream,          op->correlation};
    cover(encoder, id != NO_ID && add_row(encoder, TABLE_OPS, &row), op->start, op->end);
}

void trace_add_call(struct trace_encoder *encoder, const struct trace_call *call)
{
    if (!check_times(encoder, call->start, call->end))
        return;
    struct call_row row = {call->start, call->end - call->start, add_text(encoder, call->name),
                           call->thread, call->correlation};
    cover(encoder, add_row(encoder, TABLE_CALLS, &row), call->start, call->end);
}

void trace_add_range(struct trace_encoder *encoder, const struct trace_range *range)
{
    int64_t end = range->is_open ? range->start : range->end;
    if (check_times(encoder, range->start, end))
        add_row(encoder, TABLE_RANGES,
                &(struct range_row){range->start, end - range->start,
                                    add_text(encoder, range->name), range->thread, range->is_open});
}

void trace_add_allocation(struct trace_encoder *encoder, const struct trace_allocation *allocation)
{
    if (check_times(encoder, allocation->time, allocation->time))
        add_row(encoder, TABLE_ALLOCATIONS,
                &(struct allocation_row){allocation->time, allocation->bytes, allocation->memory,
                                         allocation->is_release});
}

void trace_add_pause(struct trace_encoder *encoder, int64_t start, int64_t end,
                     enum trace_pause_kind kind)
{
    if (check_times(encoder, start, end))
        add_row(encoder, TABLE_PAUSES, &(struct pause_row){start, end - start, kind});
}

uint32_t trace_add_frame(struct trace_encoder *encoder, const struct trace_frame *frame,
                         uint32_t caller)
{
    struct frame_row row = {.line = frame->line, .caller = caller, .owner = frame->owner};
    row.file = add_text(encoder, frame->file);
    row.function = add_text(encoder, frame->function);
    row.module = add_text(encoder, frame->module);
    row.package = add_text(encoder, frame->package);
    uint32_t id = add_row_once(encoder, TABLE_FRAMES, &encoder->batch.frames, &row);
    return id == NO_ID ? 0 : id + 1;
}

void trace_add_call_stack(struct trace_encoder *encoder, uint32_t correlation, uint32_t frame)
{
    if (frame > 0)
        add_row(encoder, TABLE_SITES, &(struct site_row){correlation, frame - 1});
}

void trace_add_reading(struct trace_encoder *encoder, const struct trace_reading *reading,
                       uint32_t frame)
{
    if (reading->time > 0 && reading->duration >= 0)
        add_row(encoder, TABLE_READINGS,
                &(struct reading_row){reading->time, reading->duration, reading->count,
                                      reading->thread, frame, reading->state, reading->activity,
                                      reading->is_worker});
}

void trace_add_gap(struct trace_encoder *encoder, int64_t start, int64_t end, const char *reason)
{
    if (!check_times(encoder, start, end))
        return;
    struct gap_row row = {start, end - start, add_text(encoder, reason)};
    cover(encoder, add_row(encoder, TABLE_GAPS, &row), start, end);
}

void trace_add_losses(struct trace_encoder *encoder, uint64_t dropped, uint64_t untimed)
{
    encoder->process.dropped += (int64_t)dropped;
    encoder->process.untimed += (int64_t)untimed;
}

struct trace_losses trace_take_losses(struct trace_encoder *encoder)
{
    struct trace_losses losses = {(uint64_t)encoder->process.dropped,
                                  (uint64_t)encoder->process.untimed};
    encoder->process.dropped = encoder->process.untimed = 0;
    return losses;
}

void trace_add_sample(struct trace_encoder *encoder, int64_t time, const struct reading *reading)
{
    for (int gauge = 0; gauge < GAUGE_COUNT; gauge++)
        if (reading->values[gauge] != UNKNOWN)
            add_row(encoder, TABLE_SAMPLES,
                    &(struct sample_row){time, gauge, reading->values[gauge]});
}

void trace_add_code(struct trace_encoder *encoder, const char *name, const struct code_facts *code)
{
    add_row(encoder, TABLE_CODES,
            &(struct code_row){add_text(encoder, name), (int64_t)code->hash, code->bytes,
                               code->registers, code->register_cap, code->frame_bytes, code->spills,
                               code->sm, code->ptx_sm, code->toolkit, code->origin});
}

void trace_add_operand(struct trace_encoder *encoder, const struct trace_operand *operand)
{
    struct operand_row row = {.correlation = operand->correlation, .position = operand->position};
    row.operator_name = add_text(encoder, operand->operator_name);
    row.type = add_text(encoder, operand->type);
    row.sizes = add_text(encoder, operand->sizes);
    row.strides = add_text(encoder, operand->strides);
    add_row(encoder, TABLE_OPERANDS, &row);
}

void trace_add_count(struct trace_encoder *encoder, const struct trace_count *count)
{
    if (check_times(encoder, count->start, count->end))
        add_row(encoder, TABLE_COUNTS,
                &(struct count_row){count->start, count->end - count->start, count->device,
                                    count->counter, count->value, count->peak});
}

void trace_add_device(struct trace_encoder *encoder, const struct trace_device *device)
{
    add_row(encoder, TABLE_DEVICES,
            &(struct device_row){device->number, add_text(encoder, device->name),
                                 device->capability_major, device->capability_minor,
                                 device->multiprocessors, device->max_warps, device->max_blocks,
                                 device->max_registers, device->max_shared_bytes,
                                 device->memory_bytes});
}

void trace_add_fact(struct trace_encoder *encoder, const char *key, const char *value)
{
    struct fact_row row = {.key = add_text(encoder, key)};
    row.value = add_text(encoder, value);
    add_row(encoder, TABLE_FACTS, &row);
}

void trace_add_warning(struct trace_encoder *encoder, const char *text)
{
    add_row(encoder, TABLE_WARNINGS, &(struct warning_row){add_text(encoder, text)});
}

bool trace_encoder_is_full(const struct trace_encoder *encoder)
{
    return encoder->batch.bytes >= FULL_BYTES;
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

struct trace_clocks trace_clocks_now(void)
{
    /* Being preempted between the two readings would pass for a step of the wall clock. */
    enum { TRIES = 8, CLOSE_NS = 20000 };
    struct trace_clocks now;
    for (int try = 0; try < TRIES; try++) {
        int64_t before = read_clock(CLOCK_MONOTONIC);
        now.wall = read_clock(CLOCK_REALTIME);
        now.steady = read_clock(CLOCK_MONOTONIC);
        if (now.steady - before < CLOSE_NS)
            break;
    }
    return now;
}

/* Rows in order of time are the cheapest to predict, and spare the reader a sort. */
static void sort_by_start(struct trace_tables *tables, enum trace_table_id table)
{
    int64_t *cells = trace_rows(tables, table);
    size_t width = trace_table_width(table);
    size_t at = width;
    while (at < tables->cells[table].count && cells[at - width] <= cells[at])
        at += width;
    if (at < tables->cells[table].count)
        array_sort(cells, trace_row_count(tables, table), width * sizeof *cells,
                   array_compare_int64);
}

bool trace_encoder_seal(struct trace_encoder *encoder, struct trace_clocks now, bool is_last,
                        struct trace_bytes *chunk, struct error *err)
{
    struct batch *batch = &encoder->batch;
    batch->is_sealing = true;
    if (batch->refused.end != 0)
        trace_add_gap(encoder, batch->refused.start, batch->refused.end,
                      "the tracer had no room for them");
    sort_by_start(&encoder->tables, TABLE_OPS);
    sort_by_start(&encoder->tables, TABLE_CALLS);
    sort_by_start(&encoder->tables, TABLE_RANGES);
    sort_by_start(&encoder->tables, TABLE_READINGS);
    encoder->process.name = add_text(encoder, encoder->name);
    encoder->process.host = add_text(encoder, encoder->host);
    struct trace_header header = {
        .version = TRACE_VERSION,
        .kind = is_last ? TRACE_CHUNK_END : TRACE_CHUNK_EVENTS,
        .sequence = encoder->sequence++,
        .origin = encoder->origin,
        .span = batch->span,
        .clocks = now,
    };
    bool ok = (add_row(encoder, TABLE_PROCESS, &encoder->process) || FAIL_MEMORY(err)) &&
              trace_pack(&encoder->packer, header, &batch->strings, &encoder->tables, err);
    *chunk =
        (struct trace_bytes){encoder->packer.chunk.items, ok ? encoder->packer.chunk.count : 0};
    encoder->process.previous_start = batch->span.start;
    encoder->process.previous_end = batch->span.end;
    clear_batch(encoder);
    return ok;
}
