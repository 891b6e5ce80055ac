/* Counters as Nsight Compute and nvprof print them: a line that names a kernel, then its metrics.
 */
#include <stdio.h>

#include "common/facts.h"
#include "parser/formats/text/counters/tools.h"
#include "parser/formats/text/scan.h"

bool counters_begin(struct reader *reader, bool is_nvprof, bool is_repeat, struct error *err)
{
    struct draft *draft = &reader->draft;
    unsigned part = is_nvprof ? PART_NVPROF : PART_NCU;
    if (!reader_close_table(reader, err) ||
        (is_repeat && draft->launches.list.count > 0 && !reader_next_run(reader, err)) ||
        !reader_begin(reader, is_nvprof ? "nvprof" : "Nsight Compute", part,
                      PARTS_OF_PROFILERS & ~part, err))
        return false;
    reader_lacks(reader, is_nvprof
                             ? "this nvprof listing holds metrics or events and no timings; "
                               "run nvprof again without --metrics, and give a folder with both"
                             : "this output of Nsight Compute holds no kernel's duration; add "
                               "gpu__time_duration.sum to --metrics, or put it in a folder "
                               "with a trace of the run");
    return run_set_fact(draft->run, err, FACT_TOOL, is_nvprof ? "nvprof" : "ncu");
}

bool counters_read(struct reader *reader, struct launch *launch, const char *name, const char *unit,
                   const char *value, struct error *err)
{
    if (*value && text_equals(name, COUNTERS_GPU_NAME))
        return run_fact(reader->draft.run, FACT_GPU) ||
               run_set_fact(reader->draft.run, err, FACT_GPU, "%.128s", value);
    return metric_read(launch->values, name, unit, value, err);
}

void counters_scan_count(const char **cursor, int64_t *count)
{
    enum { COUNT_LIMIT = 1000 * 1000 * 1000 };
    int64_t value, group;
    if (!scan_whole(cursor, &value))
        return;
    while (value < COUNT_LIMIT && **cursor && strchr(",.'", **cursor) &&
           count_digits(*cursor + 1) == 3 && ++*cursor && scan_whole(cursor, &group))
        value = value * 1000 + group;
    if (value > 0 && value < COUNT_LIMIT)
        *count = value;
}

static const char *skip_words(const char *text, size_t count)
{
    while (count-- > 0)
        text = skip_blanks(skip_word(text));
    return text;
}

/* The line after a kernel's name begins with one of these, so the words before are a logger's. */
static size_t count_prefix_words(const char *line)
{
    size_t count = 0;
    for (; line && *line; line = skip_words(line, 1), count++)
        if (text_starts_with(line, "Section:") || text_starts_with(line, "Metric Name") ||
            text_starts_with(line, "-----") || text_starts_with(line, "NVTX "))
            return count;
    return 0;
}

/*
 * "NAME (64, 1, 1)x(128, 1, 1), Context 1, Stream 7, Device 0, CC 8.6", or in a summary
 * "NAME (64, 1, 1)x(128, 1, 1), Device 0, CC 8.6, Invocations 5". Before 2022 they were
 * "NAME, 2020-Apr-07 17:01:05, Context 1, Stream 7" and "NAME, Block Size 128, Grid Size 64,
 * Device 0, 5 invocations". Returns where the name ends, or NULL.
 */
static const char *find_name_end(const char *line)
{
    const char *end = strstr(line, ", Context ");
    if (!end || !text_contains(end, ", Stream "))
        end = strstr(line, ", Device ");
    const char *count = end ? strcasestr(end, " invocation") : NULL;
    if (!end || !(text_contains(end, ", Stream ") ||
                  (count && (count[1] == 'i' || strpbrk(count, "0123456789")))))
        return NULL;
    const char *shape = memmem(line, (size_t)(end - line), ")x(", 3);
    const char *grid = shape ? memrchr(line, '(', (size_t)(shape - line)) : NULL;
    const char *sizes = memmem(line, (size_t)(end - line), ", Block Size ", 13);
    const char *date = memrchr(line, ',', (size_t)(end - line));
    if (grid)
        return grid - (grid > line && grid[-1] == ' ');
    return sizes ? sizes : date && count_digits(date + 2) == 4 && date[6] == '-' ? date : end;
}

static bool read_heading(struct reader *reader, const char *line, struct error *err)
{
    struct counter_table *table = &reader->counter_table;
    if (!find_name_end(line))
        return true;
    table->prefix_words = count_prefix_words(reader_peek(reader));
    line = skip_words(line, table->prefix_words);
    const char *end = find_name_end(line), *at;
    if (!end)
        return true;
    if (end == line || strcspn(line, ")>") < strcspn(line, "(<"))
        return FAIL(err, "the start of this kernel's name is missing; " NARROW_ADVICE);
    bool follows_csv = reader->draft.launches.list.count && table->delimiter;
    if (!counters_begin(reader, false, follows_csv, err))
        return false;
    struct launch *launch =
        launches_add(&reader->draft.launches, reader->draft.run, line, (size_t)(end - line), err);
    if (!launch)
        return false;
    table->delimiter = 0;
    table->in_launch = true;
    table->first_section[0] = '\0';
    table->is_nvprof = false;
    struct launch_shape *shape = &launch->work.shape;
    at = skip_blanks(end);
    launch_scan_sizes(&at, shape->grid);
    if (scan_text(&at, "x") || scan_text(&at, ", Block Size "))
        launch_scan_sizes(&at, shape->block);
    if (scan_text(&at, ", Grid Size "))
        launch_scan_sizes(&at, shape->grid);
    if ((at = find_after(end, "Invocations ")) ||
        (text_contains(end, " invocation") && (at = find_after(strrchr(end, ','), ","))))
        counters_scan_count(&at, &launch->count);
    return true;
}

