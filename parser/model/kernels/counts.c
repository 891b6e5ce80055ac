/*
 * Hardware counters cover a whole device, in samples of some microseconds that know nothing of
 * kernels. Splitting a sample between two kernels would leak one's counts into the other, so:
 *
 * 1. A sample belongs to a kernel only if nothing else ran on the device during it.
 * 2. A kernel's rate is what its own samples counted, over the time that it ran in them.
 * 3. A launch counts that rate times its mean duration.
 *
 *     samples  |  10  |  40  |  40  |  90  |  70  |
 *     kernels       [------ A -------][--- B ---]
 *
 * A owns the first three samples, and ran for 2.25 of them: 40 a sample. The fourth is no one's.
 * A kernel gets no counters unless it lasts two samples, and owns half of the time that it was
 * seen.
 */
#include "parser/model/kernels/counts.h"

#include <math.h>

enum {
    MIN_SAMPLES_A_LAUNCH = 2,
    /* Counted in each warp of a traced kernel beyond its own, as measured on an H100. */
    ADDED_INSTRUCTIONS = 8,
};

struct tally {
    int64_t launches;
    double launches_ns; /* their whole durations */
    double seen_ns;     /* of that, what lay in any sample */
    double own_ns, longest_sample_ns;
    struct {
        double value, ns, most;
    } counters[TRACE_COUNTER_COUNT];
};

/* Walks one device's work beside its samples. */
struct sweep {
    const struct run *run;
    struct tally *tallies; /* by work */
    uint32_t device;
    size_t next;           /* the first op that has not begun */
    ARRAY(size_t) running; /* the ops that overlap the sample */
};

/* More overlapping work than this is past what a GPU runs at once, and is not followed. */
enum { MAX_RUNNING = 256 };

static int compare_counts(const void *left, const void *right)
{
    const struct trace_count *a = left, *b = right;
    if (a->device != b->device)
        return COMPARE(a->device, b->device);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
}

static bool advance(struct sweep *sweep, const struct trace_count *sample, struct error *err)
{
    const struct gpu_ops *ops = &sweep->run->ops;
    size_t kept = 0;
    for (size_t i = 0; i < sweep->running.count; i++)
        if (ops->end[sweep->running.items[i]] > sample->start)
            sweep->running.items[kept++] = sweep->running.items[i];
    sweep->running.count = kept;
    for (; sweep->next < ops->count && ops->start[sweep->next] < sample->end; sweep->next++) {
        size_t op = sweep->next;
        if (ops->end[op] <= sample->start || sweep->running.count == MAX_RUNNING ||
            run_stream(sweep->run, ops->stream[op])->device != sweep->device)
            continue;
        if (!ARRAY_PUSH(&sweep->running, err, op))
            return false;
        sweep->tallies[ops->work[op]].launches++;
        sweep->tallies[ops->work[op]].launches_ns += (double)(ops->end[op] - ops->start[op]);
    }
    return true;
}

