/* What is compared, and its figure on each side. */
#include <math.h>

#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/unknown.h"

static double steady_delta(const struct comparison *comparison, size_t measure)
{
    return comparison->sides[SIDE_B].steady.means[measure] -
           comparison->sides[SIDE_A].steady.means[measure];
}

static double steady_least(const struct comparison *comparison, size_t measure)
{
    return fmin(comparison->sides[SIDE_A].steady.means[measure],
                comparison->sides[SIDE_B].steady.means[measure]);
}

static bool mostly_has_pace(const struct side *side, enum pace pace)
{
    size_t count = 0;
    for (size_t i = 0; i < side->repeat_count; i++)
        count += side->repeats[i].digest->pace == pace;
    return 2 * count >= side->repeat_count;
}

static bool has_threads(const struct comparison *comparison)
{
    return comparison->sides[SIDE_A].typical->loop_count > 1 ||
           comparison->sides[SIDE_B].typical->loop_count > 1;
}

/* How often the requests of several threads coincide is chance, so each counts in full. */
static double gpu_delta(const struct comparison *comparison)
{
    return steady_delta(comparison, MEASURE_BUSY) -
           (has_threads(comparison) ? steady_delta(comparison, MEASURE_OVERLAP) : 0);
}

/*
 * Under more load, or with slower kernels, a service waits too seldom to show what for. Its waiting
 * must still not cancel a change, nor pass for noise.
 */
static bool are_both_paced(const struct comparison *comparison, int side)
{
    const struct side *a = &comparison->sides[side], *b = &comparison->sides[!side];
    bool has_requests = mostly_has_pace(a, PACE_REQUESTS);
    /* With other threads, the time between steps follows the load, and tells nothing. */
    bool other_load =
        b->typical->loop_count > 1 && a->typical->loop_count != b->typical->loop_count;
    if (mostly_has_pace(b, PACE_CLOCK) || mostly_has_pace(b, PACE_REQUESTS) || other_load)
        return has_requests || mostly_has_pace(a, PACE_CLOCK);
    double slowdown = (side == SIDE_A ? 1 : -1) * gpu_delta(comparison);
    return has_requests &&
           ((mostly_has_pace(b, PACE_BUSY) && b->steady.means[MEASURE_WAITING] > 0) ||
            slowdown >
                comparison->parameters->same_within * steady_least(comparison, MEASURE_BUSY) ||
            !waiting_changed(comparison));
}

/* Both runs show it by themselves, or waiting made up for a change in the work. */
static bool shows_pacing(const struct comparison *comparison)
{
    const struct parameters *parameters = comparison->parameters;
    const struct side *a = &comparison->sides[SIDE_A], *b = &comparison->sides[SIDE_B];
    if (!comparison->by_step || !both_are(comparison, SOURCE_TIMELINE))
        return false;
    if (are_both_paced(comparison, SIDE_A) || are_both_paced(comparison, SIDE_B))
        return true;
    double in_gpu = fabs(gpu_delta(comparison));
    double in_median =
        fabs((double)b->typical->step_time.median - (double)a->typical->step_time.median);
    return in_gpu > parameters->same_within * steady_least(comparison, MEASURE_BUSY) &&
           fmin(fabs(steady_delta(comparison, MEASURE_WALL)), in_median) <=
               parameters->least_waiting * in_gpu &&
           steady_least(comparison, MEASURE_WAITING) >=
               parameters->least_waiting * steady_least(comparison, MEASURE_WALL);
}

/*
 * Waiting must not cancel a change in the work, so a paced program is judged by its GPU time, or by
 * all but its waiting if the change is on the host. Only if nothing else changed is it the
 * headline.
 */
static enum metric metric_of_paced(const struct comparison *comparison)
{
    const struct parameters *parameters = comparison->parameters;
    /* Waiting is a step's longest idle stretch, so steps of other sizes have other waiting. */
    if (!digest_step_is_unit(comparison->sides[SIDE_A].typical) ||
        !digest_step_is_unit(comparison->sides[SIDE_B].typical))
        return METRIC_GPU;
    double in_gpu = fabs(gpu_delta(comparison));
    double in_waiting = steady_delta(comparison, MEASURE_WAITING);
    double on_host = steady_delta(comparison, MEASURE_WALL) - in_waiting -
                     steady_delta(comparison, MEASURE_BUSY);
    double active = fmin(comparison->sides[SIDE_A].steady.means[MEASURE_WALL] -
                             comparison->sides[SIDE_A].steady.means[MEASURE_WAITING],
                         comparison->sides[SIDE_B].steady.means[MEASURE_WALL] -
                             comparison->sides[SIDE_B].steady.means[MEASURE_WAITING]);
    if (fabs(on_host) > fmax(in_gpu, parameters->least_host_noise * active))
        return METRIC_ACTIVE;
    bool only_waiting =
        !has_threads(comparison) &&
        in_gpu <= parameters->same_within * steady_least(comparison, MEASURE_BUSY) &&
        waiting_changed(comparison);
    return only_waiting ? METRIC_WALL : METRIC_GPU;
}

