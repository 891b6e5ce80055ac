/* Copies one step out of the run, as the bars of a timeline. */
#include "analyzer/account/sources.h"

/* A thread or a stream. */
struct producer {
    int64_t weight; /* its time in the step, and 1 for each event */
    int64_t last_end;
    size_t track;
    bool has_track;
};

struct walk {
    struct typical_step *typical;
    const struct run *run;
    const idle_spans *idle;
    size_t first_call, first_op; /* no earlier one reaches into the step */
    const struct digest *digest;
    const struct step *step;
    struct producer *threads, *streams;
    bool only_weighs;
    int64_t grain_ns;
    size_t bar_count, most_bars;
    struct error *err;
};

/* False if together they would span a grain or more. */
static bool merge_into(struct bar *last, struct bar bar, int64_t grain_ns)
{
    int64_t end = last->end > bar.end ? last->end : bar.end;
    if (end - last->start >= grain_ns)
        return false;
    last->end = end;
    last->count++;
    last->filled_ns += bar.filled_ns;
    if (bar.longest_ns > last->longest_ns) {
        last->longest_ns = bar.longest_ns;
        last->what = bar.what;
    }
    return true;
}

static bool add_bar(struct walk *walk, struct bar_track *track, struct bar bar)
{
    size_t count = track->bars.count;
    if (count > 0 && merge_into(&track->bars.items[count - 1], bar, walk->grain_ns))
        return true;
    walk->bar_count++;
    return ARRAY_PUSH(&track->bars, walk->err, bar);
}

/* A producer's events come in the order of their starts. */
static bool visit(struct walk *walk, struct producer *producer, int64_t start, int64_t end,
                  uint32_t what)
{
    const struct step *step = walk->step;
    start = (start > step->start ? start : step->start) - step->start;
    end = (end < step->end ? end : step->end) - step->start;
    if (!walk->only_weighs)
        return add_bar(walk, &walk->typical->tracks[producer->track],
                       (struct bar){start, end, end - start, end - start, 1, what});
    producer->weight += end - start + 1;
    return true;
}

static bool has_room(const struct walk *walk)
{
    return walk->bar_count <= walk->most_bars;
}

/* As the accounting does, this leaves out trivial calls, and those inside another. */
static bool walk_calls(struct walk *walk)
{
    uint32_t process = walk->digest->lanes[walk->digest->slowest_lane].process;
    const struct run *run = walk->run;
    const struct api_calls *calls = &run->calls;
    for (size_t i = 0; i < interner_count(&run->threads); i++)
        walk->threads[i].last_end = walk->step->start;
    for (size_t i = walk->first_call;
         i < calls->count && calls->start[i] < walk->step->end && has_room(walk); i++) {
        struct producer *thread = &walk->threads[calls->thread[i]];
        if (calls->end[i] <= thread->last_end || run_api_kind(run, calls->api[i]) == API_OTHER ||
            run_thread(run, calls->thread[i])->process != process)
            continue;
        thread->last_end = calls->end[i];
        if (!visit(walk, thread, calls->start[i], calls->end[i], (uint32_t)i))
            return false;
    }
    return true;
}

static bool walk_work(struct walk *walk)
{
    const struct lane_summary *lane = &walk->digest->lanes[walk->digest->slowest_lane];
    const struct run *run = walk->run;
    const struct gpu_ops *ops = &run->ops;
    for (size_t i = walk->first_op;
         i < ops->count && ops->start[i] < walk->step->end && has_room(walk); i++) {
        if (ops->end[i] <= walk->step->start)
            continue;
        const struct stream *stream = run_stream(run, ops->stream[i]);
        if (stream->process == lane->process && stream->device == lane->device &&
            walk->digest->tables.item_of_work[ops->work[i]] != NO_ID &&
            !visit(walk, &walk->streams[ops->stream[i]], ops->start[i], ops->end[i], ops->work[i]))
            return false;
    }
    return true;
}

/* Gaps are in order, but the spans within a gap are listed from its end. */
static bool walk_idle_time(struct walk *walk)
{
    const idle_spans *spans = walk->idle;
    struct producer idle = {.track = IDLE_TRACK};
    for (size_t first = 0, next = 1; first < spans->count && has_room(walk); first = next++) {
        while (next < spans->count && spans->items[next].start < spans->items[next - 1].start)
            next++;
        for (size_t i = next; i-- > first;)
            if (!visit(walk, &idle, spans->items[i].start, spans->items[i].end,
                       spans->items[i].owner))
                return false;
    }
    return true;
}

static bool walk_host(struct walk *walk)
{
    return walk_calls(walk) && walk_idle_time(walk);
}

/* Doubles the grain until the bars fit. That ends, since a long grain leaves one bar a track. */
static bool fill_tracks(struct walk *walk, bool (*walk_events)(struct walk *), size_t first_track,
                        size_t end_track, int64_t *grain_ns)
{
    int64_t least_grain_ns = (walk->step->end - walk->step->start) / (int64_t)walk->most_bars + 1;
    for (*grain_ns = 0;; *grain_ns = *grain_ns ? 2 * *grain_ns : least_grain_ns) {
        walk->grain_ns = *grain_ns;
        walk->bar_count = 0;
        for (size_t i = first_track; i < end_track; i++)
            walk->typical->tracks[i].bars.count = 0;
        if (!walk_events(walk))
            return false;
        if (has_room(walk))
            return true;
    }
}

