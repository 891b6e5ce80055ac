/* Names, devices and summary rows. */
#include <stdio.h>

#include "parser/formats/text/gpu_tables.h"
#include "parser/formats/text/scan.h"

enum { SIZE_ROW_LIMIT = 256, DEVICE_LIMIT = 1024 };

bool name_is_cuda_call(const char *name)
{
    scan_text(&name, "__");
    return (scan_text(&name, "cuda") || scan_text(&name, "cu")) && *name >= 'A' && *name <= 'Z';
}

bool name_is_memory_work(const char *name)
{
    return text_starts_with(name, "[CUDA mem") || text_starts_with(name, "[CUDA Unified") ||
           text_starts_with(name, "[Unified Memory") || text_starts_with(name, "[memcpy ") ||
           text_starts_with(name, "[memset") || text_starts_with(name, "Memcpy ") ||
           text_equals(name, "Memset") || text_starts_with(name, "Memset (");
}

/* "HtoD", "H2D" or "Host-to-Device". An array is device memory. */
static enum copy_direction direction_of(const char *name)
{
    const char *from, *to;
    if ((to = strstr(name, "-to-"))) {
        for (from = to; from > name && from[-1] != ' ';)
            from--;
        to += strlen("-to-");
    } else if ((to = strstr(name + 1, "to")) || (to = strchr(name + 1, '2'))) {
        from = to - 1;
        to += *to == '2' ? 1 : 2;
    } else {
        return COPY_UNKNOWN;
    }
    if (*from == 'P' || *to == 'P')
        return COPY_PEER_TO_PEER;
    if (*from == 'H')
        return *to == 'H' ? COPY_HOST_TO_HOST : COPY_HOST_TO_DEVICE;
    return *to == 'H' ? COPY_DEVICE_TO_HOST : COPY_DEVICE_TO_DEVICE;
}

bool work_from_name(struct run *run, const char *name, size_t length, struct work *work,
                    struct error *err)
{
    *work = (struct work){.bytes = UNKNOWN, .kind = WORK_KERNEL};
    if (!name_is_memory_work(name))
        return run_intern_string(run, name, length, &work->name, err);
    work->kind = text_contains(name, "Unified") ? WORK_MIGRATION
                 : strcasestr(name, "memset")   ? WORK_MEMSET
                                                : WORK_COPY;
    work->direction = direction_of(name);
    return true;
}

static bool narrow(int64_t value, uint32_t *result, struct error *err)
{
    *result = value == UNKNOWN ? 0 : (uint32_t)value;
    return value <= UINT32_MAX || FAIL(err, "the launch shape has a number that is too large");
}

/* From one cell, or from the three columns that follow `role` in the enumeration. */
static bool read_triple(const struct table *table, enum role role, uint32_t *triple,
                        struct error *err)
{
    const char *cell = table_text(table, role);
    for (int axis = 0; axis < 3; axis++) {
        int64_t value;
        const char *at = cell + strspn(cell, "(<, \t");
        if (*table_text(table, role)) {
            if (!scan_whole(&at, &value))
                return FAIL(err, "\"%.40s\" is not a grid or block", table_text(table, role));
            cell = at;
        } else if (!table_whole(table, role + 1 + axis, QUANTITY_NONE, &value, err)) {
            return false;
        }
        if (!narrow(value, &triple[axis], err))
            return false;
    }
    return true;
}

bool work_read_shape(const struct table *table, struct launch_shape *shape, struct error *err)
{
    int64_t registers, fixed, dynamic;
    return read_triple(table, ROLE_GRID, shape->grid, err) &&
           read_triple(table, ROLE_BLOCK, shape->block, err) &&
           table_whole(table, ROLE_REGISTERS, QUANTITY_NONE, &registers, err) &&
           table_whole(table, ROLE_STATIC_SHARED, QUANTITY_SIZE, &fixed, err) &&
           table_whole(table, ROLE_DYNAMIC_SHARED, QUANTITY_SIZE, &dynamic, err) &&
           narrow(registers, &shape->registers, err) &&
           narrow((fixed > 0 ? fixed : 0) + (dynamic > 0 ? dynamic : 0), &shape->shared_bytes, err);
}

bool name_has_ellipsis(const char *name)
{
    static const char *const marks[] = {"…", "...", "?", "\ufffd"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_ends_with(name, marks[i]))
            return true;
    return false;
}

bool name_is_cut(const char *name)
{
    if (name_has_ellipsis(name))
        return true;
    ptrdiff_t depth = 0;
    for (const char *at = name; *at; at++)
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
    return depth > 0 && !text_contains(name, "operator<") && !text_contains(name, "operator <");
}

/* With dynamic parallelism, nvprof counts launches by the host and by kernels apart. */
static bool read_count(const struct table *table, int64_t *count, struct error *err)
{
    int64_t nested;
    if (!table_whole(table, ROLE_COUNT, QUANTITY_NONE, count, err) ||
        !table_whole(table, ROLE_NESTED_COUNT, QUANTITY_NONE, &nested, err))
        return false;
    if (nested != UNKNOWN)
        *count = nested + (*count == UNKNOWN ? 0 : *count);
    return true;
}

