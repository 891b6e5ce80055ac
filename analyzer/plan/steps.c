#include "analyzer/plan/steps.h"

#include <string.h>

/* Of a copy; any other op has size 1. */
static double size_at(const struct lane *lane, size_t at)
{
    return fmax((double)lane_work_at(lane, at)->bytes, 1);
}

/*
 * Nothing marks the end of the last step, so it takes the ops that the later half of the steps also
 * had, up to the length of the longest of those. One shorter than any of them is unfinished,
 * and one that begins with no such op is the epilogue.
 */
static bool end_last_step(struct steps *steps, const struct lane *lane, struct error *err)
{
    double *usual = array_new(lane->tables->item_count, sizeof *usual, err); /* the largest size */
    if (!usual)
        return false;
    struct step *last = &steps->list.items[steps->list.count - 1];
    struct extent lengths = NO_EXTENT;
    for (const struct step *step = last - steps->list.count / 2; step < last; step++) {
        for (uint32_t at = step->first; at < step->last; at++)
            usual[lane_item_at(lane, at)] = fmax(usual[lane_item_at(lane, at)], size_at(lane, at));
        extend(&lengths, step->last - step->first);
    }
    last->last = last->first;
    while (last->last < lane->count && last->last - last->first < lengths.most &&
           size_at(lane, last->last) <=
               usual[lane_item_at(lane, last->last)] * lane->parameters->level_ratio)
        last->last++;
    last->state = last->last - last->first < lengths.least ? STEP_LEFT_OUT : STEP_STEADY;
    steps->list.count -= last->last == last->first;
    free(usual);
    return true;
}

bool steps_cut(struct steps *steps, const struct lane *lane, const position_list *starts,
               struct error *err)
{
    for (size_t i = 0; i < starts->count; i++) {
        struct step step = {lane_launch_at(lane, starts->items[i]), .first = starts->items[i],
                            .last = i + 1 < starts->count ? starts->items[i + 1] : 0,
                            .thread = lane->thread};
        if (!ARRAY_PUSH(&steps->list, err, step))
            return false;
    }
    return end_last_step(steps, lane, err);
}

/* While the GPU still runs what was launched outside the range, its step has not begun. */
static void skip_foreign_work(struct steps *steps, const struct lane *lane)
{
    const struct gpu_ops *ops = &lane->run->ops;
    int64_t busy_until = INT64_MIN;
    size_t op = 0;
    for (struct step *step = steps->list.items; step < ARRAY_END(&steps->list); step++) {
        int64_t first_start = step->end;
        for (uint32_t at = step->first; at < step->last; at++)
            first_start = earlier_of(first_start, LANE_OP(lane, at, start));
        for (; op < ops->count && ops->start[op] < first_start; op++) {
            const struct stream *stream = run_stream(lane->run, ops->stream[op]);
            if (stream->process == lane->process && stream->device == lane->device)
                busy_until = later_of(busy_until, ops->end[op]);
        }
        step->start = later_of(step->start, earlier_of(busy_until, first_start));
    }
}

/* On entry a step's start is when the host began it. */
bool steps_finish(struct steps *steps, const struct lane *lane, struct error *err)
{
    struct step whole = {.start = lane->run->ops.start[lane_op_by_start(lane, 0)],
                         .last = (uint32_t)lane->count,
                         .thread = NO_ID};
    steps->type_count = 1;
    if (steps->list.count == 0 && !ARRAY_PUSH(&steps->list, err, whole))
        return false;
    struct step epilogue = {
        .first = ARRAY_END(&steps->list)[-1].last, .last = whole.last, .thread = NO_ID};
    steps->has_epilogue = epilogue.first < epilogue.last && !steps->is_marked_by_range;
    if (steps->has_epilogue && !ARRAY_PUSH(&steps->list, err, epilogue))
        return false;
    int64_t done = INT64_MIN;
    size_t at = 0;
    for (struct step *step = steps->list.items; step < ARRAY_END(&steps->list); step++) {
        for (; at < step->first; at++)
            done = later_of(done, LANE_OP(lane, at, end));
        if (done > step->start || (step > steps->list.items && !lane->selection->by_range))
            step->start = done;
        for (done = step->start; at < step->last; at++)
            done = later_of(done, LANE_OP(lane, at, end));
        step->end = done;
    }
    if (lane->selection->by_range)
        skip_foreign_work(steps, lane);
    return true;
}

bool steps_have_one_marker(const struct steps *a, const struct steps *b)
{
    return a->marker && b->marker && a->marker_length == b->marker_length &&
           !strncmp(a->marker, b->marker, a->marker_length);
}

size_t steps_first_ending_after(const struct steps *steps, int64_t time)
{
    size_t i;
    BISECT(i, steps->list.count, steps->list.items[i].end > time);
    return i;
}

void steps_free(struct steps *steps)
{
    ARRAY_FREE(&steps->list);
    *steps = (struct steps){0};
}
