/* What is compared, and its figure on each side. */
#include <math.h>

#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/unknown.h"

/* Whether long idle stretches absorbed a change in the GPU's work. Dropped frames spare the median.
 */
static bool keeps_its_pace(const struct digest *a, const struct digest *b, double in_gpu,
                           double in_wall)
{
    double step = (double)(a->step_time.median < b->step_time.median ? a->step_time.median
                                                                     : b->step_time.median);
    double in_median = fabs((double)b->step_time.median - (double)a->step_time.median);
    if (fmin(in_wall, in_median) <= fmin(in_gpu / 4, 0.01 * step))
        return fmax(a->profile.means[MEASURE_LONG_IDLE], b->profile.means[MEASURE_LONG_IDLE]) >=
               0.25 * step;
    /* Work that no longer fits in a frame waits for the next one. */
    const struct digest *faster = a->step_time.median < b->step_time.median ? a : b;
    return faster->pace == PACE_CLOCK && in_median > step / 2 &&
           fabs(remainder(in_median, step)) < 0.01 * step;
}

static bool shows_pacing(const struct comparison *comparison)
{
    const struct side *a = &comparison->sides[SIDE_A];
    const struct side *b = &comparison->sides[SIDE_B];
    if (!comparison->by_step || !both_are(comparison, SOURCE_TIMELINE))
        return false;
    double step = fmin(a->steady.means[MEASURE_WALL], b->steady.means[MEASURE_WALL]);
    double gpu = fmin(a->steady.means[MEASURE_BUSY], b->steady.means[MEASURE_BUSY]);
    double in_wall = fabs(b->steady.means[MEASURE_WALL] - a->steady.means[MEASURE_WALL]);
    double in_gpu = fabs(b->steady.means[MEASURE_BUSY] - a->steady.means[MEASURE_BUSY]);
    if (a->first->pace == b->first->pace &&
        (a->first->pace == PACE_REQUESTS ||
         (a->first->pace == PACE_CLOCK && in_wall <= LEAST_OWN_SHARE * step)))
        return true;
    return in_gpu >= fmax(0.05 * gpu, LEAST_STEP_SHARE * step) &&
           keeps_its_pace(a->first, b->first, in_gpu, in_wall);
}

static bool holds_metric(const struct comparison *comparison, const struct digest *digest)
{
    bool is_like_the_rest = both_are(comparison, digest->source);
    if (comparison->metric == METRIC_WALL)
        return is_like_the_rest && !isnan(digest->profile.means[MEASURE_WALL]);
    if (comparison->metric == METRIC_P99)
        return is_like_the_rest && digest->has_steps && digest->step_time.p99 != UNKNOWN;
    return comparison->metric == METRIC_GPU || !isnan(digest->startup.ns);
}

static bool check_metric(const struct comparison *comparison, struct error *err)
{
    static const char *const needs[] = {
        [METRIC_WALL] = "a timeline on each side, or trtexec's latency on each",
        [METRIC_P99] = "a timeline with steps on each side, or trtexec's percentiles on each",
        [METRIC_STARTUP] = "a whole timeline on each side, from the program's first CUDA call",
    };
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < comparison->sides[side].repeat_count; i++) {
            const struct digest *digest = comparison->sides[side].repeats[i].digest;
            if (!holds_metric(comparison, digest))
                return FAIL(err, "--metric %s needs %s (here: %s and %s)",
                            metric_name(comparison->metric), needs[comparison->metric],
                            comparison->sides[SIDE_A].first->info.format,
                            comparison->sides[SIDE_B].first->info.format);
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
    if (wanted == METRIC_AUTO)
        comparison->metric = both_are(comparison, SOURCE_TIMELINE) && !comparison->is_paced
                                 ? METRIC_WALL
                                 : METRIC_GPU;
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
    if (own->source == SOURCE_NONE || other == SOURCE_NONE)
        return true;
    if (comparison->metric == METRIC_P99 && own->repeat_count == 1) {
        bool is_known = !isnan(own->first->p99_error_ns);
        estimate->variance = is_known ? own->first->p99_error_ns * own->first->p99_error_ns : 0;
        estimate->degrees = is_known ? (double)own->first->steady_count - 1 : 0;
    }
    return both_are(comparison, SOURCE_TIMELINE) || own->source == SOURCE_BENCHMARK ||
           sum_compared(estimate, comparison, side, err);
}

bool measure_headline(struct comparison *comparison, struct error *err)
{
    struct estimate estimates[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!estimate_side(&estimates[side], comparison, side, err))
            return false;
        bool is_known = fabs(estimates[side].mean) < (double)TIME_SPAN_LIMIT;
        comparison->ns[side] = is_known ? llround(estimates[side].mean) : UNKNOWN;
    }
    comparison->interval = interval_between(comparison, estimates[SIDE_A], estimates[SIDE_B], 1);
    return true;
}

static bool has_layers(const struct side *side)
{
    return side->source == SOURCE_BENCHMARK && tables_hold(&side->first->tables, WORK_LAYER);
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
    return comparison_delta_ns(comparison) - delta_in(comparison, MEASURE_BUSY);
}
