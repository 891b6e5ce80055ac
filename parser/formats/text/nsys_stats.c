/* `nsys stats` in its column, table, CSV and TSV styles, and tables copied from the Nsight window.
 */
#include <stdio.h>

#include "common/facts.h"
#include "parser/formats/text/gpu_tables.h"
#include "parser/formats/text/scan.h"

static bool begin(struct reader *reader, unsigned part, struct error *err)
{
    /* Each style of NVTX range has a table of its own. */
    bool continues = part == PART_RANGES && reader->draft.gpu.latest_part == part;
    unsigned conflicts = (continues ? 0 : part) | (PARTS_OF_PROFILERS & ~PART_NSYS);
    if (!reader_begin(reader, "nsys stats", part | PART_NSYS, conflicts, err))
        return false;
    reader->draft.gpu.latest_part = part;
    return run_set_fact(reader->draft.run, err, FACT_TOOL, "nsys");
}

/* nsys says when a report is empty, which is not the same as its being left out. */
static bool read_skipped_report(struct reader *reader, const char *what, struct error *err)
{
    bool is_kernels = text_starts_with(what, "CUDA kernel data");
    if (!is_kernels && !text_starts_with(what, "GPU memory data"))
        return true;
    if (!begin(reader, 0, err))
        return false;
    reader->draft.run->holds |= is_kernels ? HOLDS_KERNELS : HOLDS_COPIES;
    reader->draft.has_timings |= is_kernels;
    return true;
}

/* "75.0%  7.500 ms", as the Nsight window and nvprof begin a row. */
static bool looks_like_row(const char *line)
{
    long double value;
    const struct unit *share, *time;
    if (!number_scan(&line, &value, &share) || !share || share->quantity != QUANTITY_PERCENT)
        return false;
    line = skip_blanks(line);
    return number_scan(&line, &value, &time) && time && time->quantity == QUANTITY_TIME &&
           is_digit(*skip_blanks(line));
}

/* A title, or a heading in any of the formats of `nsys stats`. */
static bool is_from_nsys(const char *line)
{
    return text_contains(line, "Time (ns)") || text_contains(line, "Duration (ns)") ||
           text_contains(line, "Avg (ns)") || text_contains(line, "_sum):");
}

static bool read_line(struct reader *reader, const char *line, struct error *err)
{
    if (!reader->table_format && looks_like_row(line)) {
        reader_lacks(reader, "this looks like a row of a profiler's table, but the header that "
                             "says what its columns hold is missing; copy that line too");
        return !reader->draft.has_timings ||
               run_warn(reader->draft.run, err, "rows that have no header above them are left out");
    }

    if (is_from_nsys(line))
        reader_may_lack(reader, "this looks like output of nsys, but holds no table that can be "
                                "read; if it was cut or wrapped, or is another report, use `nsys "
                                "stats --report cuda_gpu_kern_sum --format csv`");
    const char *skipped = find_after(line, "does not contain ");
    if (skipped && text_contains(line, "SKIPPED"))
        return reader_close_table(reader, err) && read_skipped_report(reader, skipped, err);
    bool is_title = (text_contains(line, " Statistics") && text_contains(line, "(")) ||
                    text_contains(line, " Statistics:") || text_contains(line, "** ");
    if (!is_title && !text_contains(line, "] with [") && !text_contains(line, "' stats report"))
        return true;
    if (is_title && !text_contains(line, " Statistics") && !text_contains(line, "):"))
        return true;
    if (!reader_close_table(reader, err))
        return false;
    snprintf(reader->title, sizeof reader->title, "%s", is_title ? line : "");
    return true;
}

static bool is_of_another_api(const struct reader *reader)
{
    static const char *const apis[] = {"MPI",    "OpenMP", "OpenACC", "OpenGL",
                                       "Vulkan", "DX1",    "UCX"};
    for (size_t i = 0; i < COUNT_OF(apis); i++)
        if (text_contains(reader->title, apis[i]))
            return true;
    return header_has_label(&reader->table.header, "Source");
}

static bool is_gpu_trace(const struct table *table)
{
    return table_has(table, ROLE_GRID_X) || table_has(table, ROLE_STREAM) ||
           (table_has(table, ROLE_DEVICE) && table_has(table, ROLE_CONTEXT));
}

