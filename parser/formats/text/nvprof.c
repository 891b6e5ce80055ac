/* nvprof's summaries and traces, as text and as CSV. */
#include "common/facts.h"
#include "parser/formats/text/gpu_tables.h"
#include "parser/formats/text/scan.h"

enum { PROCESS_LIMIT = 4096 };

enum section { SECTION_RESULT, SECTION_API, SECTION_NVTX, SECTION_OTHER };
enum block { BLOCK_GPU, BLOCK_API, BLOCK_RANGE, BLOCK_OTHER };
enum table_kind { TABLE_SUMMARY = 1, TABLE_CALLS = 2, TABLE_TRACE = 4, TABLE_MIGRATIONS = 8 };

static bool begin(struct reader *reader, bool is_repeat, struct error *err)
{
    unsigned conflicts = PARTS_OF_PROFILERS & ~(is_repeat ? 0 : PART_NVPROF);
    return reader_begin(reader, "nvprof", PART_NVPROF, conflicts, err) &&
           run_set_fact(reader->draft.run, err, FACT_TOOL, "nvprof");
}

/* Processes that were all announced before the first result ran together, and are one run. */
static bool begin_result(struct reader *reader, struct error *err)
{
    struct nvprof_state *state = &reader->draft.nvprof;
    bool is_sibling = state->reported < state->announced;
    if (!begin(reader, !is_sibling && (state->reported > 0 || state->tables), err))
        return false;
    state->tables = 0;
    state->section = SECTION_RESULT;
    return ++state->reported <= PROCESS_LIMIT || FAIL(err, "more than %d processes", PROCESS_LIMIT);
}

static bool read_device(struct reader *reader, const char *at, struct error *err)
{
    char name[128];
    size_t length = strcspn(at += strspn(at, "\""), "\"");
    length = length < sizeof name ? length : sizeof name - 1;
    memcpy(name, at, length);
    name[length] = '\0';
    reader->draft.nvprof.tables = 0; /* --print-summary-per-gpu has a table for each */
    uint32_t index;
    return device_add(&reader->draft, name, "", &index, err);
}

static void read_warning(struct run *run, const char *at)
{
    int64_t count;
    if (scan_whole(&at, &count) && text_contains(at, "records have invalid timestamps") &&
        run->untimed_records < TIME_SPAN_LIMIT)
        run->untimed_records += count;
}

/* What follows "==1234== ". */
static bool read_message(struct reader *reader, const char *message, struct error *err)
{
    struct nvprof_state *state = &reader->draft.nvprof;
    if (scan_text(&message, "Warning: "))
        read_warning(reader->draft.run, message);
    if (text_starts_with(message, "NVPROF is profiling")) {
        reader_lacks(reader, "nvprof started here but printed no table of timings; it writes that "
                             "to standard error, so save it with --log-file FILE");
        if (!reader_close_table(reader, err) ||
            !begin(reader, state->reported || state->tables, err))
            return false;
        state->announced++;
        return true;
    }
    bool is_heading = text_contains(message, " result:") || text_contains(message, "API calls:");
    if (is_heading && !reader_close_table(reader, err))
        return false;
    if (text_starts_with(message, "Profiling result:"))
        return begin_result(reader, err);
    if (text_starts_with(message, "Metric result:") || text_starts_with(message, "Event result:"))
        reader_lacks(reader, "this nvprof listing holds metrics or events and no timings; run "
                             "nvprof again without --metrics and --events");
    if (is_heading)
        state->section = text_starts_with(message, "API calls:") ? SECTION_API
                         : text_starts_with(message, "NVTX")     ? SECTION_NVTX
                                                                 : SECTION_OTHER;
    return !scan_text(&message, "Device \"") || read_device(reader, message, err);
}

static bool read_line(struct reader *reader, const char *line, struct error *err)
{
    const char *at = strstr(line, "==");
    int64_t pid;
    if (at && scan_text(&at, "==") && scan_whole(&at, &pid) && scan_text(&at, "=="))
        return read_message(reader, skip_blanks(at), err);
    /* Old versions and `nvprof -i` name no process. Programs print such rules too. */
    if ((at = find_after(line, "======== ")) &&
        (text_equals(at, "Profiling result:") || text_equals(at, "API calls:") ||
         text_equals(at, "Metric result:") || text_equals(at, "Event result:") ||
         text_equals(at, "NVTX result:") || text_equals(at, "Unified Memory profiling result:") ||
         text_starts_with(at, "Warning: ")))
        return read_message(reader, at, err);
    struct draft *draft = &reader->draft;
    if (text_contains(line, "No kernels were profiled") &&
        draft->nvprof.section == SECTION_RESULT) {
        draft->run->holds |= HOLDS_KERNELS | HOLDS_COPIES;
        draft->has_timings = true;
        return begin(reader, false, err);
    }
    if ((draft->parts & PART_NVPROF) && (at = find_after(line, "Device \"")))
        return read_device(reader, at, err);
    /* People often paste the rows without their header. */
    struct header header;
    if (!reader->table_format && !draft->cut_header_line &&
        text_starts_with(line, "GPU activities:") &&
        header_parse("Type Time(%) Time Calls Avg Min Max Name", &header))
        return reader_open_table(reader, &header, err);
    return true;
}