/* `counts` are those of one sample. */
static void add_sample(struct sweep *sweep, const struct trace_count *counts, size_t count)
{
    const struct gpu_ops *ops = &sweep->run->ops;
    for (size_t i = 0; i < sweep->running.count; i++) {
        size_t op = sweep->running.items[i];
        struct tally *tally = &sweep->tallies[ops->work[op]];
        int64_t from = ops->start[op] > counts->start ? ops->start[op] : counts->start;
        int64_t until = ops->end[op] < counts->end ? ops->end[op] : counts->end;
        double ns = until > from ? (double)(until - from) : 0;
        tally->seen_ns += ns;
        if (sweep->running.count > 1)
            continue;
        tally->own_ns += ns;
        tally->longest_sample_ns =
            fmax(tally->longest_sample_ns, (double)counts->end - (double)counts->start);
        for (const struct trace_count *one = counts; one < counts + count; one++) {
            tally->counters[one->counter].value += (double)one->value;
            tally->counters[one->counter].ns += ns;
            tally->counters[one->counter].most += (double)one->peak * ns / 1e6;
        }
    }
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static double share_of(const struct tally *tally, enum trace_counter counter)
{
    return ratio(tally->counters[counter].value, tally->counters[counter].most);
}

static double rate_of(const struct tally *tally, enum trace_counter counter)
{
    return ratio(tally->counters[counter].value, tally->counters[counter].ns);
}

/* Sampling can put a share a little past the peak. fmin would turn NAN into 1. */
static double capped(double share)
{
    return share > 1 ? 1 : share;
}

/* The share of a launch's counted instructions that are the kernel's. Each warp has at least one.
 */
static double own_share(const struct launch_shape *shape, double counted)
{
    double threads = (double)shape->block[0] * shape->block[1] * shape->block[2];
    double warps = shape_blocks(shape) * ceil(threads / 32);
    return counted > (ADDED_INSTRUCTIONS + 1) * warps ? 1 - ADDED_INSTRUCTIONS * warps / counted
                                                      : 1;
}

static struct kernel_counters counters_of(const struct run *run, uint32_t work,
                                          const struct tally *tally)
{
    double ns = tally->launches_ns / (double)tally->launches;
    double counted = rate_of(tally, TRACE_INSTRUCTIONS) * ns;
    double own = own_share(&run_work(run, work)->shape, counted);
    /* Reads and writes take turns on the same bus. */
    double dram =
        capped(share_of(tally, TRACE_DRAM_READ_BYTES) + share_of(tally, TRACE_DRAM_WRITE_BYTES));
    double l2 = capped(share_of(tally, TRACE_L2_BYTES));
    double instructions = capped(own * share_of(tally, TRACE_INSTRUCTIONS));
    double tensor = capped(share_of(tally, TRACE_TENSOR_CYCLES));
    struct kernel_metrics metrics = {
        .dram_bytes =
            (rate_of(tally, TRACE_DRAM_READ_BYTES) + rate_of(tally, TRACE_DRAM_WRITE_BYTES)) * ns,
        .l2_bytes = rate_of(tally, TRACE_L2_BYTES) * ns,
        .instructions = own * counted,
        .occupancy =
            capped(ratio(share_of(tally, TRACE_WARP_CYCLES), share_of(tally, TRACE_ACTIVE_CYCLES))),
        .tensor_use = tensor,
        .compute_throughput = fmax(instructions, tensor),
        .memory_throughput = fmax(dram, l2),
    };
    return (struct kernel_counters){work, tally->launches, ns, metrics, dram, l2, instructions};
}

static bool is_measured(const struct tally *tally)
{
    return tally->own_ns > 0 && 2 * tally->own_ns >= tally->seen_ns &&
           tally->launches_ns >=
               MIN_SAMPLES_A_LAUNCH * tally->longest_sample_ns * (double)tally->launches;
}

bool counts_share_out(struct run *run, struct error *err)
{
    struct trace_count *counts = run->kernels.counts.items;
    size_t count = run->kernels.counts.count;
    if (count == 0)
        return true;
    array_sort(counts, count, sizeof *counts, compare_counts);
    uint32_t work_count = interner_count(&run->works);
    struct sweep sweep = {run, array_new(work_count, sizeof(struct tally), err), NO_ID, 0, {0}};
    bool ok = sweep.tallies != NULL;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && compare_counts(&counts[first], &counts[end]) == 0)
            end++;
        if (counts[first].device != sweep.device) {
            sweep.device = counts[first].device;
            sweep.next = sweep.running.count = 0;
        }
        ok = advance(&sweep, &counts[first], err);
        add_sample(&sweep, &counts[first], end - first);
    }
    for (uint32_t work = 0; ok && work < work_count; work++)
        if (run_work(run, work)->kind == WORK_KERNEL && is_measured(&sweep.tallies[work]))
            ok = ARRAY_PUSH(&run->kernels.counters, err,
                            counters_of(run, work, &sweep.tallies[work]));
    ARRAY_FREE(&sweep.running);
    free(sweep.tallies);
    return ok;
}
