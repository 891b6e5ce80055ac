#include "parser/model/link.h"

#include "parser/model/order.h"

/* The calls in order of process, correlation ID and start. */
struct call_index {
    const struct run *run;
    uint32_t *calls;
    uint32_t *ids; /* the correlation ID of each */
    struct shelf {
        size_t first, end, last_found;
    } * shelves; /* for each process, its part of those */
    size_t shelf_count;
};

/* Lists each process's calls in the order that they began. */
static void deal_calls(struct call_index *index)
{
    const struct run *run = index->run;
    for (size_t call = 0; call < run->calls.count; call++)
        index->shelves[run_thread(run, run->calls.thread[call])->process].end++;
    size_t total = 0;
    for (size_t process = 0; process < index->shelf_count; process++) {
        size_t count = index->shelves[process].end;
        index->shelves[process] = (struct shelf){total, total, total};
        total += count;
    }
    for (uint32_t call = 0; call < run->calls.count; call++) {
        size_t at = index->shelves[run_thread(run, run->calls.thread[call])->process].end++;
        index->calls[at] = call;
        index->ids[at] = run->calls.correlation[call];
    }
}

static bool sort_shelf(struct call_index *index, const struct shelf *shelf, struct error *err)
{
    uint32_t *calls = index->calls + shelf->first, *ids = index->ids + shelf->first;
    size_t count = shelf->end - shelf->first, in_order = 1;
    while (in_order < count && ids[in_order - 1] <= ids[in_order])
        in_order++;
    if (in_order >= count)
        return true;
    int64_t *keys = column_new(count, sizeof *keys, err);
    for (size_t i = 0; keys && i < count; i++)
        keys[i] = (int64_t)ids[i] << 31 | calls[i];
    uint32_t *order = keys ? order_by_keys(keys, count, err) : NULL;
    for (size_t i = 0; order && i < count; i++) {
        ids[i] = (uint32_t)(keys[order[i]] >> 31);
        calls[i] = (uint32_t)(keys[order[i]] & INT32_MAX);
    }
    bool ok = order != NULL;
    column_free(order);
    column_free(keys);
    return ok;
}

/* Where a runtime call wraps driver calls with its ID, only the outer one stays. */
static void drop_inner_calls(struct call_index *index, struct shelf *shelf)
{
    const struct api_calls *calls = &index->run->calls;
    size_t kept = shelf->first;
    for (size_t i = shelf->first; i < shelf->end; i++) {
        if (kept > shelf->first && index->ids[kept - 1] == index->ids[i] &&
            calls->end[index->calls[kept - 1]] >= calls->start[index->calls[i]])
            continue;
        index->ids[kept] = index->ids[i];
        index->calls[kept++] = index->calls[i];
    }
    shelf->end = kept;
}

static bool index_calls(struct call_index *index, struct error *err)
{
    const struct run *run = index->run;
    index->calls = column_new(run->calls.count, sizeof *index->calls, err);
    index->ids = column_new(run->calls.count, sizeof *index->ids, err);
    index->shelf_count = run->processes.count ? run->processes.count : 1;
    index->shelves = array_new(index->shelf_count, sizeof *index->shelves, err);
    if (!index->calls || !index->ids || !index->shelves)
        return false;
    deal_calls(index);
    for (size_t process = 0; process < index->shelf_count; process++) {
        if (!sort_shelf(index, &index->shelves[process], err))
            return false;
        drop_inner_calls(index, &index->shelves[process]);
    }
    return true;
}

static bool comes_after(const struct call_index *index, size_t position, uint32_t id, int64_t time)
{
    uint32_t own = index->ids[position];
    return own != id ? own > id : index->run->calls.start[index->calls[position]] > time;
}