/* From `last_track` down, the busiest first. All that are left over share `first_track`. */
static void give_tracks(struct walk *walk, bool are_threads, size_t first_track, size_t last_track)
{
    const struct run *run = walk->run;
    struct producer *producers = are_threads ? walk->threads : walk->streams;
    uint32_t count = interner_count(are_threads ? &run->threads : &run->streams);
    for (size_t at = last_track + 1; at-- > first_track;) {
        uint32_t busiest = NO_ID;
        size_t waiting = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (producers[i].has_track || producers[i].weight == 0)
                continue;
            waiting++;
            producers[i].track = at;
            busiest =
                busiest == NO_ID || producers[i].weight > producers[busiest].weight ? i : busiest;
        }
        if (busiest == NO_ID)
            return;
        producers[busiest].has_track = true;
        struct bar_track *track = &walk->typical->tracks[at];
        track->number =
            are_threads ? run_thread(run, busiest)->number : run_stream(run, busiest)->number;
        track->sharer_count = at == first_track ? waiting : 1;
    }
}

static size_t first_ending_after(const int64_t *ends, size_t count, int64_t time)
{
    size_t first = 0;
    while (first < count && ends[first] <= time)
        first++;
    return first;
}

static bool make_bars(struct walk *walk)
{
    const struct run *run = walk->run;
    struct typical_step *typical = walk->typical;
    size_t thread_count = interner_count(&run->threads);
    walk->threads =
        array_new(thread_count + interner_count(&run->streams), sizeof *walk->threads, walk->err);
    if (!walk->threads)
        return false;
    walk->streams = walk->threads + thread_count;
    walk->first_call = first_ending_after(run->calls.end, run->calls.count, walk->step->start);
    walk->first_op = first_ending_after(run->ops.end, run->ops.count, walk->step->start);
    walk->most_bars = MOST_WORK_BARS;
    walk->only_weighs = true;
    bool ok = walk_work(walk) && walk_calls(walk);
    give_tracks(walk, true, 0, IDLE_TRACK - 1);
    give_tracks(walk, false, IDLE_TRACK + 1, TRACK_COUNT - 1);
    walk->only_weighs = false;
    ok = ok && fill_tracks(walk, walk_work, IDLE_TRACK + 1, TRACK_COUNT, &typical->work_grain_ns);
    walk->most_bars = MOST_BARS - walk->bar_count;
    ok = ok && fill_tracks(walk, walk_host, 0, IDLE_TRACK + 1, &typical->host_grain_ns);
    free(walk->threads);
    return ok;
}

/* Bars with the same API and place share one entry of `calls`. */
static bool list_call(struct digest *digest, const struct run *run, struct interner *keys,
                      struct bar *bar, struct error *err)
{
    struct {
        uint32_t api;
        struct place_ids place;
    } key = {run->calls.api[bar->what], place_of_call(run, bar->what)};
    if (!interner_add(keys, &key, sizeof key, &bar->what, err))
        return false;
    if (bar->what < digest->typical.calls.count)
        return true;
    struct step_call call = {run_api_name(run, key.api), owner_of_api(run_api_kind(run, key.api)),
                             place_in_run(run, key.place)};
    return arena_copy_string(&digest->arena, &call.name, err) &&
           place_copy_strings(&call.place, &digest->arena, err) &&
           ARRAY_PUSH(&digest->typical.calls, err, call);
}

static bool list_work(struct digest *digest, const struct run *run, struct interner *keys,
                      struct bar *bar, struct error *err)
{
    struct step_work work = {digest->tables.item_of_work[bar->what],
                             run_work(run, bar->what)->shape};
    return interner_add(keys, &work, sizeof work, &bar->what, err) &&
           (bar->what < digest->typical.works.count ||
            ARRAY_PUSH(&digest->typical.works, err, work));
}

/* Turns each bar's `what` from an ID in the run into an index into the step's own lists. */
static bool list_subjects(struct digest *digest, const struct run *run, struct error *err)
{
    struct interner calls = {0};
    struct interner works = {0};
    bool ok = true;
    for (size_t at = 0; at < TRACK_COUNT; at++) {
        struct bar_track *track = &digest->typical.tracks[at];
        for (size_t i = 0; ok && at != IDLE_TRACK && i < track->bars.count; i++)
            ok = at < IDLE_TRACK ? list_call(digest, run, &calls, &track->bars.items[i], err)
                                 : list_work(digest, run, &works, &track->bars.items[i], err);
    }
    interner_free(&calls);
    interner_free(&works);
    return ok;
}

bool account_typical_step(struct digest *digest, const struct run *run, size_t index,
                          const uint32_t *ops, size_t op_count, const idle_spans *idle,
                          struct error *err)
{
    const struct step *step = &digest->steps.list.items[index];
    struct typical_step *typical = &digest->typical;
    typical->index = index;
    typical->ns = step->end - step->start;
    uint32_t call = op_count > 0 ? run->ops.call[ops[0]] : NO_ID;
    typical->lead_ns = call == NO_ID ? UNKNOWN : run->ops.start[ops[0]] - run->calls.start[call];
    for (size_t i = 0; i < op_count && i < LONGEST_SEQUENCE; i++)
        if (!ARRAY_PUSH(&typical->sequence, err,
                        digest->tables.item_of_work[run->ops.work[ops[i]]]))
            return false;
    struct walk walk = {
        .typical = typical, .run = run, .idle = idle, .digest = digest, .step = step, .err = err};
    return make_bars(&walk) && list_subjects(digest, run, err);
}
