#include "parser/formats/text/counters/launches.h"

#include <math.h>

#include "parser/formats/text/gpu_tables.h"
#include "parser/formats/text/scan.h"

struct launch *launches_add(struct launches *launches, struct run *run, const char *name,
                            size_t length, struct error *err)
{
    struct launch launch = {.work = {.kind = WORK_KERNEL, .bytes = UNKNOWN}, .count = 1};
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        launch.values[metric] = NAN;
    if (!run_intern_string(run, name, length, &launch.work.name, err) ||
        !ARRAY_PUSH(&launches->list, err, launch))
        return NULL;
    return &launches->list.items[launches->list.count - 1];
}

void launch_scan_sizes(const char **cursor, uint32_t *sizes)
{
    const char *at = *cursor;
    int64_t size[3] = {0, 1, 1};
    bool is_triple = scan_text(&at, "(");
    for (int axis = 0; axis < (is_triple ? 3 : 1); axis++) {
        at += strspn(at, ", ");
        if (!scan_whole(&at, &size[axis]) || size[axis] > UINT32_MAX)
            return;
    }
    scan_text(&at, ")");
    *cursor = at;
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = (uint32_t)size[axis];
}

static uint32_t whole(double value)
{
    return value > 0 && value < UINT32_MAX ? (uint32_t)lround(value) : 0;
}

static double either(double first, double second)
{
    return isnan(first) ? second : first;
}

/* Old versions give a launch's shape only among its metrics, and only as totals. */
static struct work work_of(const struct launch *launch)
{
    struct work work = launch->work;
    struct launch_shape *shape = &work.shape;
    const double *values = launch->values;
    uint32_t blocks = whole(values[METRIC_BLOCKS]), threads = whole(values[METRIC_THREADS]);
    if (!shape->grid[0] && blocks && threads)
        *shape = (struct launch_shape){.grid = {blocks, 1, 1}, .block = {threads, 1, 1}};
    shape->registers = whole(values[METRIC_REGISTERS]);
    shape->shared_bytes =
        whole(either(values[METRIC_STATIC_SHARED], 0) + either(values[METRIC_DYNAMIC_SHARED], 0));
    return work;
}

/* Each value is weighted by the launches that have it, and a share by their time as well. */
struct tally {
    int64_t launches;
    double min_ns, max_ns;
    double sums[METRIC_COUNT], weights[METRIC_COUNT];
};

static void tally_add(struct tally *tally, struct launch launch)
{
    double *values = launch.values, ns = values[METRIC_DURATION];
    values[METRIC_DRAM_BYTES] = either(
        either(values[METRIC_DRAM_BYTES], values[METRIC_DRAM_READ] + values[METRIC_DRAM_WRITTEN]),
        values[METRIC_DRAM_RATE] * ns / 1e9);
    values[METRIC_L2_BYTES] =
        either(values[METRIC_L2_BYTES], values[METRIC_L2_READ] + values[METRIC_L2_WRITTEN]);
    /* The mean of several launches hides their extremes. */
    double extreme = launch.count == 1 ? ns : NAN;
    bool is_first = tally->launches == 0, is_known = !isnan(extreme + tally->min_ns);
    tally->min_ns = is_first ? extreme : is_known ? fmin(tally->min_ns, extreme) : NAN;
    tally->max_ns = is_first ? extreme : is_known ? fmax(tally->max_ns, extreme) : NAN;
    tally->launches += launch.count;
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        bool is_share = metric >= METRIC_OCCUPANCY && metric <= METRIC_MEMORY_THROUGHPUT;
        double weight = (double)launch.count * (is_share && ns > 0 ? ns : 1);
        tally->sums[metric] += isnan(values[metric]) ? 0 : values[metric] * weight;
        tally->weights[metric] += isnan(values[metric]) ? 0 : weight;
    }
}

static double mean_of(const struct tally *tally, enum metric metric)
{
    return tally->weights[metric] > 0 ? tally->sums[metric] / tally->weights[metric] : NAN;
}

static bool add_row(struct run *run, uint32_t work, const struct tally *tally, struct error *err)
{
    int64_t total;
    if (tally->weights[METRIC_DURATION] == 0)
        return true;
    if (!number_round(tally->sums[METRIC_DURATION], &total, err))
        return false;
    struct summary_row row = {
        .subject = work,
        .name_is_cut = name_is_cut(run_string(run, run_work(run, work)->name)),
        .bytes = UNKNOWN,
        .timing = timing_of_total(llround(tally->weights[METRIC_DURATION]), total),
    };
    row.timing.min = isnan(tally->min_ns) ? UNKNOWN : llround(tally->min_ns);
    row.timing.max = isnan(tally->max_ns) ? UNKNOWN : llround(tally->max_ns);
    return ARRAY_PUSH(&run->summary.work, err, row);
}

static bool add_counters(struct run *run, uint32_t work, const struct tally *tally,
                         struct error *err)
{
    struct kernel_metrics metrics = {
        .dram_bytes = mean_of(tally, METRIC_DRAM_BYTES),
        .l2_bytes = mean_of(tally, METRIC_L2_BYTES),
        .instructions = mean_of(tally, METRIC_INSTRUCTIONS),
        .occupancy = mean_of(tally, METRIC_OCCUPANCY),
        .tensor_use = mean_of(tally, METRIC_TENSOR_USE),
        .compute_throughput = mean_of(tally, METRIC_COMPUTE_THROUGHPUT),
        .memory_throughput = mean_of(tally, METRIC_MEMORY_THROUGHPUT),
    };
    bool has_any = false;
    for (int metric = METRIC_DRAM_BYTES; metric <= METRIC_MEMORY_THROUGHPUT; metric++)
        has_any |= tally->weights[metric] > 0;
    double ns = mean_of(tally, METRIC_DURATION);
    return !has_any ||
           ARRAY_PUSH(&run->kernels.imported, err,
                      (struct kernel_counters){work, tally->launches, ns, metrics, NAN, NAN, NAN});
}

bool launches_finish(const struct launches *launches, struct run *run, struct error *err)
{
    ARRAY(struct tally) tallies = {0}; /* by work */
    size_t untimed = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < launches->list.count; i++) {
        const struct launch *launch = &launches->list.items[i];
        struct work work = work_of(launch);
        uint32_t id;
        ok = run_intern_work(run, &work, &id, err);
        while (ok && tallies.count <= id)
            ok = ARRAY_PUSH(&tallies, err, (struct tally){0});
        if (ok)
            tally_add(&tallies.items[id], *launch);
        untimed += isnan(launch->values[METRIC_DURATION]) != 0;
    }
    for (uint32_t work = 0; ok && work < tallies.count; work++)
        ok = add_row(run, work, &tallies.items[work], err) &&
             add_counters(run, work, &tallies.items[work], err);
    ARRAY_FREE(&tallies);
    if (untimed < launches->list.count)
        run->untimed_records += (int64_t)untimed;
    return ok;
}

void launches_free(struct launches *launches)
{
    ARRAY_FREE(&launches->list);
    interner_free(&launches->keys);
}
