/* The table that the PyTorch profiler's table() prints, in its layouts from 1.1 on. */
#include "common/facts.h"
#include "parser/formats/text/gpu_tables.h"
#include "parser/formats/text/scan.h"

static const char no_gpu_times[] = "this torch.profiler table has no GPU times; profile with "
                                   "ProfilerActivity.CUDA, and " TORCH_EXPORT_ADVICE;

/* The last words of a row in the layout from 1.7 on: a percentage, a time, or a count. */
static bool ends_like_row(const char *line)
{
    static const char endings[] = "%s%sss%ss0";
    const char *at = line + strlen(line);
    for (size_t i = strlen(endings); i-- > 0;) {
        const char *end = at;
        while (at > line && !is_blank(at[-1]))
            at--;
        if (at == line || !is_digit(*at) || (is_digit(end[-1]) ? '0' : end[-1]) != endings[i])
            return false;
        while (at > line && is_blank(at[-1]))
            at--;
    }
    return true;
}

/* People often paste the rows without their header. */
static bool read_headless_row(struct reader *reader, const char *line, struct error *err)
{
    struct header header;
    if (ends_like_row(line) &&
        header_parse("Name  Self CPU %  Self CPU  CPU total %  CPU total  CPU time avg  Self CUDA  "
                     "Self CUDA %  CUDA total  CUDA time avg  # of Calls",
                     &header))
        return reader_open_table(reader, &header, err);
    if (text_starts_with(line, "aten::") && strchr(line, '%'))
        reader_may_lack(reader,
                        "this looks like a row of PyTorch's table, but the header that says "
                        "what its columns hold is missing, cut or wrapped");
    return true;
}

static bool read_line(struct reader *reader, const char *line, struct error *err)
{
    if (!reader->table_format && strchr(line, '%'))
        return read_headless_row(reader, line, err);
    if (text_contains(line, "Self CPU time total:"))
        reader_may_lack(reader, no_gpu_times);
    const char *at = find_after(line, "CUDA time total:");
    long double value;
    const struct unit *unit;
    if (!at || !number_scan(&at, &value, &unit) || !unit || unit->quantity != QUANTITY_TIME)
        return true;
    struct torch_table *torch = &reader->draft.torch;
    int64_t footer;
    if (!number_round(value * unit->scale, &footer, err))
        return false;
    if (torch->rows.count > 0 && torch->footer == 0)
        torch->footer = (double)footer;
    return reader_close_table(reader, err);
}

static bool takes_table(struct reader *reader)
{
    const struct table *table = &reader->table;
    if (!table_has(table, ROLE_NAME))
        return false;
    if (!table_has(table, ROLE_COUNT)) {
        if (table_has(table, ROLE_HOST_SELF) || table_has(table, ROLE_GPU_TOTAL))
            reader_lacks(reader, "this PyTorch table lacks its last columns, with the count of "
                                 "calls; if a terminal cut or wrapped it, print it to a file");
        return false;
    }
    if (header_has_label(&table->header, "Self CUDA") ||
        (table_has(table, ROLE_GPU_TOTAL) && table_has(table, ROLE_HOST_SELF)))
        return true;
    if (table_has(table, ROLE_GPU_TOTAL))
        reader_lacks(reader, "this PyTorch table has no \"Self\" columns, as before 1.1, so it "
                             "does not show which operators' times hold others'");
    else if (table_has(table, ROLE_HOST_TOTAL))
        reader_lacks(reader, no_gpu_times);
    return false;
}

/* An empty cell is one that PyTorch printed as NaN or below zero. */
static bool read_time(const struct table *table, enum role role, int64_t *time, struct error *err)
{
    bool ok = table_whole(table, role, QUANTITY_TIME, time, err);
    *time = *time == UNKNOWN ? 0 : *time;
    return ok;
}