/* "Duration  us  31.87", or in a summary "Duration  us  30.10  33.02  31.87" with the mean last. */
static bool read_metric(struct reader *reader, const char *line, struct error *err)
{
    struct launches *launches = &reader->draft.launches;
    struct launch *launch = &launches->list.items[launches->list.count - 1];
    bool is_nvprof = reader->counter_table.is_nvprof;
    char name[96], unit[24] = "";
    const char *at = line;
    if (scan_text(&at, COUNTERS_GPU_NAME))
        return counters_read(reader, launch, COUNTERS_GPU_NAME, "", skip_blanks(at), err);
    if (is_nvprof)
        counters_scan_count(&at, &launch->count);
    at = skip_blanks(at);
    size_t length = metric_name_length(at);
    if (length == 0)
        return true;
    snprintf(name, sizeof name, "%.*s", (int)length, at);
    at = skip_blanks(at + length);
    if (*at == '(') /* --print-metric-name label-name */
        at = skip_words(at, 1);
    if (!is_nvprof && *at && !is_digit(*at)) {
        snprintf(unit, sizeof unit, "%.*s", (int)(skip_word(at) - at), at);
        at = skip_words(at, 1);
    }
    /* The advice between the tables is prose, whose lines can begin with a metric's name. */
    if (!is_nvprof && (!is_digit(*at) || at[strspn(at, "0123456789.,'e+-" BLANKS)]))
        return true;
    while (*skip_words(at, 1))
        at = skip_words(at, 1);
    reader->line_is_known = true;
    return counters_read(reader, launch, name, unit, at, err);
}

/* "[1234] python3@127.0.0.1". Processes that were all announced before the first are one run. */
static bool read_process(struct reader *reader, const char *line, struct error *err)
{
    struct launches *launches = &reader->draft.launches;
    bool is_announcement = text_contains(line, "==PROF== Connected to process");
    const char *at = strrchr(line, '[');
    int64_t pid;
    if (!is_announcement) {
        const char *next = reader_peek(reader);
        if (!at || !scan_text(&at, "[") || !scan_whole(&at, &pid) || !scan_text(&at, "] ") ||
            !strchr(at, '@') || !next || !(find_name_end(next) || text_contains(next, "Device ")))
            return true;
    }
    bool is_repeat = is_announcement || launches->reported >= launches->announced;
    if (!counters_begin(reader, false, is_repeat, err))
        return false;
    reader->counter_table.in_launch = false;
    ++*(is_announcement ? &launches->announced : &launches->reported);
    return true;
}

static bool read_nvprof_heading(struct reader *reader, const char *line, struct error *err)
{
    struct counter_table *table = &reader->counter_table;
    if (text_contains(line, "Metric Name") && text_contains(line, "Metric Description")) {
        *table = (struct counter_table){.is_nvprof = true, .columns = table->columns};
        while (*line && !text_starts_with(line, "Invocations")) {
            line = skip_words(line, 1);
            table->prefix_words++;
        }
        return counters_begin(reader, true, true, err);
    }
    line = skip_words(line, table->prefix_words);
    if (!table->is_nvprof || table->delimiter || !scan_text(&line, "Kernel: "))
        return true;
    table->in_launch = reader->line_is_known = true;
    return launches_add(&reader->draft.launches, reader->draft.run, line, strlen(line), err);
}

/* Metrics whose kernel was not seen must not be taken for the previous kernel's. */
static bool read_section(struct reader *reader, const char *line, struct error *err)
{
    struct counter_table *table = &reader->counter_table;
    const char *title = find_after(line, "Section: "), *next = title ? reader_peek(reader) : NULL;
    if (!next || !(text_contains(next, "-----") || text_contains(next, "Metric Name")))
        return true;
    static const char nameless[] =
        "a section of Nsight Compute's output lacks the line that names its kernel; " NARROW_ADVICE;
    if (table->in_launch && text_equals(title, table->first_section))
        return FAIL(err, "%s", nameless);
    if (!table->in_launch &&
        (text_contains(title, "Speed Of Light") || text_contains(title, "profiler metrics"))) {
        reader_lacks(reader, nameless);
        return run_warn(reader->draft.run, err, "%s", nameless);
    }
    if (!*table->first_section)
        snprintf(table->first_section, sizeof table->first_section, "%s", title);
    return true;
}

static bool claim_line(struct reader *reader, const char *line, struct error *err)
{
    const struct counter_table *table = &reader->counter_table;
    if (text_contains(line, "==ERROR== ERR_NVGPUCTRPERM"))
        reader_lacks(reader,
                     "Nsight Compute was not permitted to read the counters; run it as root");
    if (text_contains(line, "==WARNING== No kernels were profiled"))
        reader_lacks(reader, "Nsight Compute profiled no kernel; check its -k and -s options");
    if (!read_section(reader, line, err) || !read_process(reader, line, err) ||
        !read_heading(reader, line, err) || !read_nvprof_heading(reader, line, err))
        return false;
    return reader->line_is_known || !table->in_launch || !reader->draft.launches.list.count ||
           read_metric(reader, skip_words(line, table->prefix_words), err);
}

static bool finish(struct draft *draft, struct error *err)
{
    struct run *run = draft->run;
    size_t rows = run->summary.work.count;
    if (!launches_finish(&draft->launches, run, err))
        return false;
    if (run->summary.work.count > rows) {
        run->holds |= HOLDS_KERNELS;
        run->summary.is_replayed = draft->has_timings = true;
    }
    return true;
}

const struct text_format counter_text_format = {.claim_line = claim_line, .finish = finish};
