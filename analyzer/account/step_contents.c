/* What one step is, for people, and what the requests of each thread are. */
#include <math.h>

#include "analyzer/account/sources.h"

/* Frames have higher IDs than their callers, so the deeper of two is never the other's caller. */
static uint32_t common_caller(const struct run *run, uint32_t a, uint32_t b)
{
    while (a != NO_ID && b != NO_ID) {
        const struct frame *x = run_frame(run, a), *y = run_frame(run, b);
        if (x->caller == y->caller && x->function == y->function && x->file == y->file)
            return a;
        *(a > b ? &a : &b) = a > b ? x->caller : y->caller;
    }
    return NO_ID;
}

/* Stacks are sampled, so those of the whole stretch are asked, on the thread that starts a step. */
static const char *function_of_steps(const struct digest *digest, const struct lane *lane,
                                     uint32_t thread)
{
    const struct run *run = lane->run;
    uint32_t common = NO_ID;
    for (size_t i = 0; run->calls.frame && i < steps_count(&digest->steps); i++) {
        const struct step *step = &digest->steps.list.items[i];
        for (size_t at = step->first; step->state == STEP_STEADY && at < step->last; at++) {
            uint32_t call = run->ops.call[lane->by_launch[at]];
            if (call == NO_ID || run->calls.thread[call] != thread ||
                run->calls.frame[call] == NO_ID || !kind_computes(lane_work_at(lane, at)->kind))
                continue;
            common = common == NO_ID ? run->calls.frame[call]
                                     : common_caller(run, common, run->calls.frame[call]);
            if (common == NO_ID)
                return NULL;
        }
    }
    while (common != NO_ID && !run_frame(run, common)->is_own)
        common = run_frame(run, common)->caller;
    const char *name = common == NO_ID ? "" : run_string(run, run_frame(run, common)->function);
    return *name && *name != '<' ? name : NULL;
}

bool describe_step_contents(struct digest *digest, const struct lane *lane, size_t typical,
                            struct error *err)
{
    const struct run *run = lane->run;
    const struct step *step = &digest->steps.list.items[typical];
    for (size_t at = step->first; at < step->last; at++)
        digest->contents.launches += kind_computes(lane_work_at(lane, at)->kind);
    uint32_t first = run->ops.call[lane->by_launch[step->first]];
    digest->contents.waits = first == NO_ID ? NAN : 0;
    if (first == NO_ID)
        return true;
    uint32_t thread = run->calls.thread[first];
    int64_t until = lane->selection->to;
    for (size_t i = typical + 1; until == lane->selection->to && i < digest->steps.list.count; i++)
        if (digest->steps.list.items[i].thread == step->thread)
            until = launch_time_of(run, lane->by_launch[digest->steps.list.items[i].first]);
    for (size_t call = first; call < run->calls.count && run->calls.start[call] < until; call++)
        digest->contents.waits += run->calls.thread[call] == thread &&
                                  run_api_kind(run, run->calls.api[call]) == API_SYNC;
    digest->contents.function = function_of_steps(digest, lane, thread);
    return arena_copy_string(&digest->arena, &digest->contents.function, err);
}

static void describe_loop(struct thread_loop *loop, const struct digest *digest,
                          const struct lane *lane, int64_t *latencies, double *item_ns)
{
    const struct gpu_ops *ops = &lane->run->ops;
    size_t count = 0;
    uint32_t costliest = NO_ID;
    for (size_t i = 0; i < digest->tables.item_count; i++)
        item_ns[i] = 0;
    for (size_t i = 0; i < steps_count(&digest->steps); i++) {
        const struct step *step = &digest->steps.list.items[i];
        if (step->thread != loop->thread || step->state != STEP_STEADY)
            continue;
        int64_t start = lane_launch_at(lane, step->first), end = start;
        for (size_t at = step->first; at < step->last; at++) {
            uint32_t op = lane->by_launch[at], item = lane_item_at(lane, at);
            end = ops->end[op] > end ? ops->end[op] : end;
            if (kind_computes(digest->tables.items[item].kind)) {
                loop->launches++;
                item_ns[item] += (double)(ops->end[op] - ops->start[op]);
            }
            costliest = costliest == NO_ID || item_ns[item] > item_ns[costliest] ? item : costliest;
        }
        latencies[count++] = end - start;
    }
    loop->number = run_thread(lane->run, loop->thread)->number;
    loop->label = count ? digest->tables.items[costliest].label : "";
    loop->launches /= fmax((double)count, 1);
    loop->latency = timing_of(latencies, count, NULL);
}

static int compare_loops(const void *left, const void *right)
{
    const struct thread_loop *a = left, *b = right;
    if (llround(a->launches) != llround(b->launches))
        return COMPARE(b->launches, a->launches);
    return a->latency.count != b->latency.count ? COMPARE(b->latency.count, a->latency.count)
                                                : COMPARE(a->number, b->number);
}

bool describe_loops(struct digest *digest, const struct lane *lane, struct error *err)
{
    struct interner threads = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < steps_count(&digest->steps); i++) {
        const struct step *step = &digest->steps.list.items[i];
        uint32_t id;
        if (step->thread != NO_ID && step->state == STEP_STEADY)
            ok = interner_add(&threads, &step->thread, sizeof step->thread, &id, err);
    }
    digest->loop_count = interner_count(&threads);
    digest->loops = arena_new(&digest->arena, digest->loop_count, sizeof *digest->loops, err);
    int64_t *latencies = array_new(digest->steps.list.count, sizeof *latencies, err);
    double *item_ns = array_new(digest->tables.item_count, sizeof *item_ns, err);
    ok = ok && digest->loops && latencies && item_ns;
    for (uint32_t i = 0; ok && i < interner_count(&threads); i++) {
        digest->loops[i].thread = *(const uint32_t *)interner_key(&threads, i);
        describe_loop(&digest->loops[i], digest, lane, latencies, item_ns);
    }
    if (ok)
        array_sort(digest->loops, digest->loop_count, sizeof *digest->loops, compare_loops);
    free(item_ns);
    free(latencies);
    interner_free(&threads);
    return ok;
}
