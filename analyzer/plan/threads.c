/*
 * A thread runs a loop of its own if it launches kernels and waits for them, time and again, as a
 * service's workers do. Autograd's thread never waits, and a loader's launches no kernels, so what
 * they launch joins the loop that launched last. So does the slight work of a monitoring thread.
 */
#include "analyzer/plan/stages.h"

struct launcher {
    int64_t gpu_ns;
    size_t rounds;      /* kernels, and then a wait or a download */
    size_t first, last; /* its kernels' span in the lane */
    bool has_launched, is_loop;
    struct lane part;
    struct steps steps;
};

static void note_wait(struct launcher *thread)
{
    thread->rounds += thread->has_launched;
    thread->has_launched = false;
}

static void observe(struct launcher *threads, const struct lane *lane)
{
    const struct run *run = lane->run;
    uint32_t next_call = NO_ID;
    for (size_t at = 0; at < lane->count; at++) {
        uint32_t call = LANE_OP(lane, at, call);
        if (call == NO_ID)
            continue;
        for (; next_call < call; next_call++)
            if (run_api_kind(run, run->calls.api[next_call]) == API_SYNC)
                note_wait(&threads[run->calls.thread[next_call]]);
        next_call = call;
        struct launcher *thread = &threads[run->calls.thread[call]];
        if (lane_work_at(lane, at)->direction == COPY_DEVICE_TO_HOST)
            note_wait(thread);
        if (!kind_computes(lane_work_at(lane, at)->kind))
            continue;
        thread->first = thread->gpu_ns > 0 ? thread->first : at;
        thread->last = at;
        thread->gpu_ns += lane_ns_at(lane, at);
        thread->has_launched = true;
    }
}

static bool repeats(const struct launcher *thread, const struct lane *lane)
{
    return (double)thread->rounds >= lane->parameters->least_repeats &&
           (double)thread->gpu_ns >= lane->parameters->least_trait * (double)lane->gpu_ns;
}

/*
 * Returns the first loop, or NULL. Threads that take turns for long, as a warm-up thread and a
 * worker do, need no telling apart.
 */
static struct launcher *find_loops(struct launcher *threads, size_t count, const struct lane *lane)
{
    struct launcher *first = NULL;
    observe(threads, lane);
    for (struct launcher *own = threads; own < threads + count; own++) {
        for (struct launcher *it = threads; repeats(own, lane) && it < threads + count; it++)
            own->is_loop |=
                it != own && repeats(it, lane) && it->first < own->last && own->first < it->last;
        first = !first && own->is_loop ? own : first;
    }
    return first;
}

static int compare_steps(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->thread, b->thread);
}

static uint32_t append_ops(struct lane *lane, const struct lane *part, size_t from, size_t to)
{
    while (from < to) /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a loop has ops */
        lane->by_launch[lane->count++] = part->by_launch[from++];
    return (uint32_t)lane->count;
}

/* Puts the steps in the order that they began, and the lane's ops likewise. */
static void interleave(struct steps *steps, struct lane *lane, const struct launcher *threads,
                       size_t count)
{
    lane->count = 0;
    for (const struct launcher *it = threads; it < threads + count; it++)
        if (it->is_loop)
            append_ops(lane, &it->part, 0, it->steps.list.items->first);
    array_sort(steps->list.items, steps->list.count, sizeof(struct step), compare_steps);
    for (struct step *step = steps->list.items; step < ARRAY_END(&steps->list); step++) {
        uint32_t first = (uint32_t)lane->count;
        step->last = append_ops(lane, &threads[step->thread].part, step->first, step->last);
        step->first = first;
    }
    for (const struct launcher *it = threads; it < threads + count; it++)
        if (it->is_loop)
            append_ops(lane, &it->part, ARRAY_END(&it->steps.list)[-1].last, it->part.count);
}

static bool cut_loops(struct steps *steps, struct lane *lane, struct launcher *threads,
                      uint32_t count, struct error *err)
{
    struct launcher *first = find_loops(threads, count, lane), *owner = first;
    if (!first)
        return true;
    for (size_t at = 0; at < lane->count; at++) {
        uint32_t call = LANE_OP(lane, at, call);
        if (call != NO_ID && threads[lane->run->calls.thread[call]].is_loop)
            owner = &threads[lane->run->calls.thread[call]];
        if (!lane_add(&owner->part, lane->by_launch[at], err))
            return false;
    }
    *steps = (struct steps){.has_input = true, .has_wait = true, .is_marked_by_range = true};
    for (struct launcher *it = first; it < threads + count; it++) {
        if (!it->is_loop)
            continue;
        bool ok = cut_alone(&it->steps, &it->part, err);
        for (size_t i = 0; ok && i < it->steps.list.count; i++)
            ok = ARRAY_PUSH(&steps->list, err, it->steps.list.items[i]);
        if (!ok || it->steps.list.count == 0) {
            steps_free(steps);
            return ok;
        }
        steps->has_input &= it->steps.has_input;
        steps->is_marked_by_range &= it->steps.is_marked_by_range;
        steps->loop_count++;
    }
    steps->marker =
        steps->is_marked_by_range || lane->options->step_name ? first->steps.marker : NULL;
    steps->marker_length = first->steps.marker_length;
    interleave(steps, lane, threads, count);
    return true;
}

bool cut_by_thread(struct steps *steps, struct lane *lane, struct error *err)
{
    uint32_t count = interner_count(&lane->run->threads);
    struct launcher *threads = array_new(count, sizeof *threads, err);
    struct lane part = *lane;
    part.by_launch = NULL;
    for (part.count = part.thread = 0; threads && part.thread < count; part.thread++)
        threads[part.thread].part = part;
    bool ok = threads && (count < 2 || cut_loops(steps, lane, threads, count, err));
    for (size_t i = 0; threads && i < count; i++) {
        column_free(threads[i].part.by_launch);
        steps_free(&threads[i].steps);
    }
    free(threads);
    return ok;
}
