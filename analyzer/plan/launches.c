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

static void list(struct launch_order *launches, bool kernels_only)
{
    const struct lane *lane = launches->lane;
    const struct run *run = lane->run;
    uint32_t previous_call = NO_ID, call_before_that = NO_ID;
    size_t next_wait = 0;
    unsigned marks = 0;
    for (size_t at = 0; at < lane->count; at++) {
        const struct work *work = lane_work_at(lane, at);
        if (kernels_only && !work_computes(work)) {
            marks |= (unsigned)(lane_input_at(lane, at) > 0) << AFTER_INPUT;
            marks |= (unsigned)(work->direction == COPY_DEVICE_TO_HOST) << AFTER_WAIT;
            continue;
        }
        uint32_t call = LANE_OP(lane, at, call);
        if (call != NO_ID && previous_call != NO_ID)
            marks |= waits_between(run, &next_wait, previous_call, call);
        /* Only a graph launches several kernels with one call. */
        if (call != NO_ID && call == previous_call && call != call_before_that)
            launches->items[launches->count - 1].marks |= 1U << STARTS_GRAPH;
        launches->items[launches->count++] =
            (struct launch){(uint32_t)at, LANE_OP(lane, at, work), marks};
        marks = 0;
        call_before_that = previous_call;
        previous_call = call == NO_ID ? previous_call : call;
    }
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

bool launch_order_make(struct launch_order *launches, const struct lane *lane, struct error *err)
{
    size_t count = MARK_COUNT + interner_count(&lane->run->works) + lane->tables->item_count;
    struct recurrence *recurrences = array_new(count, sizeof *recurrences, err);
    *launches = (struct launch_order){lane, column_new(lane->count, sizeof(struct launch), err),
                                      recurrences, 0, count};
    if (!launches->items || !recurrences)
        return false;
    list(launches, true);
    if (launches->count == 0)
        list(launches, false);
    for (uint32_t at = 0; at < launches->count; at++) {
        struct launch launch = launches->items[at];
        note(&recurrences[symbol_of_shape(launch)], at, launch);
        note(&recurrences[symbol_of_name(launches, launch)], at, launch);
        for (unsigned mark = 0; launch.marks >> mark; mark++)
            if (launch.marks >> mark & 1)
                note(&recurrences[mark], at, launch);
    }
    for (struct recurrence *next = recurrences; next < recurrences + count; next++) {
        /* What precedes the first and follows the last makes up one more step. */
        next->count++;
        cover(next, next->first + (uint32_t)launches->count - next->latest);
        next->count--;
        next->length /= fmax(next->covered, 1);
    }
    return true;
}

void launch_order_free(struct launch_order *launches)
{
    column_free(launches->items);
    free(launches->symbols);
}
