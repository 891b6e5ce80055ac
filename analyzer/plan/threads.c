/*
 * A thread runs a loop of its own if it launches kernels and waits for them, time and again, as a
 * service's workers do. Autograd's thread never waits, and a loader's launches no kernels, so what
 * they launch joins the loop that launched last. So does the slight work of a monitoring thread.
 */
#include <string.h>

#include "analyzer/plan/lanes.h"

struct habits {
    size_t kernels;
    int64_t gpu_ns;
    size_t rounds; /* kernels, and then a wait or a download */
    size_t first, last;
    bool has_launched;
    uint32_t part;
};

static void note_wait(struct habits *habits)
{
    habits->rounds += habits->has_launched;
    habits->has_launched = false;
}

static uint32_t thread_at(const struct lane *lane, size_t position)
{
    uint32_t call = lane->run->ops.call[lane->by_launch[position]];
    return call == NO_ID ? NO_ID : lane->run->calls.thread[call];
}

static void observe(struct habits *threads, const struct lane *lane)
{
    const struct run *run = lane->run;
    uint32_t next_call = NO_ID;
    for (size_t at = 0; at < lane->count; at++) {
        uint32_t call = run->ops.call[lane->by_launch[at]];
        if (call == NO_ID)
            continue;
        for (; next_call < call; next_call++)
            if (run_api_kind(run, run->calls.api[next_call]) == API_SYNC)
                note_wait(&threads[run->calls.thread[next_call]]);
        next_call = call;
        struct habits *habits = &threads[run->calls.thread[call]];
        const struct work *work = run_work(run, lane_work_at(lane, at));
        if (work->direction == COPY_DEVICE_TO_HOST)
            note_wait(habits);
        if (!work_computes(work))
            continue;
        habits->first = habits->kernels++ ? habits->first : at;
        habits->last = at;
        habits->gpu_ns += run->ops.end[lane->by_launch[at]] - run->ops.start[lane->by_launch[at]];
        habits->has_launched = true;
    }
}

/* Threads that take turns for long, as a warm-up thread and a worker do, need no telling apart. */
static bool runs_beside_another(const struct habits *threads, size_t count, size_t own,
                                double least_rounds)
{
    for (size_t i = 0; (double)threads[own].rounds >= least_rounds && i < count; i++)
        if (i != own && (double)threads[i].rounds >= least_rounds &&
            threads[i].first < threads[own].last && threads[own].first < threads[i].last)
            return true;
    return false;
}

/* Counts each part's ops, and lists them if it has room for them. */
static void deal_ops(lane_list *parts, const struct habits *threads, const struct lane *lane)
{
    struct lane *part = parts->items;
    for (size_t at = 0; at < lane->count; at++) {
        uint32_t thread = thread_at(lane, at);
        if (thread != NO_ID && threads[thread].part != NO_ID)
            part = &parts->items[threads[thread].part];
        if (part->by_launch)
            part->by_launch[part->count] = lane->by_launch[at];
        part->count++;
    }
}

static bool has_one_thread(const struct lane *lane)
{
    size_t threads = 0;
    for (uint32_t id = 0; id < interner_count(&lane->run->threads); id++)
        threads += run_thread(lane->run, id)->process == lane->process;
    return threads < 2;
}

bool lane_split_by_thread(lane_list *parts, const struct lane *lane, struct error *err)
{
    if (has_one_thread(lane))
        return true;
    uint32_t count = interner_count(&lane->run->threads);
    struct habits *threads = array_new(count, sizeof *threads, err);
    bool ok = threads != NULL;
    if (ok)
        observe(threads, lane);
    for (uint32_t id = 0; ok && id < count; id++)
        if ((double)threads[id].gpu_ns < lane->parameters->least_trait * (double)lane->gpu_ns)
            threads[id].rounds = 0;
    for (uint32_t id = 0; ok && id < count; id++) {
        struct lane part = *lane;
        part.thread = id;
        part.count = 0;
        part.by_launch = part.by_start = NULL;
        bool loops = runs_beside_another(threads, count, id, lane->parameters->least_repeats);
        threads[id].part = loops ? (uint32_t)parts->count : NO_ID;
        ok = !loops || ARRAY_PUSH(parts, err, part);
    }
    if (ok && parts->count > 0)
        deal_ops(parts, threads, lane);
    for (struct lane *part = parts->items; ok && part < ARRAY_END(parts); part++) {
        part->by_launch = column_new(part->count, sizeof *part->by_launch, err);
        part->count = 0;
        ok = part->by_launch != NULL;
    }
    if (ok && parts->count > 0)
        deal_ops(parts, threads, lane);
    free(threads);
    return ok;
}