bool waiting_changed(const struct comparison *comparison)
{
    const struct side *sides = comparison->sides;
    return fabs(steady_delta(comparison, MEASURE_WALL)) >
               comparison->parameters->same_within * steady_least(comparison, MEASURE_WALL) &&
           is_beyond_noise(
               interval_between(comparison, profile_estimate(&sides[SIDE_A].steady, MEASURE_WALL),
                                profile_estimate(&sides[SIDE_B].steady, MEASURE_WALL), 1));
}

static bool holds_metric(const struct comparison *comparison, const struct digest *digest)
{
    bool is_like_the_rest = both_are(comparison, digest->source);
    if (comparison->metric == METRIC_WALL)
        return is_like_the_rest && !isnan(digest->profile.means[MEASURE_WALL]);
    if (comparison->metric == METRIC_ACTIVE)
        return both_are(comparison, SOURCE_TIMELINE);
    if (comparison->metric == METRIC_P99)
        return is_like_the_rest && digest->has_steps && digest->step_time.p99 != UNKNOWN;
    return comparison->metric == METRIC_GPU || !isnan(digest->startup.ns);
}

static bool check_metric(const struct comparison *comparison, struct error *err)
{
    static const char *const needs[] = {
        [METRIC_WALL] = "a timeline on each side, or trtexec's latency on each",
        [METRIC_P99] = "a timeline with steps on each side, or trtexec's percentiles on each",
        [METRIC_ACTIVE] = "a timeline on each side",
        [METRIC_STARTUP] = "a whole timeline on each side, from the program's first CUDA call",
    };
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < comparison->sides[side].repeat_count; i++) {
            const struct digest *digest = comparison->sides[side].repeats[i].digest;
            if (!holds_metric(comparison, digest))
                return FAIL(err, "--metric %s needs %s (here: %s and %s)",
                            metric_name(comparison->metric), needs[comparison->metric],
                            comparison->sides[SIDE_A].typical->info.format,
                            comparison->sides[SIDE_B].typical->info.format);
        }
    }
    return true;
}

bool choose_metric(struct comparison *comparison, enum metric wanted, struct error *err)
{
    struct side *sides = comparison->sides;
    comparison->is_paced = shows_pacing(comparison);
    comparison->metric = wanted;
    comparison->metric_was_asked = wanted != METRIC_AUTO;
    if (wanted == METRIC_AUTO && comparison->is_paced)
        comparison->metric = metric_of_paced(comparison);
    else if (wanted == METRIC_AUTO)
        comparison->metric = both_are(comparison, SOURCE_TIMELINE) ? METRIC_WALL : METRIC_GPU;
    sides[SIDE_A].profile = sides[SIDE_A].steady;
    sides[SIDE_B].profile = sides[SIDE_B].steady;
    /* A side with no timings is no fault of usage: the gate says that it cannot tell. */
    if (sides[SIDE_A].source == SOURCE_NONE || sides[SIDE_B].source == SOURCE_NONE)
        return true;
    if (!check_metric(comparison, err))
        return false;
    if (wanted != METRIC_P99 && wanted != METRIC_STARTUP)
        return true;
    enum profile_part part = wanted == METRIC_P99 ? PART_TAIL : PART_STARTUP;
    return side_profile(&sides[SIDE_A], part, &sides[SIDE_A].profile, &comparison->arena, err) &&
           side_profile(&sides[SIDE_B], part, &sides[SIDE_B].profile, &comparison->arena, err);
}

/* A summary cannot show what overlaps, so against one, durations are added up. */
static bool sum_compared(struct estimate *sum, const struct comparison *comparison, int side,
                         struct error *err)
{
    const struct side *own = &comparison->sides[side];
    uint32_t *members = array_new(own->members.count, sizeof *members, err);
    if (!members)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < own->members.count; i++)
        if (is_comparable(comparison, own->members.items[i].item->kind))
            members[count++] = (uint32_t)i;
    *sum = profile_estimate_items(&own->profile, members, count).time;
    sum->mean += own->profile.means[MEASURE_UNLISTED];
    free(members);
    return true;
}

