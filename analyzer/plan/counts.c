#include "analyzer/plan/counts.h"

#include <math.h>

enum { MOST_CANDIDATES = 64, LEAST_STEPS = 3 };

/* A few calls more or fewer are start-up, or a first step that took another path. */
static int64_t slack_for(int64_t steps)
{
    return steps >= 100 ? 2 : steps >= 20 ? 1 : 0;
}

static bool is_multiple(int64_t calls, int64_t steps)
{
    int64_t slack = slack_for(steps);
    return calls >= steps - slack && (calls % steps <= slack || steps - calls % steps <= slack);
}

/*
 * Each count that is a multiple of `steps` is evidence for it, the more the less likely by chance.
 * One such count is no evidence, since any number is a multiple of itself. Rows that come far less
 * often are start-up, which cannot hold most of the time.
 */
static double evidence_for(const struct tables *tables, int64_t steps)
{
    double evidence = -log((double)steps) + 1 / (double)steps;
    double steady = 0, total = 0;
    for (size_t i = 0; i < tables->item_count; i++) {
        const struct item *item = &tables->items[i];
        double time = kind_computes(item->kind) ? (double)item->timing.total : 0;
        total += time;
        steady += calls_are_steady(item->timing.count, steps) ? time : 0;
        double chances = item->timing.count % steps ? 2.0 * slack_for(steps) + 1 : 1;
        evidence += is_multiple(item->timing.count, steps) ? log((double)steps / chances) : 0;
    }
    return 2 * steady >= total ? evidence : 0;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

int64_t steps_from_counts(const struct tables *tables)
{
    int64_t best = 0;
    double best_evidence = 0;
    int64_t divisor = 0;
    for (size_t rank = 0; rank < tables->item_count && rank < MOST_CANDIDATES; rank++) {
        const struct item *item = &tables->items[tables->by_time[rank]];
        if ((!kind_computes(item->kind) && item->direction != COPY_DEVICE_TO_HOST) ||
            item->timing.count < LEAST_STEPS)
            continue;
        /* No kernel need run just once a step, so the counts' common divisor is tried too. */
        divisor = kind_computes(item->kind) ? common_divisor(item->timing.count, divisor) : divisor;
        int64_t candidates[] = {item->timing.count, divisor};
        for (size_t i = 0; i < COUNT_OF(candidates); i++) {
            double evidence =
                candidates[i] >= LEAST_STEPS ? evidence_for(tables, candidates[i]) : 0;
            if (evidence > best_evidence) {
                best = candidates[i];
                best_evidence = evidence;
            }
        }
    }
    return best;
}