static bool read_row(struct reader *reader, struct error *err)
{
    const struct table *table = &reader->table;
    struct torch_table *torch = &reader->draft.torch;
    if (reader->table_rows == 0 &&
        !reader_begin(reader, "torch.profiler table", PART_TORCH, PARTS_OF_PROFILERS, err))
        return false;
    torch->is_old = !table_has(table, ROLE_TOTAL);
    const char *name = table_text(table, ROLE_NAME);
    struct torch_row row = {.name_is_cut = name_is_cut(name)};
    struct number share;
    if (!run_intern_string(reader->draft.run, name, strlen(name), &row.name, err) ||
        !table_whole(table, ROLE_COUNT, QUANTITY_NONE, &row.count, err) ||
        !table_number(table, ROLE_SHARE, QUANTITY_PERCENT, &share, err) ||
        !read_time(table, ROLE_HOST_TOTAL, &row.host_total, err) ||
        !read_time(table, ROLE_HOST_SELF, &row.host_self, err) ||
        !read_time(table, torch->is_old ? ROLE_GPU_TOTAL : ROLE_TOTAL, &row.gpu, err))
        return false;
    if (row.count == UNKNOWN)
        return FAIL(err, "the row has no count of calls; it may have been cut or wrapped");
    row.is_host = torch->is_old || row.host_total > 0 || text_starts_with(name, "aten::");
    /* A spreadsheet may have turned a percentage into a fraction. */
    if (share.value > torch->top_share && strchr(table_text(table, ROLE_SHARE), '%')) {
        torch->top_share = (double)share.value;
        torch->top_gpu = (double)row.gpu;
    }
    return ARRAY_PUSH(&torch->rows, err, row);
}

/*
 * The GPU's ProfilerStep* row counts a step once for each stream, so it stands in for a missing
 * host row only where all the work comes a whole number of times in each of its steps.
 */
static bool fits_work(const struct run *run, int64_t steps)
{
    for (size_t i = 0; i < run->summary.work.count; i++) {
        const struct summary_row *row = &run->summary.work.items[i];
        if (row->timing.count % steps != 0 ||
            text_contains(run_string(run, run_work(run, row->subject)->name), "nccl"))
            return false;
    }
    return true;
}

static bool add_steps(const struct torch_table *torch, struct run *run, struct error *err)
{
    static const char name[] = "ProfilerStep*";
    long double counts[2] = {0}, totals[2] = {0}; /* on the GPU, and on the host */
    for (size_t i = 0; i < torch->rows.count; i++) {
        const struct torch_row *row = &torch->rows.items[i];
        if (text_starts_with(run_string(run, row->name), "ProfilerStep")) {
            counts[row->is_host] += row->count;
            totals[row->is_host] += row->is_host ? row->host_total : row->gpu;
        }
    }
    bool is_host = counts[true] > 0;
    int64_t count, total;
    if (!number_round(counts[is_host], &count, err) || !number_round(totals[is_host], &total, err))
        return false;
    if (count == 0 || (!is_host && !fits_work(run, count)))
        return true;
    struct summary_row steps = {.bytes = UNKNOWN, .timing = timing_of_total(count, total)};
    return run_intern_string(run, name, strlen(name), &steps.subject, err) &&
           ARRAY_PUSH(&run->summary.ranges, err, steps);
}

static bool finish(struct draft *draft, struct error *err)
{
    struct torch_table *torch = &draft->torch;
    bool has_gpu_time = torch->footer > 0;
    for (size_t i = 0; i < torch->rows.count; i++)
        has_gpu_time |= torch->rows.items[i].gpu > 0;
    if (!has_gpu_time)
        return true;
    draft->has_timings = true;
    return torch_find_work(torch, draft->run, err) && add_steps(torch, draft->run, err) &&
           run_set_fact(draft->run, err, FACT_TOOL, "torch.profiler");
}

const struct text_format torch_table_format = {
    .read_line = read_line, .takes_table = takes_table, .read_row = read_row, .finish = finish};
