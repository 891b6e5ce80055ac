/* From all the tables of a run to one account of its work. */
#include "parser/formats/text/gpu_tables.h"

#include "common/facts.h"
#include "common/text.h"
#include "parser/model/totals.h"

/* Starts printed more coarsely than this blur the gaps between kernels. */
enum { COARSE_START_NS = 100 * 1000 };

void gpu_tables_free(struct gpu_tables *tables)
{
    ARRAY_FREE(&tables->kernels);
    ARRAY_FREE(&tables->grids);
    ARRAY_FREE(&tables->copies);
    ARRAY_FREE(&tables->layers);
    ARRAY_FREE(&tables->combined);
    ARRAY_FREE(&tables->combined_apis);
    ARRAY_FREE(&tables->stream_ends);
    interner_free(&tables->devices);
    interner_free(&tables->range_names);
}

enum selection { TAKE_KERNELS = 1, TAKE_MEMORY = 2 };

static bool take_work(struct run *run, const summary_rows *rows, unsigned selection,
                      struct error *err)
{
    for (size_t i = 0; i < rows->count; i++) {
        bool is_kernel = run_work(run, rows->items[i].subject)->kind == WORK_KERNEL;
        if ((selection & (is_kernel ? TAKE_KERNELS : TAKE_MEMORY)) &&
            !ARRAY_PUSH(&run->summary.work, err, rows->items[i]))
            return false;
    }
    return true;
}

static bool gather_summaries(struct draft *draft, struct error *err)
{
    struct gpu_tables *gpu = &draft->gpu;
    struct run *run = draft->run;
    /* trtexec's layers ran as the kernels, which say more. */
    bool is_profiled = (run->holds & HOLDS_KERNELS) || run->calls.count || run->summary.work.count;
    if (gpu->layers.count > 0 && is_profiled &&
        !run_warn(run, err, "trtexec's layers are left out, since a profiler timed the same work"))
        return false;
    if (!is_profiled && !take_work(run, &gpu->layers, ~0U, err))
        return false;
    const summary_rows *kernels = gpu->kernels.count ? &gpu->kernels
                                  : gpu->grids.count ? &gpu->grids
                                                     : &gpu->combined;
    if (!take_work(run, kernels, TAKE_KERNELS, err) ||
        !take_work(run, gpu->copies.count ? &gpu->copies : &gpu->combined, TAKE_MEMORY, err))
        return false;

    if (run->summary.apis.count == 0) {
        summary_rows empty = run->summary.apis;
        run->summary.apis = gpu->combined_apis;
        gpu->combined_apis = empty;
    }
    return true;
}

static bool check_sums(const summary_rows *rows, struct error *err)
{
    long double counts = 0, totals = 0, bytes = 0;
    for (size_t i = 0; i < rows->count; i++) {
        counts += rows->items[i].timing.count;
        totals += rows->items[i].timing.total;
        bytes += rows->items[i].bytes == UNKNOWN ? 0 : rows->items[i].bytes;
    }
    return (counts < TIME_SPAN_LIMIT && totals < TIME_SPAN_LIMIT && bytes < TIME_SPAN_LIMIT) ||
           FAIL(err, "its rows add up to more than any run could hold");
}

/* Turns the events into the rows that no summary table gave. */
static bool summarise_trace(struct run *run, struct error *err)
{
    unsigned given = 0;
    for (size_t i = 0; i < run->summary.work.count; i++)
        given |= run_work(run, run->summary.work.items[i].subject)->kind == WORK_KERNEL
                     ? TAKE_KERNELS
                     : TAKE_MEMORY;
    summary_rows rows = {0};
    bool ok = totals_of_ops(run, &rows, err) && take_work(run, &rows, ~given, err) &&
              (run->summary.apis.count > 0 || totals_of_calls(run, &run->summary.apis, err));
    ARRAY_FREE(&rows);
    gpu_ops_free(&run->ops);
    api_calls_free(&run->calls);
    return ok;
}

static bool use_trace(struct draft *draft, struct error *err)
{
    struct run *run = draft->run;
    run->holds |= HOLDS_TIMELINE;
    if (run->calls.count == 0)
        run->holds &= ~(unsigned)HOLDS_CALLS;
    run->summary.work.count = 0;
    run->summary.unlisted_ns = 0;
    /* The GPU trace names no process, so its correlation IDs would be anybody's. */
    for (size_t i = 0; draft->gpu.has_many_pids && i < run->ops.count; i++)
        run->ops.call[i] = 0;
    if (draft->gpu.has_cut_names &&
        !run_warn(run, err,
                  "nsys cut long names in this trace, so different kernels may share one; `nsys "
                  "stats --format csv` keeps them whole"))
        return false;
    if (draft->gpu.has_cut_starts &&
        !run_warn(run, err,
                  "nsys cut the last digits of start times to fit their column, so their size is "
                  "worked out from their order; `nsys stats --format csv` keeps them whole"))
        return false;
    return draft->gpu.coarsest_start_step < COARSE_START_NS ||
           run_warn(run, err,
                    "start times are printed only to %g ms, so the gaps between kernels are rough",
                    draft->gpu.coarsest_start_step / 1e6);
}

static bool choose_trace_or_summary(struct draft *draft, struct error *err)
{
    struct run *run = draft->run;
    long double summarised = 0;
    for (size_t i = 0; i < run->summary.work.count; i++)
        summarised += run->summary.work.items[i].timing.count;
    if (draft->gpu.misplaced_ops * 2 > run->ops.count)
        return run_warn(run, err,
                        "the trace's start times are unusable, so only totals are read") &&
               summarise_trace(run, err);
    /* A trace with fewer events than the summaries count is an excerpt. */
    return summarised > run->ops.count ? summarise_trace(run, err) : use_trace(draft, err);
}

/* A capture that began late holds no call that sets CUDA up, or holds the one that started it. */
static bool began_with_process(const struct run *run)
{
    bool sets_up = false;
    for (uint32_t api = 0; api < interner_count(&run->apis); api++) {
        const char *name = run_api_name(run, api);
        if (text_contains(name, "ProfilerStart"))
            return false;
        sets_up |= run_api_kind(run, api) == API_LOAD || text_starts_with(name, "cuDeviceGet") ||
                   text_equals(name, "cuModuleGetLoadingMode");
    }
    const char *tool = run_fact(run, FACT_TOOL);
    return sets_up || (interner_count(&run->apis) == 0 && tool && text_equals(tool, "nvprof"));
}

bool gpu_tables_finish(struct draft *draft, struct error *err)
{
    struct run *run = draft->run;
    if (!gather_summaries(draft, err))
        return false;
    if (run->summary.apis.count || run->calls.count)
        run->holds |= HOLDS_CALLS;
    if ((draft->parts & (PART_NSYS | PART_NVPROF)) && began_with_process(run))
        run->holds |= HOLDS_STARTUP;
    if ((run->ops.count || run->calls.count) && !choose_trace_or_summary(draft, err))
        return false;
    return check_sums(&run->summary.work, err) && check_sums(&run->summary.apis, err) &&
           check_sums(&run->summary.ranges, err) && check_sums(&run->summary.sizes, err);
}
