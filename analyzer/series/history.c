#include "analyzer/series/history.h"

#include "analyzer/series/align.h"
#include "analyzer/unknown.h"

/* How many runs a side explain a change. */
enum { LEAST_WINDOW = 8, MOST_WINDOW = 50 };
/* The window is wide enough where the change is this many standard errors. */
static const double CLEAR_ERRORS = 6;

bool history_add(struct history *history, const struct digest *digest, struct error *err)
{
    const double *means = digest->profile.means;
    struct history_run run = {
        .name = digest->info.name,
        .ns = {[METRIC_WALL] = means[MEASURE_WALL],
               [METRIC_GPU] = means[MEASURE_BUSY],
               [METRIC_P99] = digest->has_steps ? known_or_nan(digest->step_time.p99) : NAN,
               [METRIC_STARTUP] = digest->startup.ns,
               [METRIC_ACTIVE] = NAN},
        .is_paced = digest_is_paced(digest),
        .is_complete = info_is_complete(&digest->info)};
    if (digest->source == SOURCE_TIMELINE)
        run.ns[METRIC_ACTIVE] = means[MEASURE_WALL] - means[MEASURE_WAITING];
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (digest->source == SOURCE_NONE || digest_lacks_gpu_work(digest) || !(run.ns[metric] > 0))
            run.ns[metric] = NAN;
    return arena_copy_string(&history->arena, &run.name, err) &&
           ARRAY_PUSH(&history->runs, err, run);
}

/* As in a diff, a program that waits for a clock is judged by the rest of its time. */
static enum metric usual_metric(const struct history *history)
{
    size_t timed = 0, timelines = 0, paced = 0;
    for (size_t i = 0; i < history->runs.count; i++) {
        const struct history_run *run = &history->runs.items[i];
        timed += !isnan(run->ns[METRIC_GPU]);
        timelines += !isnan(run->ns[METRIC_ACTIVE]);
        paced += run->is_paced;
    }
    return timelines < timed ? METRIC_GPU : 2 * paced > timed ? METRIC_ACTIVE : METRIC_WALL;
}

static bool counts(const struct point *point)
{
    return !isnan(point->ns) && !point->is_outlier;
}

static size_t window_for(const struct history *history, size_t index)
{
    double change = log(history->points[index].level_ns / history->points[index - 1].level_ns);
    double runs = ceil(2 * pow(CLEAR_ERRORS * history->noise / change, 2));
    return (size_t)fmin(fmax(runs, LEAST_WINDOW), MOST_WINDOW);
}

/* Walks away from the change, to the next one or to the end of the series. */
static bool gather_side(const struct history *history, struct history_change *change, int side,
                        digest_source *source, void *context, struct error *err)
{
    struct digest_set *set = &change->digests[side];
    size_t window = window_for(history, change->index);
    for (size_t at = change->index - (side == SIDE_A); at < history->runs.count;
         at = side == SIDE_A ? at - 1 : at + 1) {
        const struct point *point = &history->points[at];
        if (side == SIDE_B && point->is_change && at > change->index)
            break;
        if (counts(point) && ++change->lengths[side] <= window) {
            change->previous = side == SIDE_A && set->count == 0 ? at : change->previous;
            struct digest *digest = ARRAY_RESERVE(set, 1, err) ? source(context, at, err) : NULL;
            if (!digest)
                return false;
            set->items[set->count++] = digest;
        }
        if (side == SIDE_A && point->is_change)
            break;
    }
    return true;
}

static bool explain(const struct history *history, struct history_change *change,
                    const struct comparison_options *options, digest_source *source, void *context,
                    struct error *err)
{
    if (!gather_side(history, change, SIDE_A, source, context, err) ||
        !gather_side(history, change, SIDE_B, source, context, err) ||
        !digests_align(change->digests, options, err))
        return false;
    change->comparison = comparison_new(change->digests, options, err);
    return change->comparison && diff_findings_of(&change->findings, change->comparison, err);
}

bool history_find_changes(struct history *history, struct comparison_options options,
                          digest_source *source, void *context, struct error *err)
{
    size_t count = history->runs.count, timed = 0;
    history->metric = options.metric == METRIC_AUTO ? usual_metric(history) : options.metric;
    options.metric = history->metric;
    history->points = arena_new(&history->arena, count, sizeof *history->points, err);
    if (!history->points)
        return false;
    for (size_t i = 0; i < count; i++) {
        history->points[i].ns = history->runs.items[i].ns[history->metric];
        timed += !isnan(history->points[i].ns);
    }
    if (timed < LEAST_POINTS)
        return FAIL(err, "%zu of these runs have %s time, and it takes %d to measure their noise",
                    timed, metric_name(history->metric), LEAST_POINTS);
    if (!find_change_points(history->points, count, &history->noise, options.parameters, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (history->points[i].is_change &&
            !(ARRAY_PUSH(&history->changes, err, (struct history_change){.index = i}) &&
              explain(history, &history->changes.items[history->changes.count - 1], &options,
                      source, context, err)))
            return false;
    return true;
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < history->changes.count; i++) {
        struct history_change *change = &history->changes.items[i];
        diff_findings_free(&change->findings);
        comparison_free(change->comparison);
        digest_set_free(&change->digests[SIDE_A]);
        digest_set_free(&change->digests[SIDE_B]);
    }
    ARRAY_FREE(&history->changes);
    ARRAY_FREE(&history->runs);
    arena_free(&history->arena);
}