bool summary_read_row(const struct table *table, struct summary_row *row, struct error *err)
{
    *row = (struct summary_row){
        .name_is_cut = name_is_cut(table_text(table, ROLE_NAME)),
        .timing = timing_unknown(),
    };
    struct timing *timing = &row->timing;
    return read_count(table, &timing->count, err) &&
           table_whole(table, ROLE_TOTAL, QUANTITY_TIME, &timing->total, err) &&
           table_whole(table, ROLE_MEAN, QUANTITY_TIME, &timing->mean, err) &&
           table_whole(table, ROLE_MEDIAN, QUANTITY_TIME, &timing->median, err) &&
           table_whole(table, ROLE_MIN, QUANTITY_TIME, &timing->min, err) &&
           table_whole(table, ROLE_MAX, QUANTITY_TIME, &timing->max, err) &&
           table_whole(table, ROLE_STDDEV, QUANTITY_TIME, &timing->stddev, err) &&
           table_whole(table, ROLE_BYTES, QUANTITY_SIZE, &row->bytes, err);
}

/* Cells that slipped into the wrong column, or were misread, break total = mean x count. */
static bool read_timed_row(struct reader *reader, struct summary_row *row, struct error *err)
{
    struct number mean, total;
    if (!summary_read_row(&reader->table, row, err) ||
        !table_number(&reader->table, ROLE_MEAN, QUANTITY_TIME, &mean, err) ||
        !table_number(&reader->table, ROLE_TOTAL, QUANTITY_TIME, &total, err))
        return false;
    if (row->timing.count == UNKNOWN || row->timing.total == UNKNOWN)
        return FAIL(err, "the row has no count or no total time");
    reader->draft.has_timings = true;
    long double count = row->timing.count;
    bool agrees = (mean.value - mean.step) * count <= 1.5 * (total.value + total.step) &&
                  1.5 * (mean.value + mean.step) * count >= total.value - total.step;
    return mean.value < 0 || agrees ||
           WARN_OF_LINE(reader->draft.run, err,
                        "in the table at line %zu, a row's total time is not its average times its "
                        "count; the total is used",
                        reader->table_line);
}

static bool read_work(struct reader *reader, uint32_t *id, struct error *err)
{
    const char *name = table_text(&reader->table, ROLE_NAME);
    struct work work;
    return work_from_name(reader->draft.run, name, strlen(name), &work, err) &&
           work_read_shape(&reader->table, &work.shape, err) &&
           run_intern_work(reader->draft.run, &work, id, err);
}

bool summary_add_work(struct reader *reader, summary_rows *rows, struct error *err)
{
    struct summary_row row;
    reader->row_is_work = true;
    return read_timed_row(reader, &row, err) && read_work(reader, &row.subject, err) &&
           ARRAY_PUSH(rows, err, row);
}

bool summary_add_size(struct reader *reader, struct error *err)
{
    summary_rows *sizes = &reader->draft.run->summary.sizes;
    struct summary_row row = {.timing = timing_unknown()};
    if (sizes->count == SIZE_ROW_LIMIT)
        return FAIL(err, "more than %d kinds of memory operation", SIZE_ROW_LIMIT);
    return table_whole(&reader->table, ROLE_COUNT, QUANTITY_NONE, &row.timing.count, err) &&
           table_whole(&reader->table, ROLE_BYTES, QUANTITY_SIZE, &row.bytes, err) &&
           read_work(reader, &row.subject, err) && ARRAY_PUSH(sizes, err, row);
}

bool summary_add_api(struct reader *reader, summary_rows *rows, struct error *err)
{
    const char *name = table_text(&reader->table, ROLE_NAME);
    struct summary_row row;
    return read_timed_row(reader, &row, err) &&
           run_intern_api(reader->draft.run, name, strlen(name), &row.subject, err) &&
           ARRAY_PUSH(rows, err, row);
}

bool summary_add_range(struct reader *reader, struct error *err)
{
    struct run *run = reader->draft.run;
    const char *name = table_text(&reader->table, ROLE_NAME);
    struct summary_row row;
    scan_text(&name, ":"); /* newer nsys writes DOMAIN:NAME even for the default domain */
    struct gpu_tables *gpu = &reader->draft.gpu;
    if (reader->table_rows == 0)
        gpu->earlier_ranges = interner_count(&gpu->range_names);
    uint32_t index;
    if (!read_timed_row(reader, &row, err) ||
        !run_intern_string(run, name, strlen(name), &row.subject, err) ||
        !interner_add(&gpu->range_names, &row.subject, sizeof row.subject, &index, err))
        return false;
    bool is_repeat = index < gpu->earlier_ranges && (reader->draft.parts & PART_NSYS);
    return is_repeat || ARRAY_PUSH(&run->summary.ranges, err, row);
}

bool device_add(struct draft *draft, const char *text, const char *context, uint32_t *index,
                struct error *err)
{
    struct run *run = draft->run;
    size_t length = strnlen(text, 128);
    const char *bracket = memrchr(text, '(', length);
    const char *digits = bracket ? bracket + 1 : text;
    int64_t number = (int64_t)run->devices.count;
    /* The Nsight window's "GPU 0", or the first nvprof's "0". */
    bool is_bare = !bracket && (scan_text(&digits, "GPU ") || count_digits(text) == length);
    bool is_numbered = (bracket || is_bare) && scan_whole(&digits, &number);
    char key[160];
    int size = snprintf(key, sizeof key, "%.128s %.16s", text, is_numbered ? "" : context);
    if (!interner_add(&draft->gpu.devices, key, (size_t)size, index, err))
        return false;
    if (*index < run->devices.count)
        return true;
    if (*index >= DEVICE_LIMIT)
        return FAIL(err, "more than %d devices", DEVICE_LIMIT);
    if (is_numbered)
        length = is_bare ? 0 : (size_t)(bracket - text) - (bracket > text && bracket[-1] == ' ');
    struct device device = {.number = (uint32_t)number};
    return run_intern_string(run, text, length, &device.name, err) &&
           ARRAY_PUSH(&run->devices, err, device);
}