static unsigned kind_of(const struct reader *reader)
{
    const struct table *table = &reader->table;
    const struct header *header = &table->header;
    if (!table_has(table, ROLE_NAME))
        return 0;
    if (header_has_label(header, "Total Size") && table_has(table, ROLE_TOTAL))
        return TABLE_MIGRATIONS;
    /* The first versions of nsys have the same columns, with a unit in each heading. */
    bool has_calls = header_has_label(header, "Calls") || table_has(table, ROLE_NESTED_COUNT);
    if (has_calls && header_has_label(header, "Time") && table_has(table, ROLE_TOTAL) &&
        !header_column(header, ROLE_TOTAL)->unit)
        return reader->draft.nvprof.section == SECTION_API ? TABLE_CALLS : TABLE_SUMMARY;
    bool is_trace = header_has_label(header, "Grid Size") || header_has_label(header, "Grid X") ||
                    header_has_label(header, "Correlation ID") || header->count == 3;
    return is_trace && table_has(table, ROLE_START) && table_has(table, ROLE_DURATION) ? TABLE_TRACE
                                                                                       : 0;
}

static bool takes_table(struct reader *reader)
{
    reader->table_kind = kind_of(reader);
    reader->table.sizes_are_binary = reader->table_kind != 0;
    return reader->table_kind != 0;
}

static bool begin_table(struct reader *reader, struct error *err)
{
    struct nvprof_state *state = &reader->draft.nvprof;
    const struct table *table = &reader->table;
    /* An old version's table of calls, pasted without its heading. */
    const char *name = table_text(table, ROLE_NAME);
    if (reader->table_kind == TABLE_SUMMARY && !table_has(table, ROLE_TYPE) && !strchr(name, '(') &&
        (state->tables ? name_is_cuda_call(name) : api_kind_of(name) != API_OTHER))
        reader->table_kind = TABLE_CALLS;
    bool is_nested = state->section == SECTION_NVTX || state->section == SECTION_OTHER;
    if (text_starts_with(table_text(table, ROLE_TYPE), "Range")) {
        state->section = SECTION_NVTX;
        is_nested = true;
    }
    if (!begin(reader, !is_nested && (state->tables & reader->table_kind), err))
        return false;
    state->tables |= reader->table_kind;
    state->block = reader->table_kind == TABLE_CALLS ? BLOCK_API
                   : is_nested                       ? BLOCK_OTHER
                                                     : BLOCK_GPU;
    return true;
}

/* Under NVTX, each range repeats the kernels and calls that ran inside it. */
static bool read_summary_row(struct reader *reader, struct error *err)
{
    struct draft *draft = &reader->draft;
    struct nvprof_state *state = &draft->nvprof;
    const char *type = table_text(&reader->table, ROLE_TYPE);
    if (*type)
        state->block = text_starts_with(type, "Range")  ? BLOCK_RANGE
                       : state->section == SECTION_NVTX ? BLOCK_OTHER
                       : text_starts_with(type, "GPU")  ? BLOCK_GPU
                       : text_starts_with(type, "API")  ? BLOCK_API
                                                        : BLOCK_OTHER;
    if (state->block == BLOCK_API)
        return summary_add_api(reader, &draft->run->summary.apis, err);
    if (state->block == BLOCK_RANGE)
        return summary_add_range(reader, err);
    if (state->block != BLOCK_GPU)
        return true;
    draft->run->holds |= HOLDS_KERNELS | HOLDS_COPIES;
    return summary_add_work(reader, &draft->gpu.combined, err);
}

/* The other rows count faults and mappings, which move no data. */
static bool read_migration_row(struct reader *reader, struct error *err)
{
    struct draft *draft = &reader->draft;
    const char *name = table_text(&reader->table, ROLE_NAME);
    struct work work = {.bytes = UNKNOWN, .kind = WORK_MIGRATION};
    work.direction = text_equals(name, "Host To Device")        ? COPY_HOST_TO_DEVICE
                     : text_equals(name, "Device To Host")      ? COPY_DEVICE_TO_HOST
                     : text_equals(name, "Transfers to Device") ? COPY_PEER_TO_PEER
                                                                : COPY_UNKNOWN;
    struct summary_row row;
    if (work.direction == COPY_UNKNOWN)
        return true;
    if (!summary_read_row(&reader->table, &row, err))
        return false;
    if (row.timing.count == UNKNOWN || row.timing.total == UNKNOWN)
        return FAIL(err, "the row has no count or no total time");
    draft->has_timings = true;
    return run_intern_work(draft->run, &work, &row.subject, err) &&
           ARRAY_PUSH(&draft->gpu.combined, err, row);
}

/* With --print-api-trace, calls lie among the kernels, and have no device. */
static bool read_trace_row(struct reader *reader, struct error *err)
{
    const struct table *table = &reader->table;
    struct draft *draft = &reader->draft;
    const char *name = table_text(table, ROLE_NAME);
    uint32_t process = draft->nvprof.reported ? (uint32_t)draft->nvprof.reported - 1 : 0;
    if (table_has(table, ROLE_DEVICE))
        draft->run->holds |= HOLDS_KERNELS | HOLDS_COPIES;
    if (*table_text(table, ROLE_DEVICE) || name_is_memory_work(name) ||
        *table_text(table, ROLE_GRID) || *table_text(table, ROLE_GRID_X))
        return gpu_trace_add_op(reader, process, err);
    /* What is left marks where NVTX ranges start and end. */
    return !name_is_cuda_call(name) || gpu_trace_add_call(reader, process, err);
}

static bool read_row(struct reader *reader, struct error *err)
{
    if (reader->table_rows == 0 && !begin_table(reader, err))
        return false;
    if (reader->table_kind == TABLE_TRACE)
        return read_trace_row(reader, err);
    return reader->table_kind == TABLE_MIGRATIONS ? read_migration_row(reader, err)
                                                  : read_summary_row(reader, err);
}

static bool finish(struct draft *draft, struct error *err)
{
    return draft->nvprof.reported < 2 ||
           run_warn(draft->run, err, "%zu processes were profiled together, and are one run here",
                    draft->nvprof.reported);
}

const struct text_format nvprof_format = {
    .read_line = read_line, .takes_table = takes_table, .read_row = read_row, .finish = finish};
