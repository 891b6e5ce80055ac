/* Where the time of a mean step goes, with the uncertainty of every figure. */
#ifndef ANALYZER_DIGEST_PROFILE_H
#define ANALYZER_DIGEST_PROFILE_H

#include <stdint.h>

#include "analyzer/stats/estimate.h"
#include "common/api_kind.h"
#include "common/arena.h"

/* Who has the time while the GPU idles: the call that the next launcher was in, or else these. */
enum owner {
    OWNER_COPY,
    OWNER_SYNC,
    OWNER_ALLOC,
    OWNER_LOAD,
    OWNER_LAUNCH,
    OWNER_QUEUED, /* the launch has returned */
    OWNER_HOST,   /* outside CUDA */
    OWNER_UNKNOWN,
    OWNER_COUNT,
};

/* Time that a fix could recover. No nanosecond goes to two of them. */
enum recoverable {
    RECOVERABLE_PAGEABLE,
    RECOVERABLE_SMALL_COPIES,
    RECOVERABLE_STALL,
    RECOVERABLE_LAUNCHES,
    RECOVERABLE_HOST,
    RECOVERABLE_ALLOCATION,
    RECOVERABLE_COUNT,
    RECOVERABLE_NONE = RECOVERABLE_COUNT,
};

/* wall = the items' times + overlap + the owners' idle times, and busy = the first two. */
enum measure {
    MEASURE_WALL,
    MEASURE_BUSY,
    MEASURE_OVERLAP,  /* not above 0, but for work that straddles the first step's start */
    MEASURE_WAITING,  /* each step's longest idle stretch, where a wait for input would be */
    MEASURE_PAUSES,   /* the long idle stretches after a step has begun, which add to its latency */
    MEASURE_UNLISTED, /* the part of busy that a table's total holds, and its rows do not */
    MEASURE_STALLS,   /* a count */
    MEASURE_IDLE,
    MEASURE_RECOVERABLE = MEASURE_IDLE + OWNER_COUNT,
    MEASURE_ITEMS = MEASURE_RECOVERABLE + RECOVERABLE_COUNT, /* each item's time, then its calls */
};

static inline size_t measure_of_time(size_t item)
{
    return MEASURE_ITEMS + 2 * item;
}

static inline size_t measure_of_calls(size_t item)
{
    return MEASURE_ITEMS + 2 * item + 1;
}

/*
 * Each measure has a mean, NAN where the source lacks it, and `width` deviations, one for each
 * independent sample, scaled so that their squares add up to the variance of the mean. Deviations
 * add as the measures do, so any sum of measures has its right variance too.
 */
struct profile {
    size_t item_count;
    size_t width;
    double degrees;
    bool is_batched; /* the samples are batches of one run's steps, in order */
    double *means;
    double *deviations;
    double *mix_variances; /* what chance in the number of steps of each type adds; or NULL */
};

MUST_CHECK bool profile_init(struct profile *profile, size_t item_count, size_t width,
                             struct arena *arena, struct error *err);

static inline size_t profile_measure_count(const struct profile *profile)
{
    return measure_of_time(profile->item_count);
}

MUST_CHECK bool profile_scale(struct profile *scaled, const struct profile *profile, double scale,
                              struct arena *arena, struct error *err);

struct estimate profile_estimate(const struct profile *profile, size_t measure);

/* Of one measure less another. */
struct estimate profile_estimate_less(const struct profile *profile, size_t measure, size_t less);

/* Of the items together: their time a step, their calls a step, and their time a call. */
struct item_estimates {
    struct estimate time, calls, time_per_call;
};

struct item_estimates profile_estimate_items(const struct profile *profile, const uint32_t *items,
                                             size_t count);

/* A trivial call counts as host code. */
static inline enum owner owner_of_api(enum api_kind kind)
{
    static const enum owner of_kind[] = {
        [API_OTHER] = OWNER_HOST, [API_LAUNCH] = OWNER_LAUNCH, [API_COPY] = OWNER_COPY,
        [API_SYNC] = OWNER_SYNC,  [API_ALLOC] = OWNER_ALLOC,   [API_LOAD] = OWNER_LOAD,
    };
    return of_kind[kind];
}

const char *owner_name(enum owner owner);

#endif
