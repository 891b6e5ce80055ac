#include "common/trace/tables.h"

#define WIDTH(row) (sizeof(struct row) / sizeof(int64_t))
#define COLUMN(row, member) (1U << offsetof(struct row, member) / sizeof(int64_t))

static const struct {
    size_t width;
    unsigned deltas; /* the columns that the row above predicts */
} layouts[TABLE_COUNT] = {
    [TABLE_STRINGS] = {1, 0},
    [TABLE_PROCESS] = {WIDTH(process_row), 0},
    [TABLE_DEVICES] = {WIDTH(device_row), 0},
    [TABLE_FACTS] = {WIDTH(fact_row), COLUMN(fact_row, key) | COLUMN(fact_row, value)},
    [TABLE_WARNINGS] = {WIDTH(warning_row), 0},
    [TABLE_WORKS] = {WIDTH(work_row), COLUMN(work_row, name)},
    [TABLE_OPS] = {WIDTH(op_row), COLUMN(op_row, correlation)},
    [TABLE_CALLS] = {WIDTH(call_row), COLUMN(call_row, thread) | COLUMN(call_row, correlation)},
    [TABLE_RANGES] = {WIDTH(range_row), COLUMN(range_row, start) | COLUMN(range_row, thread)},
    [TABLE_FRAMES] = {WIDTH(frame_row), COLUMN(frame_row, caller)},
    [TABLE_SITES] = {WIDTH(site_row), COLUMN(site_row, correlation)},
    [TABLE_ALLOCATIONS] = {WIDTH(allocation_row), COLUMN(allocation_row, time)},
    [TABLE_PAUSES] = {WIDTH(pause_row), COLUMN(pause_row, start)},
    [TABLE_GAPS] = {WIDTH(gap_row), COLUMN(gap_row, start)},
    [TABLE_SAMPLES] = {WIDTH(sample_row), COLUMN(sample_row, time)},
    [TABLE_CODES] = {WIDTH(code_row), 0},
    [TABLE_OPERANDS] = {WIDTH(operand_row), COLUMN(operand_row, correlation)},
    [TABLE_COUNTS] = {WIDTH(count_row), COLUMN(count_row, start)},
    [TABLE_READINGS] = {WIDTH(reading_row),
                        COLUMN(reading_row, time) | COLUMN(reading_row, thread)},
};

enum { SLOT_COUNT = 1024 };

enum direction { SUBTRACT, ADD };

size_t trace_table_width(enum trace_table_id table)
{
    return layouts[table].width;
}

/* Gives the true value either way. Arithmetic here wraps, so that any input is defined. */
static uint64_t apply(int64_t *cell, uint64_t prediction, enum direction direction)
{
    uint64_t before = (uint64_t)*cell;
    *cell = (int64_t)(direction == ADD ? before + prediction : before - prediction);
    return direction == ADD ? before + prediction : before;
}

static void predict_deltas(struct trace_tables *tables, enum direction direction)
{
    for (int table = 0; table < TABLE_COUNT; table++) {
        size_t width = layouts[table].width;
        for (size_t column = 0; column < width; column++) {
            if (!(layouts[table].deltas >> column & 1))
                continue;
            uint64_t above = 0;
            for (size_t at = column; at < tables->cells[table].count; at += width)
                above = apply(&tables->cells[table].items[at], above, direction);
        }
    }
}

/* Work starts when its stream falls free, and takes as long as it did last time. */
static void predict_ops(struct op_row *ops, size_t count, enum direction direction)
{
    uint64_t ends[SLOT_COUNT] = {0};
    uint64_t durations[SLOT_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t *end = &ends[(uint64_t)ops[i].stream % SLOT_COUNT];
        uint64_t *duration = &durations[(uint64_t)ops[i].work % SLOT_COUNT];
        *duration = apply(&ops[i].duration, *duration, direction);
        *end = apply(&ops[i].start, *end, direction) + *duration;
    }
}

/* Host times have a floor and a long tail, so the estimate falls at once and rises slowly. */
static uint64_t follow(uint64_t estimate, uint64_t value)
{
    return estimate == 0 || value < estimate ? value : estimate + (value - estimate) / 4;
}

/* The untraced calls in between use up correlation IDs, so the strides tell code paths apart. */
static void predict_calls(struct call_row *calls, size_t count, enum direction direction)
{
    struct {
        uint64_t wait, duration;
    } estimates[SLOT_COUNT] = {{0}};
    uint64_t end = 0, correlation = 0, last_stride = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t stride = (uint64_t)calls[i].correlation - correlation;
        size_t slot = ((uint64_t)calls[i].name * 961 + stride * 31 + last_stride) % SLOT_COUNT;
        uint64_t start = apply(&calls[i].start, end + estimates[slot].wait, direction);
        uint64_t duration = apply(&calls[i].duration, estimates[slot].duration, direction);
        if (i > 0 && (int64_t)(start - end) >= 0)
            estimates[slot].wait = follow(estimates[slot].wait, start - end);
        estimates[slot].duration = follow(estimates[slot].duration, duration);
        end = start + duration;
        correlation += stride;
        last_stride = stride;
    }
}

static void predict_times(struct trace_tables *tables, enum direction direction)
{
    predict_ops(trace_rows(tables, TABLE_OPS), trace_row_count(tables, TABLE_OPS), direction);
    predict_calls(trace_rows(tables, TABLE_CALLS), trace_row_count(tables, TABLE_CALLS), direction);
}

void trace_tables_subtract_predictions(struct trace_tables *tables)
{
    predict_times(tables, SUBTRACT);
    predict_deltas(tables, SUBTRACT);
}

void trace_tables_add_predictions(struct trace_tables *tables)
{
    predict_deltas(tables, ADD);
    predict_times(tables, ADD);
}

void trace_tables_clear(struct trace_tables *tables)
{
    for (int table = 0; table < TABLE_COUNT; table++)
        tables->cells[table].count = 0;
}

void trace_tables_free(struct trace_tables *tables)
{
    for (int table = 0; table < TABLE_COUNT; table++)
        ARRAY_FREE(&tables->cells[table]);
}
