/*
 * Which rows of a PyTorch table are the GPU's work. One stretch of GPU time can be in three rows:
 *
 *     Name            CPU total  Self CUDA
 *     aten::mm          1.000ms    7.000ms   an operator, charged with its kernels
 *     volta_sgemm_nt    0.000us    7.000ms   the kernel
 *     forward           0.000us    9.000ms   a record_function range, with the gaps inside it
 *     Self CUDA time total: 8.000ms
 *
 * 1. The total is the footer's, or else what the percentages imply.
 * 2. Rows with host time are operators. The others are kernels, copies or ranges.
 * 3. Ranges are known by their names, by a twin on the host, or by not fitting in the total.
 * 4. The work is the kernels, unless they hold under half of the total and the operators hold more.
 *    What it leaves of the total, here 1 ms, is unlisted.
 */
#include <math.h>

#include "parser/formats/text/gpu_tables.h"
#include "parser/formats/text/scan.h"
#include "parser/model/operators.h"

enum { GUESS_LIMIT = 64 };

/* Times have four digits or more, so a sum of them and the total differ by this share at most. */
#define ROUNDING 0.001

/* From the least likely to be a range. */
enum guess { GUESS_KERNEL, GUESS_LIKELY_KERNEL, GUESS_EITHER, GUESS_RANGE, GUESS_HOST };

struct sorting {
    const struct torch_table *table;
    struct run *run;
    double total, slack;
    bool lists_every_row; /* known only of the old layout, where the work can still fall short */
    uint8_t *guesses;     /* enum guess, by row */
    /* The rows on the host, added up by name. */
    struct host_sum {
        double count, gpu;
        bool is_listed, name_is_cut;
    } * hosts;
};

static const char *name_of(const struct sorting *sorting, size_t row)
{
    return run_string(sorting->run, sorting->table->rows.items[row].name);
}

static double gpu_of(const struct sorting *sorting, size_t row)
{
    return (double)sorting->table->rows.items[row].gpu;
}

static double time_of(const struct sorting *sorting, enum guess first, enum guess last)
{
    double sum = 0;
    for (size_t i = 0; i < sorting->table->rows.count; i++)
        sum += sorting->guesses[i] >= first && sorting->guesses[i] <= last ? gpu_of(sorting, i) : 0;
    return sum;
}

static double left_of_total(const struct sorting *sorting, double listed)
{
    return sorting->total - listed > sorting->slack ? sorting->total - listed : 0;
}

/* A kernel's name is a C++ signature or a C identifier, and a range's can be anything. */
static enum guess guess_by_name(const char *name, bool is_cut)
{
    const char *end = name;
    while (is_letter(*end) || is_digit(*end) || *end == '_' || *end == '$' || *end == ':')
        end++;
    const char *colon = memchr(name, ':', (size_t)(end - name));
    if (colon && colon[1] != ':' && colon[1] != '.')
        return GUESS_RANGE;
    if (*end == '<' || (*end == '(' && !is_digit(end[1])))
        return GUESS_KERNEL;
    if (is_cut && (text_equals(end, "...") || text_equals(end, "…")))
        return GUESS_LIKELY_KERNEL;
    /* ROCm ends a kernel's name with ".kd". */
    if ((*end && !text_contains(end, ".kd")) || colon)
        return GUESS_RANGE;
    return strpbrk(name, "0123456789") || strcasestr(name, "kernel") ? GUESS_LIKELY_KERNEL
                                                                     : GUESS_EITHER;
}

static enum guess guess_row(const struct sorting *sorting, const struct torch_row *row)
{
    const char *name = run_string(sorting->run, row->name);
    const struct host_sum *twin = &sorting->hosts[row->name];
    double gpu = (double)row->gpu;
    if (row->is_host || row->gpu == 0)
        return GUESS_HOST;
    if (name_is_memory_work(name) || text_starts_with(name, "void ") ||
        text_starts_with(name, "triton_"))
        return GUESS_KERNEL;
    /* torch.compile names an operator after its one kernel, and those twins have the same time. */
    if (gpu > sorting->total + sorting->slack || text_starts_with(name, "ProfilerStep") ||
        (twin->is_listed && fabs(twin->gpu - gpu) > ROUNDING * gpu))
        return GUESS_RANGE;
    return guess_by_name(name, row->name_is_cut);
}

/* One that holds exactly the excess; else the likeliest by its name, and then the longest. */
static size_t likeliest_range(const struct sorting *sorting, double excess)
{
    size_t best = SIZE_MAX;
    int best_rank = 0;
    double best_mean = 0;
    for (size_t i = 0; i < sorting->table->rows.count; i++) {
        enum guess guess = sorting->guesses[i];
        if (guess != GUESS_LIKELY_KERNEL && guess != GUESS_EITHER)
            continue;
        int rank = 2 * (int)guess + (fabs(gpu_of(sorting, i) - excess) <= sorting->slack);
        double mean = gpu_of(sorting, i) / fmax((double)sorting->table->rows.items[i].count, 1);
        if (rank > best_rank || (rank == best_rank && mean > best_mean)) {
            best = i;
            best_rank = rank;
            best_mean = mean;
        }
    }
    return best;
}

