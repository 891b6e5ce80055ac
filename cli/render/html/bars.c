#include "cli/render/html/bars.h"

/* A thread or a stream. */
struct track {
    int64_t weight; /* its time in the step, and 1 for each event */
    int64_t last_end;
    size_t lane;
    bool has_lane;
};

struct walk {
    struct bars *bars;
    const struct digest *digest;
    const struct step *step;
    struct track *threads, *streams;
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

static bool add_bar(struct walk *walk, struct bar_lane *lane, struct bar bar)
{
    size_t count = lane->bars.count;
    if (count > 0 && merge_into(&lane->bars.items[count - 1], bar, walk->grain_ns))
        return true;
    walk->bar_count++;
    return ARRAY_PUSH(&lane->bars, walk->err, bar);
}

/* A track's events come in the order of their starts. */
static bool visit(struct walk *walk, struct track *track, int64_t start, int64_t end, uint32_t what)
{
    const struct step *step = walk->step;
    start = (start > step->start ? start : step->start) - step->start;
    end = (end < step->end ? end : step->end) - step->start;
    if (!walk->only_weighs)
        return add_bar(walk, &walk->bars->lanes[track->lane],
                       (struct bar){start, end, end - start, end - start, 1, what});
    track->weight += end - start + 1;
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
    const struct run *run = walk->digest->run;
    const struct api_calls *calls = &run->calls;
    for (size_t i = 0; i < interner_count(&run->threads); i++)
        walk->threads[i].last_end = walk->step->start;
    for (size_t i = 0; i < calls->count && calls->start[i] < walk->step->end && has_room(walk);
         i++) {
        struct track *thread = &walk->threads[calls->thread[i]];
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
    const struct run *run = walk->digest->run;
    const struct gpu_ops *ops = &run->ops;
    for (size_t i = 0; i < ops->count && ops->start[i] < walk->step->end && has_room(walk); i++) {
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

/* Gaps are in order, but each is shared out from its end. */
static bool walk_idle_time(struct walk *walk)
{
    const idle_spans *spans = &walk->digest->typical_idle;
    struct track track = {.lane = IDLE_LANE};
    for (size_t first = 0, next = 1; first < spans->count && has_room(walk); first = next++) {
        while (next < spans->count && spans->items[next].start < spans->items[next - 1].start)
            next++;
        for (size_t i = next; i-- > first;)
            if (!visit(walk, &track, spans->items[i].start, spans->items[i].end,
                       spans->items[i].owner))
                return false;
    }
    return true;
}

static bool walk_host(struct walk *walk)
{
    return walk_calls(walk) && walk_idle_time(walk);
}

/* Doubles the grain until the bars fit. One longer than the step leaves a bar a lane, so it ends.
 */
static bool fill_lanes(struct walk *walk, bool (*walk_events)(struct walk *), size_t first_lane,
                       size_t end_lane, int64_t *grain_ns)
{
    int64_t least_grain_ns = (walk->step->end - walk->step->start) / (int64_t)walk->most_bars + 1;
    for (*grain_ns = 0;; *grain_ns = *grain_ns ? 2 * *grain_ns : least_grain_ns) {
        walk->grain_ns = *grain_ns;
        walk->bar_count = 0;
        for (size_t i = first_lane; i < end_lane; i++)
            walk->bars->lanes[i].bars.count = 0;
        if (!walk_events(walk))
            return false;
        if (has_room(walk))
            return true;
    }
}

/* The busiest gets `last_lane`, and the others those before it. The first may have to be shared. */
static void give_lanes(struct walk *walk, bool are_threads, size_t first_lane, size_t last_lane)
{
    const struct run *run = walk->digest->run;
    struct track *tracks = are_threads ? walk->threads : walk->streams;
    uint32_t count = interner_count(are_threads ? &run->threads : &run->streams);
    for (size_t at = last_lane + 1; at-- > first_lane;) {
        uint32_t busiest = NO_ID;
        size_t waiting = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (tracks[i].has_lane || tracks[i].weight == 0)
                continue;
            waiting++;
            tracks[i].lane = at;
            busiest = busiest == NO_ID || tracks[i].weight > tracks[busiest].weight ? i : busiest;
        }
        if (busiest == NO_ID)
            return;
        tracks[busiest].has_lane = true;
        struct bar_lane *lane = &walk->bars->lanes[at];
        lane->number =
            are_threads ? run_thread(run, busiest)->number : run_stream(run, busiest)->number;
        lane->sharer_count = at == first_lane ? waiting : 1;
    }
}

bool bars_find(struct bars *bars, const struct digest *digest, const struct step *step,
               struct error *err)
{
    *bars = (struct bars){0};
    size_t thread_count = interner_count(&digest->run->threads);
    struct track *tracks =
        array_new(thread_count + interner_count(&digest->run->streams), sizeof *tracks, err);
    if (!tracks)
        return false;
    struct walk walk = {.bars = bars,
                        .digest = digest,
                        .step = step,
                        .threads = tracks,
                        .streams = tracks + thread_count,
                        .only_weighs = true,
                        .most_bars = MOST_WORK_BARS,
                        .err = err};
    bool ok = walk_work(&walk) && walk_calls(&walk);
    give_lanes(&walk, true, 0, IDLE_LANE - 1);
    give_lanes(&walk, false, IDLE_LANE + 1, LANE_COUNT - 1);
    walk.only_weighs = false;
    ok = ok && fill_lanes(&walk, walk_work, IDLE_LANE + 1, LANE_COUNT, &bars->work_grain_ns);
    walk.most_bars = MOST_BARS - walk.bar_count;
    ok = ok && fill_lanes(&walk, walk_host, 0, IDLE_LANE + 1, &bars->host_grain_ns);
    free(tracks);
    return ok;
}

void bars_free(struct bars *bars)
{
    for (size_t i = 0; i < LANE_COUNT; i++)
        ARRAY_FREE(&bars->lanes[i].bars);
}
