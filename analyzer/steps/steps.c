#include "analyzer/steps/stages.h"

static const struct level *level_to_use(const struct levels *levels, size_t wanted_count)
{
    for (size_t i = 0; i < levels->count; i++)
        if (levels->items[i].anchor.count == wanted_count)
            return &levels->items[i];
    return levels->count ? &levels->items[levels->preferred] : NULL;
}

static bool cut(struct steps *steps, const struct beats *beats, const struct step_options *options,
                struct error *err)
{
    struct levels levels = {0};
    if (!options->marker && !levels_find(&levels, beats, err))
        return false;
    for (size_t i = 0; i < levels.count; i++)
        steps->choices[steps->choice_count++] =
            (struct step_choice){levels.items[i].anchor.count, levels.items[i].is_self_contained};
    const struct level *level = level_to_use(&levels, options->wanted_count);
    if (options->wanted_count == 0 && !steps_cut_at_markers(steps, beats->lane, options->marker,
                                                            level ? level->anchor.count : 0, err))
        return false;
    steps->is_self_contained = steps->marker || (level && level->is_self_contained);
    return steps->marker || !level || steps_cut_at_anchor(steps, beats, &level->anchor, err);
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
    for (struct step *step = steps->list.items; step < steps->list.items + steps->list.count;
         step++) {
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

/* The layers of a single inference reuse a few names, but each in a shape of its own. */
static bool is_one_pass(const struct steps *steps)
{
    size_t steady = 0;
    for (size_t i = 0; i < steps->list.count; i++)
        steady += steps->list.items[i].state == STEP_STEADY;
    return !steps->marker && steps->list.count > 3 &&
           (steady < 2 || (steps->shapes_vary && !steps->is_self_contained));
}

bool steps_find(struct steps *steps, const struct lane *lane, const struct step_options *options,
                struct error *err)
{
    *steps = (struct steps){0};
    struct beats beats;
    bool ok = beats_make(&beats, lane, err) && cut(steps, &beats, options, err);
    beats_free(&beats);
    if (!ok || steps->list.count == 0)
        return ok;
    time_steps(steps, lane, options->markers_bound_time);
    if (options->markers_bound_time)
        skip_foreign_work(steps, lane);
    if (!steps_sort_into_kinds(steps, lane, err) || !steps_find_steady_state(steps, lane, err))
        return false;
    if (is_one_pass(steps))
        steps->list.count = 0;
    return true;
}

bool steps_are_variants(const struct steps *steps, size_t kind, size_t other_kind)
{
    return kind != other_kind && steps->family_of_kind[kind] == steps->family_of_kind[other_kind];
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
}
