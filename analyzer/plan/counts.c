/* The number of steps behind a summary, from its call counts. */
#include "analyzer/plan/stages.h"

enum { MOST_CANDIDATES = 64, LEAST_STEPS = 3 };

bool calls_are_steady(int64_t calls, int64_t steps)
{
    return calls >= LEAST_STEPS && calls >= steps / 4;
}

/*
 * Each count that is a multiple of `steps` is evidence for it, the more the less likely by chance.
 * One such count is no evidence, since any number is a multiple of itself. Rows that come far less
 * often are start-up, which cannot hold most of the time.
 */
static double evidence_for(const struct tables *tables, int64_t steps)
{
    /* A few calls more or fewer are start-up, or a first step that took another path. */
    int64_t slack = steps >= 100 ? 2 : steps >= 20 ? 1 : 0;
    double evidence = -log((double)steps) + 1 / (double)steps, steady = 0, total = 0;
    for (size_t i = 0; i < tables->item_count; i++) {
        const struct item *item = &tables->items[i];
        double time = kind_computes(item->kind) ? (double)item->timing.total : 0;
        total += time;
        steady += calls_are_steady(item->timing.count, steps) ? time : 0;
        int64_t over = item->timing.count % steps;
        if (item->timing.count >= steps - slack && (over <= slack || steps - over <= slack))
            evidence += log((double)steps / (over ? 2.0 * (double)slack + 1 : 1));
    }
    return 2 * steady >= total ? evidence : 0;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

int64_t steps_from_counts(const struct tables *tables)
{
    int64_t best = 0, divisor = 0;
    double most = 0;
    for (size_t rank = 0; rank < tables->item_count && rank < MOST_CANDIDATES; rank++) {
        const struct item *item = &tables->items[tables->by_time[rank]];
        if ((!kind_computes(item->kind) && item->direction != COPY_DEVICE_TO_HOST) ||
            item->timing.count < LEAST_STEPS)
            continue;
        /* No kernel need run just once a step, so the counts' common divisor is tried too. */
        divisor = kind_computes(item->kind) ? common_divisor(item->timing.count, divisor) : divisor;
        int64_t candidates[] = {item->timing.count, divisor};
        for (size_t i = 0; i < COUNT_OF(candidates) && candidates[i] >= LEAST_STEPS; i++) {
            double evidence = evidence_for(tables, candidates[i]);
            best = evidence > most ? candidates[i] : best;
            most = fmax(most, evidence);
        }
    }
    return best;
}
