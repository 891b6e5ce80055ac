#include "analyzer/digest/profile.h"

const char *owner_name(enum owner owner)
{
    static const char *const names[] = {
        [OWNER_COPY] = "copy", [OWNER_SYNC] = "sync",       [OWNER_ALLOC] = "alloc",
        [OWNER_LOAD] = "load", [OWNER_LAUNCH] = "launch",   [OWNER_QUEUED] = "queued",
        [OWNER_HOST] = "host", [OWNER_UNKNOWN] = "unknown",
    };
    return names[owner];
}

bool profile_init(struct profile *profile, size_t item_count, size_t width, struct arena *arena,
                  struct error *err)
{
    *profile = (struct profile){.item_count = item_count, .width = width};
    size_t measures = profile_measure_count(profile);
    profile->degrees = width > 1 ? (double)(width - 1) : 0;
    profile->means = arena_new(arena, measures, sizeof(double), err);
    profile->deviations = arena_new(arena, measures, width * sizeof(double), err);
    return profile->means && profile->deviations;
}

bool profile_scale(struct profile *scaled, const struct profile *profile, double scale,
                   struct arena *arena, struct error *err)
{
    if (!profile_init(scaled, profile->item_count, profile->width, arena, err))
        return false;
    scaled->degrees = profile->degrees;
    for (size_t measure = 0; measure < profile_measure_count(profile); measure++)
        scaled->means[measure] = scale * profile->means[measure];
    for (size_t at = 0; at < profile_measure_count(profile) * profile->width; at++)
        scaled->deviations[at] = scale * profile->deviations[at];
    return true;
}

/* A sum of measures: those of some items, each with a weight for its time and one for its calls. */
struct sum {
    const size_t *measures;
    const double *weights;
    size_t count;
    const uint32_t *items; /* if there are any, the measures are those of the first item */
    size_t item_count;
};

static double add_up(const struct sum *sum, const double *values, size_t stride)
{
    double total = 0;
    for (size_t item = 0; item < sum->item_count; item++) {
        size_t offset = sum->items ? measure_of_time(sum->items[item]) - measure_of_time(0) : 0;
        for (size_t i = 0; i < sum->count; i++)
            total += sum->weights[i] * values[(sum->measures[i] + offset) * stride];
    }
    return total;
}

static struct estimate estimate_sum(const struct profile *profile, struct sum sum)
{
    struct estimate estimate = {.mean = add_up(&sum, profile->means, 1),
                                .degrees = profile->degrees,
                                .batch_count = profile->is_batched ? profile->width : 0};
    for (size_t at = 0; at < profile->width; at++) {
        double deviation = add_up(&sum, profile->deviations + at, profile->width);
        estimate.variance += deviation * deviation;
        if (profile->is_batched)
            estimate.deviations[at] = deviation;
    }
    /* A ratio, or a difference, is much the same in steps of any type. */
    if (profile->mix_variances && sum.count == 1)
        estimate.variance += add_up(&sum, profile->mix_variances, 1);
    return estimate;
}

struct estimate profile_estimate(const struct profile *profile, size_t measure)
{
    return estimate_sum(profile, (struct sum){&measure, (double[]){1}, 1, NULL, 1});
}

struct estimate profile_estimate_less(const struct profile *profile, size_t measure, size_t less)
{
    return estimate_sum(profile,
                        (struct sum){(size_t[]){measure, less}, (double[]){1, -1}, 2, NULL, 1});
}

struct item_estimates profile_estimate_items(const struct profile *profile, const uint32_t *items,
                                             size_t count)
{
    size_t measures[] = {measure_of_time(0), measure_of_calls(0)};
    struct item_estimates sum = {
        .time = estimate_sum(profile, (struct sum){measures, (double[]){1}, 1, items, count}),
        .calls = estimate_sum(profile, (struct sum){measures + 1, (double[]){1}, 1, items, count}),
        .time_per_call = {.degrees = profile->degrees},
    };
    if (!(sum.calls.mean > 0))
        return sum;
    /* The first-order error of a ratio. */
    double per_call = sum.time.mean / sum.calls.mean;
    double weights[] = {1 / sum.calls.mean, -per_call / sum.calls.mean};
    sum.time_per_call = estimate_sum(profile, (struct sum){measures, weights, 2, items, count});
    sum.time_per_call.mean = per_call;
    return sum;
}