static bool estimate_side(struct estimate *estimate, const struct comparison *comparison, int side,
                          struct error *err)
{
    const struct side *own = &comparison->sides[side];
    enum source other = comparison->sides[!side].source;
    bool is_wall = compares_idle_time(comparison) || comparison->metric == METRIC_WALL;
    *estimate = profile_estimate(&own->profile, is_wall ? MEASURE_WALL : MEASURE_BUSY);
    if (comparison->metric == METRIC_ACTIVE)
        *estimate = profile_estimate_less(&own->profile, MEASURE_WALL, MEASURE_WAITING);
    if (own->source == SOURCE_NONE || other == SOURCE_NONE)
        return true;
    if (comparison->metric == METRIC_P99 && own->repeat_count == 1) {
        bool is_known = !isnan(own->typical->p99_error_ns);
        estimate->batch_count = 0;
        estimate->variance = is_known ? own->typical->p99_error_ns * own->typical->p99_error_ns : 0;
        estimate->degrees = is_known ? (double)own->typical->steady_count - 1 : 0;
    }
    return both_are(comparison, SOURCE_TIMELINE) || own->source == SOURCE_BENCHMARK ||
           sum_compared(estimate, comparison, side, err);
}

/* What a side's own mix of steps adds to the common one. */
static double mix_ns_of(const struct comparison *comparison, const struct side *side,
                        double balanced)
{
    if (comparison->ignores_mix || !both_are(comparison, SOURCE_TIMELINE) ||
        comparison->metric == METRIC_P99 || comparison->metric == METRIC_STARTUP)
        return 0;
    double as_run =
        side_mean_as_run(side, comparison->metric == METRIC_GPU ? MEASURE_BUSY : MEASURE_WALL);
    if (comparison->metric == METRIC_ACTIVE)
        as_run -= side_mean_as_run(side, MEASURE_WAITING);
    return as_run - balanced;
}

enum measure measure_of_waiting(const struct comparison *comparison)
{
    if (!comparison->is_paced || comparison->metric_was_asked)
        return MEASURE_ITEMS;
    return comparison->metric == METRIC_WALL                             ? MEASURE_WAITING
           : comparison->metric == METRIC_GPU && has_threads(comparison) ? MEASURE_OVERLAP
                                                                         : MEASURE_ITEMS;
}

bool measure_headline(struct comparison *comparison, struct error *err)
{
    enum measure waiting = measure_of_waiting(comparison);
    struct estimate estimates[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct side *own = &comparison->sides[side];
        if (!estimate_side(&estimates[side], comparison, side, err))
            return false;
        bool is_known = fabs(estimates[side].mean) < (double)TIME_SPAN_LIMIT;
        comparison->mix_ns[side] =
            is_known ? llround(mix_ns_of(comparison, own, estimates[side].mean)) : 0;
        comparison->ns[side] =
            is_known ? llround(estimates[side].mean) + comparison->mix_ns[side] : UNKNOWN;
        if (waiting != MEASURE_ITEMS)
            estimates[side] = profile_estimate_less(
                &own->profile, waiting == MEASURE_WAITING ? MEASURE_WALL : MEASURE_BUSY, waiting);
    }
    comparison->interval = interval_between(comparison, estimates[SIDE_A], estimates[SIDE_B], 1);
    return true;
}

static bool has_layers(const struct side *side)
{
    return tables_hold(&side->typical->tables, WORK_LAYER);
}

bool is_comparable(const struct comparison *comparison, enum work_kind kind)
{
    const struct side *a = &comparison->sides[SIDE_A];
    const struct side *b = &comparison->sides[SIDE_B];
    if (kind == WORK_LAYER)
        return has_layers(a) && has_layers(b);
    if (both_are(comparison, SOURCE_TIMELINE))
        return true;
    /* trtexec's compute time is that of kernels. A migration runs inside the kernel that faulted.
     */
    if (a->source == SOURCE_BENCHMARK || b->source == SOURCE_BENCHMARK)
        return kind_computes(kind);
    unsigned needed = kind_computes(kind) ? HOLDS_KERNELS : HOLDS_COPIES;
    return kind != WORK_MIGRATION && (a->holds & b->holds & needed);
}

bool compares_idle_time(const struct comparison *comparison)
{
    return comparison->metric != METRIC_GPU && both_are(comparison, SOURCE_TIMELINE);
}

double idle_delta_ns(const struct comparison *comparison)
{
    if (!compares_idle_time(comparison))
        return 0;
    return comparison_judged_ns(comparison) - delta_in(comparison, MEASURE_BUSY);
}