static bool find_ranges(struct sorting *sorting, struct error *err)
{
    for (size_t i = 0; i < sorting->table->rows.count; i++)
        sorting->guesses[i] = (uint8_t)guess_row(sorting, &sorting->table->rows.items[i]);
    double kernels = time_of(sorting, GUESS_KERNEL, GUESS_EITHER);
    for (int guessed = 0; kernels > sorting->total + sorting->slack; guessed++) {
        size_t row = likeliest_range(sorting, kernels - sorting->total);
        if (row == SIZE_MAX || guessed == GUESS_LIMIT)
            return FAIL(err,
                        "the kernels in the torch.profiler table add up to %.0f%% of its total, "
                        "so the two are not of one profile; " TORCH_EXPORT_ADVICE,
                        100 * kernels / sorting->total);
        sorting->guesses[row] = GUESS_RANGE;
        kernels -= gpu_of(sorting, row);
        if (!WARN_OF_LINE(sorting->run, err,
                          "\"%.80s\" is taken for a range, since the kernels would add up to more "
                          "than the table's total",
                          name_of(sorting, row)))
            return false;
    }
    /* Some releases add the ranges to the total, which only a whole table can show. */
    double ranges = time_of(sorting, GUESS_RANGE, GUESS_RANGE), rest = sorting->total - kernels;
    if (kernels > 0 && ranges > sorting->slack && fabs(ranges - rest) <= sorting->slack) {
        sorting->total = kernels;
        return true;
    }
    return ranges > rest || 2 * ranges <= rest || rest <= sorting->slack ||
           run_warn(sorting->run, err,
                    "some releases of PyTorch count ranges in the table's total, and here they "
                    "could be most of the time that its kernels leave");
}

static bool add_kernels(const struct sorting *sorting, struct error *err)
{
    struct run *run = sorting->run;
    for (size_t i = 0; i < sorting->table->rows.count; i++) {
        const struct torch_row *from = &sorting->table->rows.items[i];
        if (sorting->guesses[i] >= GUESS_RANGE)
            continue;
        struct summary_row row = {.name_is_cut = from->name_is_cut,
                                  .bytes = UNKNOWN,
                                  .timing = timing_of_total(from->count, from->gpu)};
        const char *name = name_of(sorting, i);
        struct work work;
        if (!work_from_name(run, name, strlen(name), &work, err) ||
            !run_intern_work(run, &work, &row.subject, err) ||
            !ARRAY_PUSH(&run->summary.work, err, row))
            return false;
        run->holds |= work.kind == WORK_KERNEL ? HOLDS_KERNELS : 0;
    }
    run->summary.unlisted_ns = left_of_total(sorting, time_of(sorting, GUESS_KERNEL, GUESS_EITHER));
    run->summary.states_total = sorting->total > 0;
    run->holds |= run->summary.unlisted_ns > 0 ? 0 : HOLDS_KERNELS | HOLDS_COPIES;
    return true;
}

/* PyTorch charges these with kernels that their operators are charged with too. */
static bool is_profilers_own(const char *name)
{
    return name_is_cuda_call(name) || text_starts_with(name, "hip") ||
           text_ends_with(name, " Loading") || text_contains(name, " Buffer ") ||
           text_equals(name, "Buffer Flush") || text_equals(name, "Unrecognized");
}

/* The old layout has no GPU time of an operator's own: one that mostly calls others gets none. */
static void add_up_hosts(struct sorting *sorting)
{
    for (size_t i = 0; i < sorting->table->rows.count; i++) {
        const struct torch_row *row = &sorting->table->rows.items[i];
        struct host_sum *sum = &sorting->hosts[row->name];
        bool is_wrapper = sorting->table->is_old && 2 * row->host_self < row->host_total;
        if (!row->is_host || is_wrapper || is_profilers_own(name_of(sorting, i)))
            continue;
        *sum = (struct host_sum){sum->count + (double)row->count, sum->gpu + (double)row->gpu, true,
                                 row->name_is_cut};
    }
}

