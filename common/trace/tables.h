/*
 * A chunk's payload is tables of 64-bit integers (docs/trace-format.md). Traces store the numbers
 * of tables and the order of columns: only append, and let 0 mean "not recorded" in a new column.
 */
#ifndef COMMON_TRACE_TABLES_H
#define COMMON_TRACE_TABLES_H

#include <stdint.h>

#include "common/array.h"

enum { TRACE_ROW_LIMIT = 1 << 18, TRACE_PLANE_LIMIT = 10 };

enum trace_table_id {
    TABLE_STRINGS, /* its one column is text, so it has no rows here */
    TABLE_PROCESS,
    TABLE_DEVICES,
    TABLE_FACTS,
    TABLE_WARNINGS,
    TABLE_WORKS,
    TABLE_OPS,
    TABLE_CALLS,
    TABLE_RANGES,
    TABLE_FRAMES,
    TABLE_SITES,
    TABLE_ALLOCATIONS,
    TABLE_PAUSES,
    TABLE_GAPS,
    TABLE_SAMPLES,
    TABLE_CODES,
    TABLE_OPERANDS,
    TABLE_COUNTS,
    TABLE_READINGS,
    TABLE_COUNT,
};

/* Each struct is one row, and each member a column. Text is a string's number from 1; 0 is "". */
struct process_row {
    int64_t pid, rank, start, name, host, clock, holds;
    int64_t dropped, untimed;             /* since the process began */
    int64_t previous_start, previous_end; /* the span of the chunk before, in case that is lost */
    int64_t window_start, window_end;     /* as for trace_set_window */
};

struct device_row {
    int64_t number, name, capability_major, capability_minor, multiprocessors;
    int64_t max_warps, max_blocks, max_registers, max_shared_bytes, memory_bytes;
};

struct fact_row {
    int64_t key, value;
};

struct warning_row {
    int64_t text;
};

struct work_row {
    int64_t kind, name, grid[3], block[3], registers, shared_bytes;
    int64_t bytes, direction, source, destination;
};

struct op_row {
    int64_t start, duration, work, device, stream, correlation;
};

struct call_row {
    int64_t start, duration, name, thread, correlation;
};

struct range_row {
    int64_t start, duration, name, thread, is_open;
};

struct frame_row {
    int64_t file, function, line;
    int64_t caller; /* an earlier row, counted from 1; 0 for the outermost */
    int64_t module, package, owner;
};

struct site_row {
    int64_t correlation, frame; /* the innermost */
};

struct allocation_row {
    int64_t time, bytes, memory, is_release;
};

struct pause_row {
    int64_t start, duration, kind;
};

struct gap_row {
    int64_t start, duration, reason;
};

struct sample_row {
    int64_t time, gauge, value;
};

struct code_row {
    int64_t name, hash, bytes, registers, register_cap, frame_bytes, spills;
    int64_t sm, ptx_sm, toolkit, origin;
};

struct operand_row {
    int64_t correlation, operator_name, position, type, sizes, strides;
};

struct count_row {
    int64_t start, duration, device, counter, value, peak;
};

struct reading_row {
    int64_t time, duration, count, thread;
    int64_t frame; /* the innermost, counted from 1; 0 where the stack is unknown */
    int64_t state, activity, is_worker;
};

/* All zeroes is empty. A table's cells are its rows, one after another. */
struct trace_tables {
    ARRAY(int64_t) cells[TABLE_COUNT];
};

/* How many columns the table has. */
size_t trace_table_width(enum trace_table_id table);

static inline size_t trace_row_count(const struct trace_tables *tables, enum trace_table_id table)
{
    return tables->cells[table].count / trace_table_width(table);
}

static inline void *trace_rows(const struct trace_tables *tables, enum trace_table_id table)
{
    return tables->cells[table].items;
}

/* Replaces values by how far they are from what earlier rows predict, and puts them back. */
void trace_tables_subtract_predictions(struct trace_tables *tables);
void trace_tables_add_predictions(struct trace_tables *tables);

void trace_tables_clear(struct trace_tables *tables);
void trace_tables_free(struct trace_tables *tables);

#endif