/* Headings such as "Total Range Time" are made of known words, and belong to no table of ours. */
static bool has_one_name(const struct header *header)
{
    size_t names = 0;
    for (size_t i = 0; i < header->count; i++)
        names += header->columns[i].role == ROLE_NAME;
    return names == 1;
}

static bool takes_table(struct reader *reader)
{
    struct table *table = &reader->table;
    bool is_summary = table_has(table, ROLE_COUNT) && !table_has(table, ROLE_HOST_TOTAL) &&
                      !table_has(table, ROLE_THREAD) &&
                      (table_has(table, ROLE_TOTAL) || table_has(table, ROLE_BYTES));
    bool is_trace = table_has(table, ROLE_START) && table_has(table, ROLE_DURATION) &&
                    (is_gpu_trace(table) || table_has(table, ROLE_CORRELATION));
    if (!has_one_name(&table->header) || !(is_summary || is_trace) || is_of_another_api(reader))
        return false;
    /* Old versions give units in the title alone, and always these. */
    table->time_scale = 1;
    table->size_scale = is_trace || text_contains(reader->title, "(bytes)") ? 1 : 1024;
    return true;
}

/* Some tables have the same header, so the first row decides. 0 is one that says nothing of CUDA.
 */
static unsigned part_of(const struct table *table, const char *title)
{
    const char *name = table_text(table, ROLE_NAME);
    if (table_has(table, ROLE_START))
        return is_gpu_trace(table) ? PART_GPU_TRACE : name_is_cuda_call(name) ? PART_API_TRACE : 0;
    if (table_has(table, ROLE_TYPE))
        return PART_COMBINED;
    if (name_is_memory_work(name))
        return table_has(table, ROLE_TOTAL) ? PART_COPIES : PART_SIZES;
    if (!table_has(table, ROLE_TOTAL))
        return 0;
    if (header_has_label(&table->header, "Range"))
        return PART_RANGES;
    if (!header_has_label(&table->header, "Instances"))
        return name_is_cuda_call(name) || text_contains(title, "CUDA API") ? PART_APIS : 0;
    return table_has(table, ROLE_GRID) ? PART_GRIDS : PART_KERNELS;
}

static bool read_row(struct reader *reader, struct error *err)
{
    if (reader->table_rows == 0) {
        reader->table_kind = part_of(&reader->table, reader->title);
        if (reader->table_kind && !begin(reader, reader->table_kind, err))
            return false;
    }
    struct gpu_tables *gpu = &reader->draft.gpu;
    struct run *run = reader->draft.run;
    switch (reader->table_kind) {
    case PART_KERNELS:
    case PART_GRIDS:
        run->holds |= HOLDS_KERNELS;
        return summary_add_work(
            reader, reader->table_kind == PART_GRIDS ? &gpu->grids : &gpu->kernels, err);
    case PART_COPIES:
        run->holds |= HOLDS_COPIES;
        return summary_add_work(reader, &gpu->copies, err);
    case PART_SIZES:
        reader->draft.has_context |= reader->options->is_part;
        reader_lacks(reader, "this table has the sizes of copies but no times; add "
                             "`--report cuda_gpu_kern_sum,cuda_gpu_mem_time_sum` to `nsys stats`");
        return summary_add_size(reader, err);
    case PART_COMBINED:
        run->holds |= HOLDS_KERNELS | HOLDS_COPIES;
        reader->row_is_work = true;
        return text_contains(table_text(&reader->table, ROLE_TYPE), "API")
                   ? summary_add_api(reader, &gpu->combined_apis, err)
                   : summary_add_work(reader, &gpu->combined, err);
    case PART_APIS:
        return summary_add_api(reader, &run->summary.apis, err);
    case PART_RANGES:
        return summary_add_range(reader, err);
    case PART_GPU_TRACE:
        run->holds |= HOLDS_KERNELS | HOLDS_COPIES;
        return gpu_trace_add_op(reader, 0, err);
    case PART_API_TRACE:
        return gpu_trace_add_call(reader, 0, err);
    default:
        return true;
    }
}

const struct text_format nsys_stats_format = {
    .read_line = read_line, .takes_table = takes_table, .read_row = read_row};
