/*
 * The GPU's idle time, by what the host was doing.
 *
 * 1. A gap is kept waiting by the thread whose launch ends it. Each reading of that thread within
 *    the gap counts, with the time that it stands for.
 * 2. Where that thread is blocked by another, the other's stack goes below its own:
 *
 *        train > next(loader) > blocked on a child > __getitem__ > decode > running
 *
 * 3. Readings only give shares. Their total is scaled to the idle time, which is known exactly.
 */
#include "analyzer/account/contexts/tree.h"
#include "analyzer/account/plumbing.h"
#include "common/text.h"

enum { MOST_POINTS = 512 }; /* for one sample; the tracer joins fewer readings */

struct point {
    int64_t time;
    uint32_t sample;
    double ns;
};

struct charger {
    struct tree *tree;
    const struct host_sample *samples;
    ARRAY(struct point) points; /* in order of time */
    size_t next_point;
    /* The samples that have begun by the current point. */
    size_t next_sample;
    uint32_t *latest;        /* for each thread, its last such sample plus one; or 0 */
    ARRAY(uint32_t) threads; /* that have one, but for workers */
    const struct host_sample *worker;

    double idle_ns, sampled_ns, long_ns;
    struct idle_evidence evidence;
};

static bool is_ready(const struct host_sample *sample)
{
    return sample->state == THREAD_RUNNING || sample->state == THREAD_WAITING_FOR_CORE;
}

static int64_t end_of(const struct host_sample *sample)
{
    return sample->time + sample->duration;
}

static bool is_of_lane(const struct charger *charger, const struct host_sample *sample)
{
    return run_thread(charger->tree->run, sample->thread)->process ==
           charger->tree->scope->lane->process;
}

/* A blocked thread's readings were joined, and are taken apart again. */
static bool add_points(struct charger *charger, const bool *calls_cuda, struct error *err)
{
    for (uint32_t i = 0; i < charger->tree->run->host_samples.count; i++) {
        const struct host_sample *sample = &charger->samples[i];
        if (sample->is_worker || !calls_cuda[sample->thread] || !is_of_lane(charger, sample))
            continue;
        int64_t count = is_ready(sample) || sample->readings == 0 ? 1
                        : sample->readings < MOST_POINTS          ? sample->readings
                                                                  : MOST_POINTS;
        for (int64_t n = 0; n < count; n++)
            if (!ARRAY_PUSH(&charger->points, err,
                            (struct point){sample->time + sample->duration / count * n, i,
                                           (double)sample->duration / (double)count}))
                return false;
    }
    array_sort(charger->points.items, charger->points.count, sizeof(struct point),
               array_compare_int64);
    return true;
}

static bool list_points(struct charger *charger, struct error *err)
{
    const struct run *run = charger->tree->run;
    bool *calls_cuda = array_new(interner_count(&run->threads), sizeof *calls_cuda, err);
    for (size_t i = 0; calls_cuda && run->host_samples.count > 0 && i < run->calls.count; i++)
        calls_cuda[run->calls.thread[i]] = true;
    bool ok = calls_cuda && add_points(charger, calls_cuda, err);
    free(calls_cuda);
    return ok;
}

/* A server may start a thread for each request. */
static void forget_ended_threads(struct charger *charger, int64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < charger->threads.count; i++) {
        uint32_t thread = charger->threads.items[i];
        if (end_of(&charger->samples[charger->latest[thread] - 1]) >= time)
            charger->threads.items[kept++] = thread;
        else
            charger->latest[thread] = 0;
    }
    charger->threads.count = kept;
}

static bool catch_up(struct charger *charger, int64_t time, struct error *err)
{
    size_t count = charger->tree->run->host_samples.count;
    for (; charger->next_sample < count && charger->samples[charger->next_sample].time <= time;
         charger->next_sample++) {
        const struct host_sample *sample = &charger->samples[charger->next_sample];
        if (!is_of_lane(charger, sample))
            continue;
        if (sample->is_worker) {
            charger->worker = sample;
            continue;
        }
        if (!charger->latest[sample->thread] && !ARRAY_PUSH(&charger->threads, err, sample->thread))
            return false;
        charger->latest[sample->thread] = (uint32_t)charger->next_sample + 1;
    }
    return true;
}

/*
 * Nothing records who holds a lock. A thread that was blocked for most of the wait, and woke in the
 * same turn of the sampler, is the likeliest. Failing that, it is one that was running.
 */
static const struct host_sample *find_blocker(const struct charger *charger,
                                              const struct host_sample *waiter,
                                              const struct point *point)
{
    int64_t turn = (int64_t)point->ns;
    if (waiter->state == THREAD_BLOCKED_ON_CHILD)
        return charger->worker && end_of(charger->worker) + turn > point->time ? charger->worker
                                                                               : NULL;
    if (waiter->state != THREAD_BLOCKED_ON_LOCK && waiter->state != THREAD_WAITING_FOR_GIL)
        return NULL;
    const struct host_sample *running = NULL;
    for (size_t i = 0; i < charger->threads.count; i++) {
        const struct host_sample *other =
            &charger->samples[charger->latest[charger->threads.items[i]] - 1];
        if (other->thread == waiter->thread)
            continue;
        if (is_ready(other))
            running = running && running->frame != NO_ID ? running : other;
        else if (other->state > THREAD_BLOCKED_ON_LOCK && waiter->state == THREAD_BLOCKED_ON_LOCK &&
                 llabs(end_of(other) - end_of(waiter)) < turn / 4 &&
                 2 * other->duration >= waiter->duration)
            return other;
    }
    return running;
}

