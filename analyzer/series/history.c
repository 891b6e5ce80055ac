#include "analyzer/series/history.h"

#include <ctype.h>
#include <string.h>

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

static size_t window_for(const struct point *first, double noise)
{
    double change = log(first->level_ns / first[-1].level_ns);
    double runs = ceil(2 * pow(CLEAR_ERRORS * noise / change, 2));
    return (size_t)fmin(fmax(runs, LEAST_WINDOW), MOST_WINDOW);
}

/* Walks away from the change, to the next one or to the end of the series. */
static bool gather_side(const struct history *history, struct history_change *change, int side,
                        digest_source *source, void *context, struct error *err)
{
    struct digest_set *set = &change->digests[side];
    const struct point *points = change->is_of_waiting ? history->wall_points : history->points;
    size_t window = window_for(&points[change->index], history->noise);
    for (size_t at = change->index - (side == SIDE_A); at < history->runs.count;
         at = side == SIDE_A ? at - 1 : at + 1) {
        const struct point *point = &points[at];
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

static struct point *find_levels(struct history *history, enum metric metric, double *noise,
                                 const struct parameters *parameters, struct error *err)
{
    size_t count = history->runs.count, timed = 0;
    struct point *points = arena_new(&history->arena, count, sizeof *points, err);
    if (!points)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        points[i].ns = history->runs.items[i].ns[metric];
        timed += !isnan(points[i].ns);
    }
    bool ok = timed >= LEAST_POINTS ||
              FAIL(err, "%zu of these runs have %s time, and it takes %d to measure their noise",
                   timed, metric_name(metric), LEAST_POINTS);
    return ok && find_change_points(points, count, noise, parameters, err) ? points : NULL;
}

/* Wall time changed at that run, and the time without waiting holds less than half of it. */
static bool waiting_changes_at(const struct history *history, size_t index)
{
    const struct point *wall = history->wall_points, *active = history->points;
    if (!wall || !wall[index].is_change)
        return false;
    double in_wall = wall[index].level_ns - wall[index - 1].level_ns;
    return (active[index].level_ns - active[index - 1].level_ns) / in_wall < 0.5;
}

bool history_find_changes(struct history *history, struct comparison_options options,
                          digest_source *source, void *context, struct error *err)
{
    history->metric = options.metric == METRIC_AUTO ? usual_metric(history) : options.metric;
    history->points =
        find_levels(history, history->metric, &history->noise, options.parameters, err);
    if (!history->points)
        return false;
    if (options.metric == METRIC_AUTO && history->metric == METRIC_ACTIVE) {
        double noise;
        history->wall_points = find_levels(history, METRIC_WALL, &noise, options.parameters, err);
        if (!history->wall_points)
            return false;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < history->runs.count; i++) {
        if (history->points[i].is_change)
            ok = ARRAY_PUSH(&history->changes, err, (struct history_change){.index = i});
        if (ok && waiting_changes_at(history, i))
            ok = ARRAY_PUSH(&history->changes, err,
                            (struct history_change){.is_of_waiting = true, .index = i});
    }
    for (size_t i = 0; ok && i < history->changes.count; i++) {
        struct history_change *change = &history->changes.items[i];
        options.metric = change->is_of_waiting ? METRIC_WALL : history->metric;
        ok = explain(history, change, &options, source, context, err);
    }
    return ok;
}

/* A shell puts "run1.json" before "run10.json" or after it, as its locale has it. */
static bool can_sort_before(const char *a, const char *b)
{
    for (; *a && *a == *b; b++)
        a++;
    return (unsigned char)*a <= (unsigned char)*b || ispunct((unsigned char)*b);
}

size_t history_misordered_run(const struct history *history)
{
    size_t first = 0;
    for (size_t i = 1; i < history->runs.count; i++) {
        const char *before = history->runs.items[i - 1].name, *name = history->runs.items[i].name;
        if (!can_sort_before(before, name))
            return 0;
        if (first == 0 && strverscmp(before, name) > 0)
            first = i;
    }
    return first;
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
