/*
 * It works on logarithms, since noise grows with the time.
 *
 *   1. Guess the noise from the differences between neighbours, whose median no step disturbs.
 *   2. Cut the series into levels so that the squared errors, plus a penalty for each cut, are
 * least.
 *   3. Set aside each level of one run that lies above or below both of its neighbours.
 *   4. Join neighbouring levels that a t-test cannot tell apart, or that hardly differ.
 *   5. Measure the noise about the levels that are left, and go back to 2.
 *
 *     10.0 10.1  9.9 14.0 10.0 10.1 10.5 10.6 10.5 10.4
 *     \---------------  ----------/ \-----------------/      one outlier, and one change
 */
#include "analyzer/series/change_points.h"

#include <math.h>

#include "analyzer/stats/estimate.h"

enum { PASSES = 3 };

/* Of a cut, in variances for each e-fold of the runs. Schwarz's 2 finds too many in short series.
 */
static const double PENALTY = 3;
/* Under 5%, because the tested places are chosen for their size and the noise is an estimate. */
static const double FALSE_ALARMS = 0.02;
/* A generated or much rounded series can have none. */
static const double LEAST_NOISE = 1e-3;
/* The median distance between two normal draws, in standard deviations. */
static const double MEDIAN_DISTANCE = 0.954;

/* Of one of the runs that count. The entry after the last has only the sums. */
struct entry {
    struct point *point;
    double value;
    double sum, squares; /* of the values before it */
    double cost;         /* the least for those values, whose last level begins at `last_start` */
    size_t last_start;
};

struct fit {
    struct entry *entries;
    size_t count;
    size_t *starts; /* of each level, and then the count */
    size_t level_count;
};

static void gather(struct fit *fit, struct point *points, size_t count)
{
    struct entry *entry = fit->entries;
    for (struct point *point = points; point < points + count; point++) {
        if (!(point->ns > 0 && isfinite(point->ns)) || point->is_outlier)
            continue;
        entry->point = point;
        entry->value = log(point->ns / fit->entries->point->ns);
        entry[1].sum = entry->sum + entry->value;
        entry[1].squares = entry->squares + entry->value * entry->value;
        entry++;
    }
    fit->count = (size_t)(entry - fit->entries);
}

static double squared_error(const struct fit *fit, size_t first, size_t end)
{
    double sum = fit->entries[end].sum - fit->entries[first].sum;
    return fit->entries[end].squares - fit->entries[first].squares -
           sum * sum / (double)(end - first);
}

static double size_of(const struct fit *fit, size_t level)
{
    return (double)(fit->starts[level + 1] - fit->starts[level]);
}

static double mean_of(const struct fit *fit, size_t level)
{
    return (fit->entries[fit->starts[level + 1]].sum - fit->entries[fit->starts[level]].sum) /
           size_of(fit, level);
}

