#include "parser/model/link.h"

#include "parser/model/order.h"

/* The calls in order of process, correlation ID and start. */
struct call_index {
    const struct run *run;
    uint32_t *order;
    size_t count;
    size_t last_found;
};

static int64_t key_of(uint32_t process, uint32_t correlation)
{
    return (int64_t)((uint64_t)process << 32 | correlation);
}

static int64_t key_of_call(const struct run *run, size_t call)
{
    return key_of(run_thread(run, run->calls.thread[call])->process, run->calls.correlation[call]);
}

static int64_t key_at(const struct call_index *index, size_t position)
{
    return key_of_call(index->run, index->order[position]);
}

static uint32_t *order_calls(const struct run *run, struct error *err)
{
    int64_t *keys = array_new(run->calls.count, sizeof *keys, err);
    if (!keys)
        return NULL;
    for (size_t call = 0; call < run->calls.count; call++)
        keys[call] = key_of_call(run, call);
    uint32_t *order = order_by_keys(keys, run->calls.count, err);
    free(keys);
    return order;
}

/* Where a runtime call wraps driver calls with its ID, only the outer one stays. */
static void drop_inner_calls(struct call_index *index)
{
    const struct api_calls *calls = &index->run->calls;
    for (size_t i = 0; i < calls->count; i++) {
        uint32_t call = index->order[i];
        if (index->count == 0 || key_at(index, index->count - 1) != key_at(index, i) ||
            calls->end[index->order[index->count - 1]] < calls->start[call])
            index->order[index->count++] = call;
    }
}

static bool comes_after(const struct call_index *index, size_t position, int64_t key, int64_t time)
{
    int64_t own = key_at(index, position);
    return own != key ? own > key : index->run->calls.start[index->order[position]] > time;
}

/*
 * IDs are 32 bits and come round again, so this is the latest call with the ID that had begun by
 * `time`. Where none had, the GPU's clock is a little off, and it is the first. Lookups come nearly
 * in order, so the search widens from the last result.
 */
static uint32_t find_call(struct call_index *index, uint32_t process, uint32_t correlation,
                          int64_t time)
{
    size_t count = index->count;
    if (correlation == 0 || count == 0)
        return NO_ID;
    int64_t key = key_of(process, correlation);
    size_t low = index->last_found;
    size_t high = low;
    for (size_t reach = 1; low > 0 && comes_after(index, low, key, time); reach *= 2)
        low = low > reach ? low - reach : 0;
    for (size_t reach = 1; high < count && !comes_after(index, high, key, time); reach *= 2)
        high = count - high > reach ? high + reach : count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (comes_after(index, middle, key, time))
            high = middle;
        else
            low = middle + 1;
    }
    if (low > 0 && key_at(index, low - 1) == key)
        low--;
    if (low == count || key_at(index, low) != key)
        return NO_ID;
    index->last_found = low;
    return index->order[low];
}

static uint32_t *new_id_column(size_t count, struct error *err)
{
    uint32_t *column = array_new(count, sizeof *column, err);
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
    struct call_index index = {.run = run, .order = order_calls(run, err)};
    if (!index.order)
        return false;
    drop_inner_calls(&index);
    struct gpu_ops *ops = &run->ops;
    for (size_t op = 0; op < ops->count; op++)
        ops->call[op] = find_call(&index, run_stream(run, ops->stream[op])->process, ops->call[op],
                                  ops->start[op]);
    bool ok = link_sites(run, &index, err) && link_stacks(run, &index, err);
    free(index.order);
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
    free(innermost);
    return true;
}
