#include "analyzer/plan/markers.h"

#include <string.h>

#include "common/text.h"

#define PROFILER_STEP "ProfilerStep"

/* The outermost ranges of one name, numbers at its end aside. */
struct marker {
    const char *name;
    size_t count;
    int64_t open_until;
    size_t first_op, last_op; /* the span of its instances, in launch order */
    size_t ops_inside;
};

static size_t first_launched_from(const struct lane *lane, int64_t time)
{
    size_t at;
    BISECT(at, lane->count, lane_launch_at(lane, at) >= time);
    return at;
}

static bool is_in_lane(const struct range *range, const struct lane *lane)
{
    return lane->thread != NO_ID ? range->thread == lane->thread
                                 : run_thread(lane->run, range->thread)->process == lane->process;
}

static void add_instance(struct marker *marker, const struct range *range, const struct lane *lane)
{
    if (marker->count > 0 && range->start < marker->open_until)
        return;
    size_t first = first_launched_from(lane, range->start);
    if (marker->count++ == 0)
        marker->first_op = first;
    marker->open_until = range->end;
    marker->last_op = first_launched_from(lane, range->end);
    marker->ops_inside += marker->last_op - first;
}

/* 0 for a range that is no step, and more the likelier it is to be one. */
static double fitness_of(const struct marker *marker, const struct lane *lane, size_t work_count)
{
    if (text_starts_with(marker->name, PROFILER_STEP "#"))
        return marker->ops_inside > 0 ? 3 : 0;
    const struct parameters *parameters = lane->parameters;
    double share = (double)marker->ops_inside / (double)lane->count;
    double outside = 1 - (double)marker->ops_inside / (double)(marker->last_op - marker->first_op);
    if ((double)marker->count < parameters->least_repeats || share < parameters->least_coverage ||
        outside > parameters->slight_work)
        return 0;
    if (fmax(marker->count, work_count) < fmin(marker->count, work_count) * parameters->level_ratio)
        return 1 + share;
    bool sounds_right = strcasestr(marker->name, "step") || strcasestr(marker->name, "iter") ||
                        strcasestr(marker->name, "frame");
    return work_count == 0 || sounds_right ? share : 0;
}

static bool choose_marker(struct steps *steps, const struct lane *lane, size_t work_count,
                          struct error *err)
{
    const struct run *run = lane->run;
    struct interner stems = {0};
    ARRAY(struct marker) markers = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < run->ranges.count; i++) {
        const struct range *range = &run->ranges.items[i];
        if (range->kind != RANGE_MARKER || !is_in_lane(range, lane))
            continue;
        const char *name = run_string(run, range->name);
        uint32_t id;
        ok = interner_add(&stems, name, range_stem_length(name), &id, err) &&
             (id < markers.count || ARRAY_PUSH(&markers, err, (struct marker){.name = name}));
        if (ok && id < markers.count)
            add_instance(&markers.items[id], range, lane);
    }
    double best = 0;
    for (size_t i = 0; ok && i < markers.count; i++) {
        double fitness = fitness_of(&markers.items[i], lane, work_count);
        if (fitness > best) {
            best = fitness;
            steps->marker = markers.items[i].name;
            steps->marker_length = range_stem_length(steps->marker);
        }
    }
    interner_free(&stems);
    ARRAY_FREE(&markers);
    return ok;
}

static bool marks_a_step(const struct steps *steps, const char *name, const char *named_by_user)
{
    if (named_by_user)
        return range_name_matches(name, named_by_user);
    return strncmp(name, steps->marker, steps->marker_length) == 0 &&
           range_stem_length(name) == steps->marker_length;
}

bool steps_cut_at_markers(struct steps *steps, const struct lane *lane, const char *marker,
                          size_t work_count, struct error *err)
{
    const struct run *run = lane->run;
    steps->marker = marker;
    steps->marker_length = marker ? strlen(marker) : 0;
    if (!marker && !choose_marker(steps, lane, work_count, err))
        return false;
    int64_t open_until = INT64_MIN;
    for (size_t i = 0; steps->marker && i < run->ranges.count; i++) {
        const struct range *range = &run->ranges.items[i];
        if (range->end <= open_until || !is_in_lane(range, lane) ||
            !marks_a_step(steps, run_string(run, range->name), marker))
            continue;
        struct step step = {.start = later_of(range->start, lane->selection->from),
                            .first = (uint32_t)first_launched_from(lane, range->start),
                            .last = (uint32_t)first_launched_from(lane, range->end),
                            .thread = lane->thread};
        open_until = range->end;
        if (step.first == step.last)
            continue;
        if (steps->list.count > 0)
            steps->list.items[steps->list.count - 1].last = step.first;
        if (!ARRAY_PUSH(&steps->list, err, step))
            return false;
    }
    steps->is_marked_by_range = steps->list.count > 0;
    return true;
}

/* "answer" names a function, and also the method that Python calls "Service.answer". */
static bool names_function(const char *recorded, const char *wanted)
{
    size_t length = strcspn(wanted, "(");
    size_t recorded_length = strlen(recorded);
    const char *tail = recorded + (recorded_length > length ? recorded_length - length : 0);
    return strncmp(tail, wanted, length) == 0 && (tail == recorded || tail[-1] == '.');
}

/*
 * Stacks are sampled, so they cannot tell where one call of a function ends and the next begins.
 * But a kernel that is only ever launched inside the function recurs with its calls.
 */
bool spend_symbols_outside(const struct launch_order *launches, const char *function,
                           struct error *err)
{
    enum { SEEN_INSIDE = 1, SEEN_OUTSIDE = 2 };
    const struct run *run = launches->lane->run;
    uint8_t *seen = array_new(launches->symbol_count, sizeof *seen, err);
    bool *is_inside = seen ? array_new(interner_count(&run->frames), sizeof(bool), err) : NULL;
    for (uint32_t id = 0; is_inside && id < interner_count(&run->frames); id++) {
        const struct frame *frame = run_frame(run, id);
        is_inside[id] = (frame->caller != NO_ID && is_inside[frame->caller]) ||
                        names_function(run_string(run, frame->function), function);
    }
    for (size_t at = 0; is_inside && run->calls.frame && at < launches->count; at++) {
        struct launch launch = launches->items[at];
        uint32_t call = LANE_OP(launches->lane, launch.position, call);
        if (call == NO_ID || run->calls.frame[call] == NO_ID)
            continue;
        uint8_t where = is_inside[run->calls.frame[call]] ? SEEN_INSIDE : SEEN_OUTSIDE;
        seen[symbol_of_shape(launch)] |= where;
        seen[symbol_of_name(launches, launch)] |= where;
        for (unsigned mark = 0; mark < MARK_COUNT; mark++)
            seen[mark] |= launch.marks >> mark & 1 ? where : 0;
    }
    for (size_t symbol = 0; is_inside && symbol < launches->symbol_count; symbol++)
        launches->symbols[symbol].is_spent = seen[symbol] != SEEN_INSIDE;
    bool ok = is_inside != NULL;
    free(is_inside);
    free(seen);
    return ok;
}