/* Operators got their namespace in 1.7. */
static bool name_operator(const struct sorting *sorting, uint32_t *name, struct error *err)
{
    const char *text = run_string(sorting->run, *name);
    if (!sorting->table->is_old || text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return true;
    text = arena_printf(&sorting->run->arena, err, "aten::%s", text);
    return text && run_intern_string(sorting->run, text, strlen(text), name, err);
}

static bool add_operators(const struct sorting *sorting, double *listed, struct error *err)
{
    struct run *run = sorting->run;
    struct operator_rows *operators = &run->summary.operators;
    uint32_t name_count = interner_count(&run->strings);
    struct summary_row *rows = arena_new(&run->arena, name_count, sizeof *rows, err);
    operators->items = rows;
    *listed = 0;
    for (uint32_t name = 0; rows && name < name_count; name++) {
        const struct host_sum *sum = &sorting->hosts[name];
        if (sum->gpu == 0)
            continue;
        struct summary_row *row = &rows[operators->count++];
        struct work work = {.kind = WORK_LAYER, .bytes = UNKNOWN, .name = name};
        *row =
            (struct summary_row){.name_is_cut = sum->name_is_cut,
                                 .bytes = UNKNOWN,
                                 .timing = timing_of_total(llround(sum->count), llround(sum->gpu))};
        if (!name_operator(sorting, &work.name, err) ||
            !run_intern_work(run, &work, &row->subject, err))
            return false;
        *listed += sum->gpu;
    }
    return rows != NULL;
}

/* Its total counts an operator's time again in each that calls it, as the rows do. */
static bool use_old_layout(struct sorting *sorting, double listed, struct error *err)
{
    double all = 0, longest = 0;
    for (size_t i = 0; i < sorting->table->rows.count; i++) {
        all += gpu_of(sorting, i);
        longest = fmax(longest, gpu_of(sorting, i));
    }
    sorting->lists_every_row = left_of_total(sorting, all) == 0;
    sorting->total = fmax(listed + left_of_total(sorting, all), longest);
    sorting->slack = ROUNDING * sorting->total;
    return all == listed ||
           run_warn(
               sorting->run, err,
               "before PyTorch 1.7, an operator's GPU time holds that of those it calls; those "
               "that mostly call others are left out, so the total is an estimate");
}

static bool choose_work(struct sorting *sorting, struct error *err)
{
    struct summary *summary = &sorting->run->summary;
    double operators;
    add_up_hosts(sorting);
    if (!find_ranges(sorting, err) || !add_kernels(sorting, err) ||
        !add_operators(sorting, &operators, err) ||
        (sorting->table->is_old && !use_old_layout(sorting, operators, err)))
        return false;
    summary->operators.unlisted_ns = left_of_total(sorting, operators);
    double kernels = time_of(sorting, GUESS_KERNEL, GUESS_EITHER);
    if (operators > sorting->total + sorting->slack)
        summary->operators.count = 0;
    if (summary->operators.count > 0 && 2 * kernels < sorting->total && operators > kernels &&
        !operators_use(sorting->run, err))
        return false;
    if (summary->work.count == 0)
        return FAIL(err, operators > 0 ? "the operators in the torch.profiler table add up to more "
                                         "than its total; " TORCH_EXPORT_ADVICE
                                       : "no row of the torch.profiler table has GPU time of its "
                                         "own; pass sort_by=\"self_cuda_time_total\"");
    return summary->unlisted_ns == 0 || sorting->lists_every_row ||
           run_warn(sorting->run, err,
                    "the table leaves out rows that hold %.2g%% of the GPU time; pass "
                    "row_limit=-1, or " TORCH_EXPORT_ADVICE,
                    fmin(100 * summary->unlisted_ns / sorting->total, 99));
}

static bool find_total(struct sorting *sorting, struct error *err)
{
    const struct torch_table *table = sorting->table;
    double counts = 0, times = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        counts += (double)table->rows.items[i].count;
        times += gpu_of(sorting, i);
    }
    bool is_implied = table->footer == 0;
    if (is_implied && table->top_gpu == 0)
        return FAIL(err, "without its line \"Self CUDA time total\" or its percentages, a "
                         "torch.profiler table does not show which rows are kernels; keep that "
                         "line, or " TORCH_EXPORT_ADVICE);
    sorting->total = is_implied ? 100 * table->top_gpu / table->top_share : table->footer;
    /* A percentage has two decimals. */
    sorting->slack = sorting->total * (ROUNDING + (is_implied ? 0.005 / table->top_share : 0));
    return fmax(fmax(counts, times), sorting->total) < (double)TIME_SPAN_LIMIT ||
           FAIL(err, "its rows add up to more than any run could hold");
}

bool torch_find_work(const struct torch_table *table, struct run *run, struct error *err)
{
    struct sorting sorting = {
        .table = table,
        .run = run,
        .guesses = array_new(table->rows.count, sizeof *sorting.guesses, err),
        .hosts = array_new(interner_count(&run->strings), sizeof *sorting.hosts, err),
    };
    bool ok =
        sorting.guesses && sorting.hosts && find_total(&sorting, err) && choose_work(&sorting, err);
    free(sorting.guesses);
    free(sorting.hosts);
    return ok;
}
