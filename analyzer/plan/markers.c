/* Steps that the program marks with ranges. */
#include <string.h>

#include "analyzer/plan/stages.h"
#include "common/text.h"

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
    if (text_starts_with(marker->name, "ProfilerStep#"))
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
    for (const struct marker *it = markers.items; ok && it < ARRAY_END(&markers); it++) {
        double fitness = fitness_of(it, lane, work_count);
        steps->marker = fitness > best ? it->name : steps->marker;
        best = fmax(best, fitness);
    }
    interner_free(&stems);
    ARRAY_FREE(&markers);
    return ok;
}

bool cut_at_markers(struct steps *steps, const struct lane *lane, const char *marker,
                    size_t work_count, struct error *err)
{
    const struct run *run = lane->run;
    steps->marker = marker;
    if (!marker && !choose_marker(steps, lane, work_count, err))
        return false;
    if (steps->marker)
        steps->marker_length = marker ? strlen(marker) : range_stem_length(steps->marker);
    int64_t open_until = INT64_MIN;
    for (size_t i = 0; steps->marker && i < run->ranges.count; i++) {
        const struct range *range = &run->ranges.items[i];
        const char *name = run_string(run, range->name);
        if (range->end <= open_until || !is_in_lane(range, lane) ||
            strncmp(name, steps->marker, steps->marker_length) != 0 ||
            (marker ? !range_name_matches(name, marker)
                    : range_stem_length(name) != steps->marker_length))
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
