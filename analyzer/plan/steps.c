#include "analyzer/plan/steps.h"

#include <string.h>

/* Of a copy; any other op has size 1. */
static double size_at(const struct lane *lane, size_t at)
{
    return fmax((double)run_work(lane->run, lane_work_at(lane, at))->bytes, 1);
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
    uint32_t shortest = UINT32_MAX, longest = 0;
    for (const struct step *step = last - steps->list.count / 2; step < last; step++) {
        for (uint32_t at = step->first; at < step->last; at++)
            usual[lane_item_at(lane, at)] = fmax(usual[lane_item_at(lane, at)], size_at(lane, at));
        shortest = step->last - step->first < shortest ? step->last - step->first : shortest;
        longest = step->last - step->first > longest ? step->last - step->first : longest;
    }
    last->last = last->first;
    while (last->last < lane->count && last->last - last->first < longest &&
           size_at(lane, last->last) <=
               usual[lane_item_at(lane, last->last)] * lane->parameters->level_ratio)
        last->last++;
    if (last->last - last->first < shortest)
        last->state = STEP_LEFT_OUT;
    steps->list.count -= last->last == last->first;
    free(usual);
    return true;
}

bool steps_cut(struct steps *steps, const struct lane *lane, const position_list *starts,
               struct error *err)
{
    if (!ARRAY_RESERVE(&steps->list, starts->count, err))
        return false;
    for (size_t i = 0; i < starts->count; i++)
        steps->list.items[steps->list.count++] = (struct step){
            .start = launch_time_of(lane->run, lane->by_launch[starts->items[i]]),
            .first = starts->items[i],
            .last = i + 1 < starts->count ? starts->items[i + 1] : 0,
            .thread = lane->thread,
        };
    return end_last_step(steps, lane, err);
}

static int compare_steps(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->thread, b->thread);
}

static void append_ops(struct lane *lane, const struct lane *part, size_t first, size_t last)
{
    memcpy(lane->by_launch + lane->count, part->by_launch + first,
           (last - first) * sizeof *lane->by_launch);
    lane->count += last - first;
}

bool steps_merge(struct steps *steps, struct lane *lane, const lane_list *parts,
                 const struct steps *steps_of_parts, struct error *err)
{
    lane->count = 0;
    for (uint32_t part = 0; part < parts->count; part++) {
        const step_list *own = &steps_of_parts[part].list;
        append_ops(lane, &parts->items[part], 0, own->items[0].first);
        for (size_t i = 0; i < own->count; i++) {
            if (!ARRAY_PUSH(&steps->list, err, own->items[i]))
                return false;
            steps->list.items[steps->list.count - 1].thread = part;
        }
    }
    array_sort(steps->list.items, steps->list.count, sizeof(struct step), compare_steps);
    for (struct step *step = steps->list.items; step < ARRAY_END(&steps->list); step++) {
        const struct lane *part = &parts->items[step->thread];
        uint32_t first = (uint32_t)lane->count;
        append_ops(lane, part, step->first, step->last);
        *step = (struct step){step->start,  0,           first, (uint32_t)lane->count,
                              part->thread, step->state, 0};
    }
    for (size_t part = 0; part < parts->count; part++) {
        const step_list *own = &steps_of_parts[part].list;
        append_ops(lane, &parts->items[part], own->items[own->count - 1].last,
                   parts->items[part].count);
    }
    return true;
}

/* On entry a step's start is when the host began it. */
static void time_steps(struct steps *steps, const struct lane *lane, bool each_starts_afresh)
{
    const int64_t *op_end = lane->run->ops.end;
    int64_t done = INT64_MIN;
    size_t at = 0;
    for (size_t i = 0; i < steps->list.count; i++) {
        struct step *step = &steps->list.items[i];
        for (; at < step->first; at++)
            done = op_end[lane->by_launch[at]] > done ? op_end[lane->by_launch[at]] : done;
        if (done > step->start || (i > 0 && !each_starts_afresh))
            step->start = done;
        done = step->start;
        for (; at < step->last; at++)
            done = op_end[lane->by_launch[at]] > done ? op_end[lane->by_launch[at]] : done;
        step->end = done;
    }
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
            first_start = ops->start[lane->by_launch[at]] < first_start
                              ? ops->start[lane->by_launch[at]]
                              : first_start;
        for (; op < ops->count && ops->start[op] < first_start; op++) {
            const struct stream *stream = run_stream(lane->run, ops->stream[op]);
            if (stream->process == lane->process && stream->device == lane->device &&
                ops->end[op] > busy_until)
                busy_until = ops->end[op];
        }
        int64_t free_from = busy_until < first_start ? busy_until : first_start;
        step->start = free_from > step->start ? free_from : step->start;
    }
}

bool steps_finish(struct steps *steps, const struct lane *lane, bool ranges_bound_time,
                  struct error *err)
{
    struct step epilogue = {.first = steps->list.items[steps->list.count - 1].last,
                            .last = (uint32_t)lane->count,
                            .thread = NO_ID};
    steps->has_epilogue = epilogue.first < epilogue.last && !steps->is_marked_by_range;
    if (steps->has_epilogue && !ARRAY_PUSH(&steps->list, err, epilogue))
        return false;
    time_steps(steps, lane, ranges_bound_time);
    if (ranges_bound_time)
        skip_foreign_work(steps, lane);
    return true;
}

bool steps_take_whole(struct steps *steps, const struct lane *lane, struct error *err)
{
    const struct gpu_ops *ops = &lane->run->ops;
    struct step whole = {.start = ops->start[lane_op_by_start(lane, 0)],
                         .last = (uint32_t)lane->count,
                         .thread = NO_ID};
    whole.end = whole.start;
    for (size_t at = 0; at < lane->count; at++)
        if (ops->end[lane->by_launch[at]] > whole.end)
            whole.end = ops->end[lane->by_launch[at]];
    steps_free(steps);
    steps->type_count = 1;
    return ARRAY_PUSH(&steps->list, err, whole);
}

size_t steps_first_ending_after(const struct steps *steps, int64_t time)
{
    size_t low = 0;
    size_t high = steps->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (steps->list.items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void steps_free(struct steps *steps)
{
    ARRAY_FREE(&steps->list);
    *steps = (struct steps){0};
}
