#include "analyzer/account/idle.h"

#include <string.h>

#include "analyzer/stats/quantile.h"

enum {
    LAUNCH_SAMPLE = 1024,
    SHORTEST_LONG_STRETCH_NS = 250000,
    LAUNCHES_IN_LONG_STRETCH = 20, /* so that the limit grows on a slow CPU */
    SLOWEST_TRIVIAL_CALL_NS = 5000000,
};

/*
 * Tools differ in which trivial calls they record, so those count as host time under all of them.
 * One that takes milliseconds is creating the context.
 */
static enum owner owner_of_call(const struct host_view *view, size_t call)
{
    const struct run *run = view->run;
    enum owner owner = owner_of_api(run_api_kind(run, run->calls.api[call]));
    if (owner == OWNER_SYNC && view->dla_is_active)
        return OWNER_UNKNOWN;
    bool is_slow = run->calls.end[call] - run->calls.start[call] > SLOWEST_TRIVIAL_CALL_NS;
    return owner == OWNER_HOST && is_slow ? OWNER_LOAD : owner;
}

/* The lower quartile, since a launch blocks whenever the queue is full. */
static int64_t usual_launch_time(const struct host_view *view, const struct selection *selection)
{
    const struct run *run = view->run;
    int64_t sample[LAUNCH_SAMPLE];
    size_t count = 0;
    size_t first = 0, end = run->ops.count;
    while (first < end && !selection_holds_op(selection, first))
        first++;
    while (first < end && !selection_holds_op(selection, end - 1))
        end--;
    size_t stride = (end - first) / LAUNCH_SAMPLE + 1;
    for (size_t op = first; op < end; op += stride) {
        uint32_t call = run->ops.call[op];
        if (call != NO_ID && owner_of_call(view, call) == OWNER_LAUNCH)
            sample[count++] = run->calls.end[call] - run->calls.start[call];
    }
    return count ? quantile_of(sample, count, 0.25) : UNKNOWN;
}

static bool run_used_dla(const struct run *run)
{
    for (size_t i = 0; i < run->samples.count; i++)
        if (run->samples.items[i].reading.values[GAUGE_DLA_ACTIVE] > 0)
            return true;
    return false;
}

bool host_view_make(struct host_view *view, const struct selection *selection, struct error *err)
{
    const struct run *run = selection->run;
    enum { SLOWEST_PLAIN_LAUNCH_NS = 100000 }; /* a graph's launch can take far longer */
    *view = (struct host_view){.run = run, .dla_is_active = run_used_dla(run)};
    view->launch_ns = usual_launch_time(view, selection);
    if (view->launch_ns > SLOWEST_PLAIN_LAUNCH_NS)
        view->launch_ns = SLOWEST_PLAIN_LAUNCH_NS;
    view->long_stretch_ns = SHORTEST_LONG_STRETCH_NS;
    if (view->launch_ns > SHORTEST_LONG_STRETCH_NS / LAUNCHES_IN_LONG_STRETCH)
        view->long_stretch_ns = LAUNCHES_IN_LONG_STRETCH * view->launch_ns;
    size_t thread_count = interner_count(&run->threads);
    view->previous = column_new(run->calls.count, sizeof *view->previous, err);
    uint32_t *latest = view->previous ? array_new(thread_count, sizeof *latest, err) : NULL;
    if (!latest)
        return false;
    memset(latest, 0xff, thread_count * sizeof *latest);
    for (size_t call = 0; call < run->calls.count; call++) {
        uint32_t *before = &latest[run->calls.thread[call]];
        view->previous[call] = *before;
        bool is_nested = *before != NO_ID && run->calls.end[call] <= run->calls.end[*before];
        if (!is_nested && owner_of_call(view, call) != OWNER_HOST)
            *before = (uint32_t)call;
    }
    free(latest);
    return true;
}

void host_view_free(struct host_view *view)
{
    column_free(view->previous);
}

/* A gap, given away piece by piece from its end. */
struct remainder {
    int64_t start, end;
    struct idle_split *split;
    idle_spans *spans;
    bool ok;
    struct error *err;
};

static inline int64_t give_from(struct remainder *gap, int64_t time, enum owner owner)
{
    time = time > gap->start ? time : gap->start;
    if (time >= gap->end)
        return 0;
    int64_t given = gap->end - time;
    gap->split->ns[owner] += given;
    if (gap->spans && gap->ok)
        gap->ok = ARRAY_PUSH(gap->spans, gap->err, (struct idle_span){time, gap->end, owner});
    gap->end = time;
    return given;
}

static void trace_back(struct remainder *gap, const struct host_view *view, uint32_t later)
{
    const struct api_calls *calls = &view->run->calls;
    struct idle_split *split = gap->split;
    int64_t longest_stretch = 0;
    int64_t longest_allocation = 0;
    for (uint32_t call; gap->end > gap->start; later = call) {
        call = view->previous[later];
        int64_t stretch = give_from(gap, call == NO_ID ? gap->start : calls->end[call], OWNER_HOST);
        if (stretch > longest_stretch) {
            longest_stretch = stretch;
            split->before_longest_stretch = call;
            split->after_longest_stretch = later;
        }
        if (call == NO_ID || calls->end[call] < gap->start)
            break;
        enum owner owner = owner_of_call(view, call);
        int64_t inside = give_from(gap, calls->start[call], owner);
        if (owner == OWNER_SYNC)
            split->wait = call;
        if (owner == OWNER_SYNC && calls->start[call] < gap->start)
            split->draining_wait = call;
        if (owner == OWNER_ALLOC && inside > longest_allocation) {
            longest_allocation = inside;
            split->longest_allocation = call;
        }
    }
}

bool idle_split_gap(struct idle_split *split, const struct host_view *view, int64_t start,
                    int64_t end, uint32_t next_call, idle_spans *spans, struct error *err)
{
    *split = (struct idle_split){
        .draining_wait = NO_ID,
        .wait = NO_ID,
        .longest_allocation = NO_ID,
        .before_longest_stretch = NO_ID,
        .after_longest_stretch = NO_ID,
    };
    struct remainder gap = {start, end, split, spans, true, err};
    if (next_call == NO_ID) {
        give_from(&gap, start, OWNER_UNKNOWN);
        return gap.ok;
    }
    const struct api_calls *calls = &view->run->calls;
    enum owner owner = owner_of_call(view, next_call);
    give_from(&gap, calls->end[next_call], OWNER_QUEUED);
    split->in_next_call =
        give_from(&gap, calls->start[next_call], owner == OWNER_HOST ? OWNER_LAUNCH : owner);
    trace_back(&gap, view, next_call);
    return gap.ok;
}
