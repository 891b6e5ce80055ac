#include "analyzer/series/stopping.h"

static const double FALSE_ALARMS = 0.05;

double alpha_of_look(unsigned round, unsigned most_rounds, bool is_last)
{
    if (is_last)
        return round > LEAST_ROUNDS ? FALSE_ALARMS / 2 : 0;
    return FALSE_ALARMS / 2 / fmax((double)most_rounds - LEAST_ROUNDS, 1);
}

bool comparison_is_settled(const struct comparison *comparison, unsigned round, double limit)
{
    const struct parameters *parameters = comparison->parameters;
    struct interval interval = comparison->interval;
    double base = comparison_base_ns(comparison);
    if (comparison->doubt == DOUBT_NO_GPU_WORK || comparison->doubt == DOUBT_NO_TIMINGS)
        return true;
    if (round < LEAST_ROUNDS || comparison->doubt == DOUBT_NOISE)
        return false;
    /* No number of runs lifts the other doubts, but noise can raise them. */
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        return !(interval.high - interval.low > 2 * parameters->same_within * base);
    double limit_ns = limit * (double)comparison->ns[SIDE_A];
    if (interval.low <= limit_ns && limit_ns <= interval.high)
        return false;
    /* Stopping at the first `same` would miss a real change whenever it dips by chance. */
    return comparison->verdict != VERDICT_SAME ||
           fmax(-interval.low, interval.high) < 2 * parameters->same_within * base;
}

bool comparison_blames_kernel(const struct comparison *comparison)
{
    const struct cause *first = comparison->causes.items;
    return (comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER) &&
           comparison->causes.count > 0 && first->changed && first->pair &&
           first->pair->kind == WORK_KERNEL;
}