/* A queue or a condition may be waiting for input. A lock is always the program's own. */
static bool waits_for_news(const struct run *run, const struct host_sample *sample)
{
    enum { DEPTH = 4 };
    uint32_t id = sample->frame;
    for (int depth = 0; id != NO_ID && depth < DEPTH; depth++) {
        const struct frame *frame = run_frame(run, id);
        if (frame->line)
            return !frame->is_own;
        if (text_contains(run_string(run, frame->function), "mutex_lock"))
            return false;
        id = frame->caller;
    }
    return true;
}

static void weigh_evidence(struct charger *charger, const struct host_sample *sample,
                           const struct host_sample *blocker, double ns)
{
    bool is_relayed =
        sample->state == THREAD_BLOCKED_ON_LOCK && waits_for_news(charger->tree->run, sample);
    enum thread_state state = !is_relayed ? sample->state
                              : blocker   ? blocker->state
                                          : THREAD_UNKNOWN;
    charger->long_ns += ns;
    if (state == THREAD_BLOCKED_ON_DEVICE)
        charger->evidence.input += ns;
    /* A pipe can carry input too. */
    else if (state != THREAD_UNKNOWN && state != THREAD_SLEEPING &&
             (state != THREAD_BLOCKED_ON_CHILD || blocker))
        charger->evidence.own += ns;
}

static bool has_explaining_frame(const struct run *run, const struct host_sample *sample)
{
    return frame_that_explains(run, sample->frame) != NO_ID;
}

static bool charge(struct charger *charger, const struct point *point, bool is_long,
                   struct error *err)
{
    struct tree *tree = charger->tree;
    const struct host_sample *sample = &charger->samples[point->sample];
    /* The threads are read one after another, so a turn's other readings may come just later. */
    if (!catch_up(charger, point->time + (int64_t)point->ns / 4, err))
        return false;
    forget_ended_threads(charger, point->time - (int64_t)point->ns);
    const struct host_sample *blocker = find_blocker(charger, sample, point);
    if (is_long)
        weigh_evidence(charger, sample, blocker, point->ns);
    /* A framework's own thread, such as autograd's, only waits to be given work. */
    if (blocker && !has_explaining_frame(tree->run, sample)) {
        sample = blocker;
        blocker = NULL;
    }
    uint32_t node = NO_ID;
    if (!tree_enter_stack(tree, &node, sample->frame, err) ||
        !tree_enter_idle(tree, &node, sample, err) ||
        (blocker && !(tree_enter_stack(tree, &node, blocker->frame, err) &&
                      tree_enter_idle(tree, &node, blocker, err))))
        return false;
    tree->nodes.items[node].ns += point->ns;
    tree->nodes.items[node].variance += point->ns * point->ns;
    charger->sampled_ns += point->ns;
    return true;
}

static bool charge_gap(struct charger *charger, int64_t start, int64_t end, uint32_t next_call,
                       struct error *err)
{
    const struct run *run = charger->tree->run;
    bool is_long = end - start >= charger->tree->scope->long_stretch_ns;
    charger->idle_ns += (double)(end - start);
    for (; charger->next_point < charger->points.count; charger->next_point++) {
        const struct point *point = &charger->points.items[charger->next_point];
        if (point->time >= end)
            break;
        if (point->time >= start && next_call != NO_ID &&
            charger->samples[point->sample].thread == run->calls.thread[next_call] &&
            !charge(charger, point, is_long, err))
            return false;
    }
    return true;
}

static bool charge_gaps(struct charger *charger, struct error *err)
{
    const struct lane *lane = charger->tree->scope->lane;
    const step_list *steps = charger->tree->scope->steps;
    const struct gpu_ops *ops = &lane->run->ops;
    const struct step *step = steps->items, *last = ARRAY_END(steps);
    int64_t busy_until = INT64_MIN;
    for (size_t at = 0; at < lane->count && step < last; at++) {
        uint32_t op = lane_op_by_start(lane, at);
        for (; step < last; step++) {
            int64_t start = step->start > busy_until ? step->start : busy_until;
            int64_t end = step->end < ops->start[op] ? step->end : ops->start[op];
            if (step->state == STEP_STEADY && start < end &&
                !charge_gap(charger, start, end, ops->call[op], err))
                return false;
            if (step->end > ops->start[op])
                break;
        }
        busy_until = ops->end[op] > busy_until ? ops->end[op] : busy_until;
    }
    return true;
}

static bool scale_to_idle_time(struct charger *charger, struct error *err)
{
    struct tree *tree = charger->tree;
    if (!(charger->sampled_ns > 0)) {
        uint32_t node = NO_ID;
        if (!tree_enter_idle(tree, &node, NULL, err))
            return false;
        tree->nodes.items[node].ns = charger->idle_ns;
        return true;
    }
    double scale = charger->idle_ns / charger->sampled_ns;
    for (struct context *node = tree->nodes.items; node < ARRAY_END(&tree->nodes); node++) {
        node->ns *= node->kind == CONTEXT_IDLE ? scale : 1;
        node->variance *= node->kind == CONTEXT_IDLE ? scale * scale : 1;
    }
    return true;
}

bool tree_add_idle_time(struct tree *tree, struct idle_evidence *evidence, struct error *err)
{
    struct charger charger = {.tree = tree, .samples = tree->run->host_samples.items};
    charger.latest = array_new(interner_count(&tree->run->threads), sizeof *charger.latest, err);
    bool ok = charger.latest && list_points(&charger, err) && charge_gaps(&charger, err) &&
              scale_to_idle_time(&charger, err);
    if (charger.long_ns > 0)
        *evidence = (struct idle_evidence){charger.evidence.input / charger.long_ns,
                                           charger.evidence.own / charger.long_ns};
    free(charger.latest);
    ARRAY_FREE(&charger.points);
    ARRAY_FREE(&charger.threads);
    return ok;
}