static int compare_reals(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static bool guess_noise(double *noise, const struct fit *fit, struct error *err)
{
    double *distances = array_new(fit->count - 1, sizeof *distances, err);
    if (!distances)
        return false;
    for (size_t i = 0; i + 1 < fit->count; i++)
        distances[i] = fabs(fit->entries[i + 1].value - fit->entries[i].value);
    array_sort(distances, fit->count - 1, sizeof *distances, compare_reals);
    *noise = distances[(fit->count - 2) / 2] / MEDIAN_DISTANCE;
    free(distances);
    return true;
}

static double measure_noise(const struct fit *fit)
{
    double error = 0;
    for (size_t level = 0; level < fit->level_count; level++)
        error += squared_error(fit, fit->starts[level], fit->starts[level + 1]);
    return fit->count > fit->level_count
               ? sqrt(fmax(error, 0) / (double)(fit->count - fit->level_count))
               : NAN;
}

static void partition(struct fit *fit, double noise)
{
    struct entry *entries = fit->entries;
    double penalty = PENALTY * log((double)fit->count) * pow(fmax(noise, LEAST_NOISE), 2);
    for (size_t end = 1; end <= fit->count; end++) {
        entries[end].cost = INFINITY;
        for (size_t first = 0; first < end; first++) {
            double cost = entries[first].cost + squared_error(fit, first, end) + penalty;
            if (cost < entries[end].cost) {
                entries[end].cost = cost;
                entries[end].last_start = first;
            }
        }
    }
    fit->level_count = 0;
    for (size_t end = fit->count; end > 0; end = entries[end].last_start)
        fit->level_count++;
    fit->starts[fit->level_count] = fit->count;
    for (size_t level = fit->level_count; level > 0; level--)
        fit->starts[level - 1] = entries[fit->starts[level]].last_start;
}

static void mark_outliers(const struct fit *fit, double least_change)
{
    for (size_t level = 1; level + 1 < fit->level_count; level++) {
        double rise = mean_of(fit, level) - mean_of(fit, level - 1);
        double fall = mean_of(fit, level) - mean_of(fit, level + 1);
        if (size_of(fit, level) == 1 && rise * fall > 0 &&
            fmin(fabs(rise), fabs(fall)) > least_change)
            fit->entries[fit->starts[level]].point->is_outlier = true;
    }
}

/* The level whose start is least of a change, among those that are none; 0 if all are. */
static size_t weakest_level(const struct fit *fit, double least_change)
{
    double noise = fmax(measure_noise(fit), LEAST_NOISE);
    struct estimate unit = {.variance = 1, .degrees = (double)(fit->count - fit->level_count)};
    double needed = estimate_margin(unit, FALSE_ALARMS / (double)(fit->count - 1));
    double least = INFINITY;
    size_t weakest = 0;
    for (size_t level = 1; level < fit->level_count; level++) {
        double change = fabs(mean_of(fit, level) - mean_of(fit, level - 1));
        double t = change / noise / sqrt(1 / size_of(fit, level) + 1 / size_of(fit, level - 1));
        if (!(t > needed && change > least_change) && t < least) {
            least = t;
            weakest = level;
        }
    }
    return weakest;
}

static void join_levels(struct fit *fit, double least_change)
{
    for (size_t level; (level = weakest_level(fit, least_change)) > 0; fit->level_count--)
        for (; level < fit->level_count; level++)
            fit->starts[level] = fit->starts[level + 1];
}

static void set_levels(struct point *points, size_t count, const struct fit *fit)
{
    size_t level = 0;
    for (struct point *point = points; point < points + count; point++) {
        point->is_change =
            level + 1 < fit->level_count && point == fit->entries[fit->starts[level + 1]].point;
        level += point->is_change;
        point->level_ns = fit->count ? fit->entries->point->ns * exp(mean_of(fit, level)) : NAN;
    }
}

bool find_change_points(struct point *points, size_t count, double *noise,
                        const struct parameters *parameters, struct error *err)
{
    struct fit fit = {.entries = array_new(count + 1, sizeof *fit.entries, err),
                      .starts = array_new(count + 2, sizeof *fit.starts, err),
                      .level_count = 1};
    double least_change = log1p(parameters->same_within);
    bool ok = fit.entries && fit.starts;
    *noise = NAN;
    if (ok) {
        gather(&fit, points, count);
        fit.starts[1] = fit.count;
    }
    bool is_long_enough = ok && fit.count >= LEAST_POINTS;
    ok = ok && (!is_long_enough || guess_noise(noise, &fit, err));
    for (int pass = 0; ok && is_long_enough && pass < PASSES; pass++) {
        partition(&fit, *noise);
        mark_outliers(&fit, least_change);
        gather(&fit, points, count);
        partition(&fit, *noise);
        join_levels(&fit, least_change);
        *noise = measure_noise(&fit);
    }
    if (ok)
        set_levels(points, count, &fit);
    free(fit.entries);
    free(fit.starts);
    return ok;
}
