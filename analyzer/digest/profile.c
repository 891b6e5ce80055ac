#include "analyzer/digest/profile.h"

enum owner owner_of_api(enum api_kind kind)
{
    static const enum owner of_kind[] = {
        [API_OTHER] = OWNER_HOST, [API_LAUNCH] = OWNER_LAUNCH, [API_COPY] = OWNER_COPY,
        [API_SYNC] = OWNER_SYNC,  [API_ALLOC] = OWNER_ALLOC,   [API_LOAD] = OWNER_LOAD,
    };
    return of_kind[kind];
}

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

bool profile_blend(struct profile *blend, const struct profile *parts, const double *weights,
                   size_t count, struct arena *arena, struct error *err)
{
    size_t width = 0;
    size_t heaviest = 0;
    for (size_t i = 0; i < count; i++) {
        width += weights[i] > 0 ? parts[i].width : 0;
        heaviest = weights[i] > weights[heaviest] ? i : heaviest;
    }
    if (!profile_init(blend, parts[0].item_count, width, arena, err))
        return false;
    blend->degrees = parts[heaviest].degrees;
    for (size_t measure = 0; measure < profile_measure_count(blend); measure++) {
        double *deviation = &blend->deviations[measure * width];
        for (size_t i = 0; i < count; i++) {
            if (!(weights[i] > 0))
                continue;
            blend->means[measure] += weights[i] * parts[i].means[measure];
            for (size_t at = 0; at < parts[i].width; at++)
                *deviation++ = weights[i] * parts[i].deviations[measure * parts[i].width + at];
        }
    }
    return true;
}

struct estimate profile_estimate(const struct profile *profile, size_t measure)
{
    struct estimate estimate = {.mean = profile->means[measure], .degrees = profile->degrees};
    const double *deviations = &profile->deviations[measure * profile->width];
    for (size_t at = 0; at < profile->width; at++)
        estimate.variance += deviations[at] * deviations[at];
    return estimate;
}

struct item_estimates profile_estimate_items(const struct profile *profile, const uint32_t *items,
                                             size_t count)
{
    struct estimate none = {.degrees = profile->degrees};
    struct item_estimates sum = {none, none, none};
    for (size_t i = 0; i < count; i++) {
        sum.time.mean += profile->means[measure_of_time(items[i])];
        sum.calls.mean += profile->means[measure_of_calls(items[i])];
    }
    if (!(sum.calls.mean > 0))
        return sum;
    sum.time_per_call.mean = sum.time.mean / sum.calls.mean;
    for (size_t at = 0; at < profile->width; at++) {
        double time = 0;
        double calls = 0;
        for (size_t i = 0; i < count; i++) {
            time += profile->deviations[measure_of_time(items[i]) * profile->width + at];
            calls += profile->deviations[measure_of_calls(items[i]) * profile->width + at];
        }
        /* The first-order error of a ratio. */
        double per_call = (time - sum.time_per_call.mean * calls) / sum.calls.mean;
        sum.time.variance += time * time;
        sum.calls.variance += calls * calls;
        sum.time_per_call.variance += per_call * per_call;
    }
    return sum;
}
