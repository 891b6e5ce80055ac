/* Whether one run alone shows that its input, and not its work, sets the pace. */
#include <math.h>

#include "analyzer/account/sources.h"
#include "analyzer/system.h"

enum { LEAST_STEPS = 12, LEAST_RANDOM_STEPS = 30 };

/* Dropped frames move the mean, and jitter the median, so either can show it. */
static bool keeps_a_frame_rate(const struct timing *time)
{
    static const double rates[] = {5, 10, 15, 20, 24, 25, 30, 50, 60, 90, 100, 120};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        double mean_error = fabs((double)time->mean * rates[i] / 1e9 - 1);
        double median_error = fabs((double)time->median * rates[i] / 1e9 - 1);
        if ((mean_error < 0.004 && median_error < 0.02) || median_error < 0.0005)
            return true;
    }
    return false;
}

/* Times between requests spread evenly over a wide range, as work does not. */
static bool arrives_at_random(const int64_t *vigintiles)
{
    double p10 = (double)vigintiles[2], p30 = (double)vigintiles[6], p50 = (double)vigintiles[10];
    double p70 = (double)vigintiles[14], p90 = (double)vigintiles[18];
    return p90 >= 4 * p10 && p70 >= 1.7 * p30 && fmin(p30 / p10, p50 / p30) >= 1.15 &&
           fmin(p70 / p50, p90 / p70) >= 1.15;
}

enum pace pace_of(const struct digest *digest, const struct lane *lane)
{
    const struct timing *time = &digest->step_time;
    double idle_share =
        digest->profile.means[MEASURE_LONG_IDLE] / digest->profile.means[MEASURE_WALL];
    if (digest->steady_count < LEAST_STEPS || !(idle_share >= 0.1))
        return PACE_OWN;
    const struct step *steps = digest->steps.list.items;
    double cores = cores_used_between(lane->run, lane->process, steps[digest->warmup_count].start,
                                      steps[digest->steps.list.count - 1].end);
    double most_cores_asleep = 1 - 0.75 * idle_share;
    bool is_like_a_clock = (double)time->p95 < 1.02 * (double)time->median;
    if (keeps_a_frame_rate(time) || (is_like_a_clock && cores < most_cores_asleep))
        return PACE_CLOCK;
    bool waits = idle_share >= 0.5 && !(cores >= most_cores_asleep);
    return waits && digest->steady_count >= LEAST_RANDOM_STEPS &&
                   arrives_at_random(digest->step_vigintiles)
               ? PACE_REQUESTS
               : PACE_OWN;
}
