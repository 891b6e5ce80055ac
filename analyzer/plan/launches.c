#include "analyzer/plan/launches.h"

#include <math.h>

/*
 * Only the two launching threads count: a polling thread's waits say nothing of the loop. `next` is
 * where to look in the run's waits, and is kept from one launch to the next.
 */
static unsigned waits_between(const struct run *run, size_t *next, uint32_t earlier, uint32_t later)
{
    const uint32_t *waits = run->waits.items, *threads = run->calls.thread;
    unsigned marks = 0;
    while (*next > 0 && waits[*next - 1] > earlier)
        --*next;
    for (; *next < run->waits.count && waits[*next] < later; ++*next) {
        uint32_t wait = waits[*next];
        if (wait > earlier &&
            (threads[wait] == threads[earlier] || threads[wait] == threads[later]))
            marks |= 1U << (marks ? AFTER_SECOND_WAIT : AFTER_WAIT);
    }
    return marks;
}

static void list(struct launches *launches, bool kernels_only)
{
    const struct lane *lane = launches->lane;
    const struct run *run = lane->run;
    uint32_t previous_call = NO_ID, call_before_that = NO_ID;
    size_t next_wait = 0;
    unsigned marks = 0;
    for (size_t at = 0; at < lane->count; at++) {
        const struct work *work = run_work(run, lane_work_at(lane, at));
        if (kernels_only && !work_computes(work)) {
            marks |= (unsigned)(lane_input_at(lane, at) > 0) << AFTER_INPUT;
            marks |= (unsigned)(work->direction == COPY_DEVICE_TO_HOST) << AFTER_WAIT;
            continue;
        }
        uint32_t call = run->ops.call[lane->by_launch[at]];
        if (call != NO_ID && previous_call != NO_ID)
            marks |= waits_between(run, &next_wait, previous_call, call);
        /* Only a graph launches several kernels with one call. */
        if (call != NO_ID && call == previous_call && call != call_before_that)
            launches->items[launches->count - 1].marks |= 1U << STARTS_GRAPH;
        launches->items[launches->count++] =
            (struct launch){(uint32_t)at, lane_work_at(lane, at), marks};
        marks = 0;
        call_before_that = previous_call;
        previous_call = call == NO_ID ? previous_call : call;
    }
}

bool launches_list(struct launches *launches, const struct lane *lane, struct error *err)
{
    *launches = (struct launches){lane, column_new(lane->count, sizeof *launches->items, err), 0};
    if (!launches->items)
        return false;
    list(launches, true);
    if (launches->count == 0)
        list(launches, false);
    return true;
}

size_t launches_symbol_count(const struct launches *launches)
{
    const struct lane *lane = launches->lane;
    return MARK_COUNT + interner_count(&lane->run->works) + lane->tables->item_count;
}

/*
 * Of two neighbouring lengths, the shorter counts as covered. So a symbol that comes once a step
 * covers the whole loop, and one that comes twice in a row, or in start-up alone, covers little.
 */
static void cover(struct recurrence *recurrence, uint32_t length)
{
    double even = length < recurrence->latest_length ? length : recurrence->latest_length;
    double times = recurrence->count == 3 ? 2 : 1; /* for the first length too */
    recurrence->covered += times * even;
    recurrence->length += times * even * even;
    recurrence->latest_length = length;
}

static void note(struct recurrence *recurrence, uint32_t at, struct launch launch)
{
    if (recurrence->count++ == 0)
        recurrence->first = at;
    else
        cover(recurrence, at - recurrence->latest);
    recurrence->latest = at;
    recurrence->after_input += launch.marks >> AFTER_INPUT & 1;
    recurrence->after_wait += launch.marks >> AFTER_WAIT & 1;
}

struct recurrence *launches_recurrences(const struct launches *launches, struct error *err)
{
    size_t count = launches_symbol_count(launches);
    struct recurrence *recurrences = array_new(count, sizeof *recurrences, err);
    for (uint32_t at = 0; recurrences && at < launches->count; at++) {
        struct launch launch = launches->items[at];
        note(&recurrences[symbol_of_shape(launch)], at, launch);
        note(&recurrences[symbol_of_name(launches, launch)], at, launch);
        for (unsigned mark = 0; launch.marks >> mark; mark++)
            if (launch.marks >> mark & 1)
                note(&recurrences[mark], at, launch);
    }
    for (struct recurrence *next = recurrences; next && next < recurrences + count; next++) {
        /* What precedes the first and follows the last makes up one more step. */
        next->count++;
        cover(next, next->first + (uint32_t)launches->count - next->latest);
        next->count--;
        next->length /= fmax(next->covered, 1);
    }
    return recurrences;
}
