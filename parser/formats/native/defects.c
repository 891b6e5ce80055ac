/* A chunk is judged whole before any of it is used, so that a bad one leaves nothing behind. */
#include "common/gauge.h"
#include "parser/formats/native/unpacker.h"
#include "parser/model/timeline.h"

enum rule {
    IS_STRING,
    IS_WORK,
    IS_FRAME,
    IS_FRAME_OR_NONE,
    IS_CALLER,
    IS_TIME,
    IS_TIME_OR_UNKNOWN,
    IS_SPAN, /* a start, with its duration in the next column */
    IS_SIZE_OR_UNKNOWN,
    IS_CLOCK,
};

#define AT(row, member) (offsetof(struct row, member) / sizeof(int64_t))

static const struct check {
    enum trace_table_id table;
    unsigned column;
    enum rule rule;
} checks[] = {
    {TABLE_PROCESS, AT(process_row, start), IS_TIME_OR_UNKNOWN},
    {TABLE_PROCESS, AT(process_row, name), IS_STRING},
    {TABLE_PROCESS, AT(process_row, host), IS_STRING},
    {TABLE_PROCESS, AT(process_row, clock), IS_CLOCK},
    {TABLE_PROCESS, AT(process_row, dropped), IS_SIZE_OR_UNKNOWN},
    {TABLE_PROCESS, AT(process_row, untimed), IS_SIZE_OR_UNKNOWN},
    {TABLE_PROCESS, AT(process_row, previous_start), IS_TIME},
    {TABLE_PROCESS, AT(process_row, previous_end), IS_TIME},
    {TABLE_PROCESS, AT(process_row, window_start), IS_TIME},
    {TABLE_PROCESS, AT(process_row, window_end), IS_TIME},
    {TABLE_DEVICES, AT(device_row, name), IS_STRING},
    {TABLE_FACTS, AT(fact_row, key), IS_STRING},
    {TABLE_FACTS, AT(fact_row, value), IS_STRING},
    {TABLE_WARNINGS, AT(warning_row, text), IS_STRING},
    {TABLE_WORKS, AT(work_row, name), IS_STRING},
    {TABLE_WORKS, AT(work_row, bytes), IS_SIZE_OR_UNKNOWN},
    {TABLE_OPS, AT(op_row, start), IS_SPAN},
    {TABLE_OPS, AT(op_row, work), IS_WORK},
    {TABLE_CALLS, AT(call_row, start), IS_SPAN},
    {TABLE_CALLS, AT(call_row, name), IS_STRING},
    {TABLE_RANGES, AT(range_row, start), IS_SPAN},
    {TABLE_RANGES, AT(range_row, name), IS_STRING},
    {TABLE_FRAMES, AT(frame_row, file), IS_STRING},
    {TABLE_FRAMES, AT(frame_row, function), IS_STRING},
    {TABLE_FRAMES, AT(frame_row, caller), IS_CALLER},
    {TABLE_FRAMES, AT(frame_row, module), IS_STRING},
    {TABLE_FRAMES, AT(frame_row, package), IS_STRING},
    {TABLE_SITES, AT(site_row, frame), IS_FRAME},
    {TABLE_ALLOCATIONS, AT(allocation_row, time), IS_TIME},
    {TABLE_ALLOCATIONS, AT(allocation_row, bytes), IS_SIZE_OR_UNKNOWN},
    {TABLE_PAUSES, AT(pause_row, start), IS_SPAN},
    {TABLE_GAPS, AT(gap_row, start), IS_SPAN},
    {TABLE_GAPS, AT(gap_row, reason), IS_STRING},
    {TABLE_SAMPLES, AT(sample_row, time), IS_TIME},
    {TABLE_CODES, AT(code_row, name), IS_STRING},
    {TABLE_CODES, AT(code_row, spills), IS_SIZE_OR_UNKNOWN},
    {TABLE_OPERANDS, AT(operand_row, operator_name), IS_STRING},
    {TABLE_OPERANDS, AT(operand_row, type), IS_STRING},
    {TABLE_OPERANDS, AT(operand_row, sizes), IS_STRING},
    {TABLE_OPERANDS, AT(operand_row, strides), IS_STRING},
    {TABLE_COUNTS, AT(count_row, start), IS_SPAN},
    {TABLE_READINGS, AT(reading_row, time), IS_SPAN},
    {TABLE_READINGS, AT(reading_row, frame), IS_FRAME_OR_NONE},
};

static bool is_below(int64_t value, uint64_t limit)
{
    return (uint64_t)value < limit;
}

static uint64_t limit_of(const struct unpacker *unpacker, enum rule rule)
{
    switch (rule) {
    case IS_STRING:
        return unpacker->strings.count;
    case IS_WORK:
        return trace_row_count(&unpacker->tables, TABLE_WORKS);
    case IS_FRAME:
        return trace_row_count(&unpacker->tables, TABLE_FRAMES);
    case IS_FRAME_OR_NONE:
        return trace_row_count(&unpacker->tables, TABLE_FRAMES) + 1;
    case IS_SIZE_OR_UNKNOWN:
        return UINT64_C(1) << 48;
    case IS_CLOCK:
        return TRACE_CLOCK_WALL + 1;
    default:
        return TIME_LIMIT;
    }
}

static bool passes(const struct unpacker *unpacker, struct check check)
{
    const int64_t *cells = trace_rows(&unpacker->tables, check.table);
    size_t rows = trace_row_count(&unpacker->tables, check.table);
    size_t width = trace_table_width(check.table);
    uint64_t limit = limit_of(unpacker, check.rule);
    bool may_be_unknown = check.rule == IS_TIME_OR_UNKNOWN || check.rule == IS_SIZE_OR_UNKNOWN;
    for (size_t row = 0; row < rows; row++) {
        const int64_t *cell = &cells[row * width + check.column];
        if (!is_below(*cell, check.rule == IS_CALLER ? row + 1 : limit) &&
            !(may_be_unknown && *cell == UNKNOWN))
            return false;
        if (check.rule == IS_SPAN && !is_below(cell[1], limit - (uint64_t)cell[0]))
            return false;
    }
    return true;
}

bool unpacker_header_is_sound(const struct trace_header *header)
{
    return is_below(header->clocks.wall, TIME_LIMIT) &&
           is_below(header->clocks.steady, TIME_LIMIT) &&
           is_below(header->span.start, TIME_LIMIT) && is_below(header->span.end, TIME_LIMIT);
}

const char *unpacker_find_defect(const struct unpacker *unpacker, const struct trace_header *header)
{
    static const char impossible[] = "it holds an impossible time or size";
    if (!unpacker_header_is_sound(header))
        return impossible;
    if (trace_row_count(&unpacker->tables, TABLE_PROCESS) != 1)
        return "it does not describe one process";
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (!passes(unpacker, checks[i]))
            return checks[i].rule < IS_TIME ? "it refers to a row that it lacks" : impossible;
    return NULL;
}
