#include "analyzer/stats/quantile.h"

#include <math.h>

static size_t rank_of(size_t count, double share)
{
    double rank = ceil(share * (double)count - 1e-9);
    return rank < 1 ? 0 : rank > (double)count ? count - 1 : (size_t)rank - 1;
}

/*
 * Moves the values of [low, end) that are at most `limit` to its front, and returns where they end.
 * It swaps at every step, since a branch on the comparison would be mispredicted half the time.
 */
static size_t partition(int64_t *values, size_t low, size_t end, int64_t limit)
{
    for (size_t i = low; i < end; i++) {
        int64_t value = values[i];
        values[i] = values[low];
        values[low] = value;
        low += value <= limit;
    }
    return low;
}

/* Puts the right value at each of the ascending ranks, which lie in [low, end). */
static void place_ranks(int64_t *values, size_t low, size_t end, const size_t *ranks, size_t count)
{
    uint64_t seed = end;
    while (count > 0 && end - low > 1) {
        /* A pseudo-random pivot, because durations are often periodic. */
        seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
        int64_t pivot = values[low + (seed >> 33) % (end - low)];
        size_t split = partition(values, low, end, pivot);
        bool is_greatest = split == end; /* then it and its equals go last, and are done */
        if (is_greatest)
            split = pivot > INT64_MIN ? partition(values, low, end, pivot - 1) : low;
        size_t below = 0;
        while (below < count && ranks[below] < split)
            below++;
        if (below == count || is_greatest) {
            end = split;
            count = below;
            continue;
        }
        place_ranks(values, low, split, ranks, below);
        low = split;
        ranks += below;
        count -= below;
    }
}

int64_t quantile_of(int64_t *values, size_t count, double share)
{
    size_t rank = rank_of(count, share);
    place_ranks(values, 0, count, &rank, 1);
    return values[rank];
}

int64_t median_of(int64_t *values, size_t count)
{
    return quantile_of(values, count, 0.5);
}

static void add_moments(struct timing *timing, const int64_t *values, size_t count)
{
    timing->total = 0;
    timing->min = timing->max = values[0];
    for (size_t i = 0; i < count; i++) {
        if (__builtin_add_overflow(timing->total, values[i], &timing->total))
            timing->total = INT64_MAX;
        timing->min = values[i] < timing->min ? values[i] : timing->min;
        timing->max = values[i] > timing->max ? values[i] : timing->max;
    }
    double mean = (double)timing->total / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += ((double)values[i] - mean) * ((double)values[i] - mean);
    timing->mean = llround(mean);
    timing->stddev = count > 1 ? llround(sqrt(squares / (double)(count - 1))) : 0;
}

static int64_t least_of(const int64_t *values, size_t count)
{
    int64_t least = values[0];
    for (size_t i = 1; i < count; i++)
        least = values[i] < least ? values[i] : least;
    return least;
}

struct timing timing_of(int64_t *values, size_t count, int64_t *vigintiles)
{
    struct timing timing = timing_unknown();
    timing.count = (int64_t)count;
    timing.total = 0;
    if (count == 0)
        return timing;
    add_moments(&timing, values, count);
    size_t ranks[VIGINTILE_COUNT + 1];
    size_t wanted = 0;
    for (int i = 1; i < VIGINTILE_COUNT - 1; i++)
        if (vigintiles || i == 10 || i == 19)
            ranks[wanted++] = rank_of(count, i / 20.0);
    ranks[wanted++] = rank_of(count, 0.99);
    place_ranks(values, 0, count, ranks, wanted);
    timing.median = values[rank_of(count, 0.5)];
    if (count % 2 == 0)
        timing.median += (least_of(values + count / 2, count / 2) - timing.median) / 2;
    timing.p95 = values[rank_of(count, 0.95)];
    timing.p99 = values[rank_of(count, 0.99)];
    for (int i = 0; vigintiles && i < VIGINTILE_COUNT; i++)
        vigintiles[i] = i == 0    ? timing.min
                        : i == 20 ? timing.max
                                  : values[rank_of(count, i / 20.0)];
    return timing;
}
