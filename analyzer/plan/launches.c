#include "analyzer/plan/launches.h"

#include <string.h>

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

static void list(struct launch_order *order, bool kernels_only)
{
    const struct lane *lane = order->lane;
    const struct run *run = lane->run;
    uint32_t previous_call = NO_ID, call_before_that = NO_ID;
    size_t next_wait = 0;
    unsigned marks = 0;
    for (size_t at = 0; at < lane->count; at++) {
        const struct work *work = lane_work_at(lane, at);
        if (kernels_only && !kind_computes(work->kind)) {
            marks |= (unsigned)(lane_input_at(lane, at) > 0) << AFTER_INPUT;
            marks |= (unsigned)(work->direction == COPY_DEVICE_TO_HOST) << AFTER_WAIT;
            continue;
        }
        uint32_t call = LANE_OP(lane, at, call);
        if (call != NO_ID && previous_call != NO_ID)
            marks |= waits_between(run, &next_wait, previous_call, call);
        /* Only a graph launches several kernels with one call. */
        if (call != NO_ID && call == previous_call && call != call_before_that)
            order->items[order->count - 1].marks |= 1U << STARTS_GRAPH;
        order->items[order->count++] =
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

/* `is_inside` is NULL for a launch that has no stack. */
static void note(struct recurrence *recurrence, uint32_t at, unsigned marks, const bool *is_inside)
{
    if (recurrence->count++ == 0)
        recurrence->first = at;
    else
        cover(recurrence, at - recurrence->latest);
    recurrence->latest = at;
    recurrence->after_input += marks >> AFTER_INPUT & 1;
    recurrence->after_wait += marks >> AFTER_WAIT & 1;
    recurrence->is_inside |= is_inside && *is_inside;
    recurrence->is_outside |= is_inside && !*is_inside;
}

static void note_all(const struct launch_order *order, const bool *frame_is_inside)
{
    const uint32_t *frames = frame_is_inside ? order->lane->run->calls.frame : NULL;
    struct recurrence *symbols = order->symbols.items;
    for (uint32_t at = 0; at < order->count; at++) {
        struct launch launch = order->items[at];
        uint32_t call = frames ? LANE_OP(order->lane, launch.position, call) : NO_ID;
        const bool *is_inside =
            call == NO_ID || frames[call] == NO_ID ? NULL : &frame_is_inside[frames[call]];
        note(&symbols[symbol_of_shape(launch)], at, launch.marks, is_inside);
        note(&symbols[symbol_of_name(order, launch)], at, launch.marks, is_inside);
        for (unsigned mark = 0; launch.marks >> mark; mark++)
            if (launch.marks >> mark & 1)
                note(&symbols[mark], at, launch.marks, is_inside);
    }
}

/* "answer" names a function, and also the method that Python calls "Service.answer". */
static void find_frames_inside(bool *is_inside, const struct run *run, const char *function)
{
    size_t length = strcspn(function, "(");
    for (uint32_t id = 0; id < interner_count(&run->frames); id++) {
        const struct frame *frame = run_frame(run, id);
        const char *name = run_string(run, frame->function);
        const char *tail = name + (strlen(name) > length ? strlen(name) - length : 0);
        is_inside[id] = (frame->caller != NO_ID && is_inside[frame->caller]) ||
                        (!strncmp(tail, function, length) && (tail == name || tail[-1] == '.'));
    }
}

/*
 * Stacks are sampled, so they cannot tell where one call of a function ends and the next begins.
 * But a kernel that is only ever launched inside the function recurs with its calls.
 */
bool launch_order_make(struct launch_order *order, const struct lane *lane, const char *function,
                       struct arena *arena, struct error *err)
{
    size_t count = MARK_COUNT + interner_count(&lane->run->works) + lane->tables->item_count;
    bool *is_inside = arena_new(arena, interner_count(&lane->run->frames), sizeof(bool), err);
    *order = (struct launch_order){
        lane, lane->parameters, column_new(lane->count, sizeof(struct launch), err),
        .symbols = {arena_new(arena, count, sizeof(struct recurrence), err), count, count}};
    if (!is_inside || !order->items || !order->symbols.items)
        return false;
    if (function)
        find_frames_inside(is_inside, lane->run, function);
    list(order, true);
    if (order->count == 0)
        list(order, false);
    note_all(order, function ? is_inside : NULL);
    double best = 0;
    for (struct recurrence *it = order->symbols.items; it < ARRAY_END(&order->symbols); it++) {
        /* What precedes the first and follows the last makes up one more step. */
        it->count++;
        cover(it, it->first + (uint32_t)order->count - it->latest);
        it->count--;
        it->length /= fmax(it->covered, 1);
        it->is_spent = it->count < lane->parameters->least_repeats ||
                       (function && (it->is_outside || !it->is_inside));
        best = it->is_spent ? best : fmax(best, it->covered);
    }
    for (struct recurrence *it = order->symbols.items; it < ARRAY_END(&order->symbols); it++)
        it->is_spent |= it->covered < lane->parameters->least_coverage * best;
    return true;
}