/* The first position that comes after the ID at that time. It is seldom far from the last found. */
static size_t search(const struct call_index *index, const struct shelf *shelf, uint32_t id,
                     int64_t time)
{
    size_t low = shelf->last_found;
    size_t high = low;
    for (size_t reach = 1; low > shelf->first && comes_after(index, low, id, time); reach *= 2)
        low = low - shelf->first > reach ? low - reach : shelf->first;
    for (size_t reach = 1; high < shelf->end && !comes_after(index, high, id, time); reach *= 2)
        high = shelf->end - high > reach ? high + reach : shelf->end;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (comes_after(index, middle, id, time))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/*
 * IDs are 32 bits and come round again, so this is the latest call with the ID that had begun by
 * `time`. Where none had, the GPU's clock is a little off, and it is the first.
 */
static inline uint32_t find_call(struct call_index *index, uint32_t process, uint32_t id,
                                 int64_t time)
{
    if (id == 0)
        return NO_ID;
    struct shelf *shelf = &index->shelves[process];
    const uint32_t *ids = index->ids;
    size_t at = shelf->last_found + 1;
    /* Most often it is the very next call, and no other has its ID. */
    if (at + 1 >= shelf->end || ids[at] != id || ids[at - 1] == id || ids[at + 1] == id) {
        at = search(index, shelf, id, time);
        at -= at > shelf->first && ids[at - 1] == id;
        if (at == shelf->end || ids[at] != id)
            return NO_ID;
    }
    shelf->last_found = at;
    return index->calls[at];
}

static uint32_t *new_id_column(size_t count, struct error *err)
{
    uint32_t *column = column_new(count, sizeof *column, err);
    for (size_t i = 0; column && i < count; i++)
        column[i] = NO_ID;
    return column;
}

static bool link_sites(struct run *run, struct call_index *index, struct error *err)
{
    if (run->site_marks.count == 0)
        return true;
    run->calls.site = new_id_column(run->calls.count, err);
    if (!run->calls.site)
        return false;
    for (size_t i = 0; i < run->site_marks.count; i++) {
        const struct site_mark *mark = &run->site_marks.items[i];
        uint32_t call = find_call(index, mark->process, mark->correlation, INT64_MIN);
        if (call != NO_ID)
            run->calls.site[call] = mark->site;
    }
    ARRAY_FREE(&run->site_marks);
    return true;
}

/* For each frame, the site of the stack that ends in it. */
static bool choose_sites(struct run *run, uint32_t *sites, struct error *err)
{
    uint32_t count = interner_count(&run->frames);
    bool *reaches_own = array_new(count, sizeof *reaches_own, err);
    bool ok = reaches_own != NULL;
    for (uint32_t id = 0; ok && id < count; id++) {
        const struct frame *frame = run_frame(run, id);
        reaches_own[id] = frame->is_own || (frame->caller != NO_ID && reaches_own[frame->caller]);
        if (reaches_own[id] && !frame->is_own)
            sites[id] = sites[frame->caller];
        else
            ok = run_intern_site(run, (struct site){frame->file, frame->function, frame->line},
                                 &sites[id], err);
    }
    free(reaches_own);
    return ok;
}

static bool link_stacks(struct run *run, struct call_index *index, struct error *err)
{
    if (run->stack_marks.count == 0)
        return true;
    struct api_calls *calls = &run->calls;
    calls->frame = new_id_column(calls->count, err);
    if (!calls->site)
        calls->site = new_id_column(calls->count, err);
    uint32_t *sites = array_new(interner_count(&run->frames), sizeof *sites, err);
    bool ok = calls->frame && calls->site && sites && choose_sites(run, sites, err);
    for (size_t i = 0; ok && i < run->stack_marks.count; i++) {
        const struct stack_mark *mark = &run->stack_marks.items[i];
        uint32_t call = find_call(index, mark->process, mark->correlation, mark->time);
        if (call != NO_ID) {
            calls->frame[call] = mark->frame;
            calls->site[call] = sites[mark->frame];
        }
    }
    free(sites);
    ARRAY_FREE(&run->stack_marks);
    return ok;
}

bool link_correlations(struct run *run, struct error *err)
{
    struct call_index index = {.run = run};
    bool ok = index_calls(&index, err);
    struct gpu_ops *ops = &run->ops;
    for (size_t op = 0; ok && op < ops->count; op++)
        ops->call[op] = find_call(&index, run_stream(run, ops->stream[op])->process, ops->call[op],
                                  ops->start[op]);
    ok = ok && link_sites(run, &index, err) && link_stacks(run, &index, err);
    column_free(index.calls);
    column_free(index.ids);
    free(index.shelves);
    return ok;
}

/* Walks out from a thread's innermost range to the first that is still open at `time`. */
static uint32_t open_at(const struct run *run, uint32_t *innermost, int64_t time)
{
    while (*innermost != NO_ID && run->ranges.items[*innermost].end < time)
        *innermost = run->ranges.items[*innermost].parent;
    return *innermost;
}

static void enter_range(struct run *run, uint32_t *innermost_by_thread, size_t id)
{
    struct range *range = &run->ranges.items[id];
    uint32_t *innermost = &innermost_by_thread[range->thread];
    /* A range that ends just as this one starts is its neighbour, and no parent. */
    range->parent = open_at(run, innermost, range->start + (range->end > range->start));
    *innermost = (uint32_t)id;
}

bool link_ranges(struct run *run, struct error *err)
{
    if (run->ranges.count == 0)
        return true;
    struct api_calls *calls = &run->calls;
    calls->range = new_id_column(calls->count, err);
    uint32_t *innermost = calls->range ? new_id_column(interner_count(&run->threads), err) : NULL;
    if (!innermost)
        return false;
    size_t next = 0;
    for (size_t call = 0; call < calls->count; call++) {
        while (next < run->ranges.count && run->ranges.items[next].start <= calls->start[call])
            enter_range(run, innermost, next++);
        int64_t inside = calls->start[call] + (calls->end[call] > calls->start[call]);
        calls->range[call] = open_at(run, &innermost[calls->thread[call]], inside);
    }
    while (next < run->ranges.count)
        enter_range(run, innermost, next++);
    column_free(innermost);
    return true;
}
