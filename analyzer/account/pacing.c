/*
 * Whether a run's input, and not its work, sets its pace.
 *
 * In a loop that runs freely, the errors of its steps add up: 7 steps stray sqrt(7) times as far as
 * one. On a clock they do not, since each wait makes up for the step before it. Requests come at
 * random, so that the waits for them spread widely, as host code's time does not.
 */
#include <math.h>

#include "analyzer/account/sources.h"

enum { SPAN = 7 }; /* a prime, so that work on a schedule seldom evens out in it */

static double quartile_range(int64_t *values, size_t count)
{
    return (double)(quantile_of(values, count, 0.75) - quantile_of(values, count, 0.25));
}

static double spread_over(size_t span, const int64_t *starts, size_t count, int64_t *room)
{
    for (size_t i = span; i < count; i++)
        room[i - span] = starts[i] - starts[i - span];
    return quartile_range(room, count - span);
}

/* As a share of how far a free loop would stray. */
static double drift_of(const struct digest *digest, const struct lane *lane,
                       const struct step_idle *idle, uint32_t thread, int64_t *starts,
                       int64_t *room)
{
    size_t count = 0, steady = 0;
    for (size_t i = 0; i < steps_count(&digest->steps); i++) {
        const struct step *step = &digest->steps.list.items[i];
        if (step->thread != thread || (step->state != STEP_STEADY && step->state != STEP_BEYOND))
            continue;
        starts[count++] = lane_launch_at(lane, step->first);
        if (step->state == STEP_STEADY)
            room[steady++] = step_ns(step) - idle[i].longest_ns;
    }
    if (count <= 3 * (size_t)SPAN || steady == 0)
        return INFINITY;
    double of_work = quartile_range(room, steady);
    double of_one = fmax(of_work, spread_over(1, starts, count, room));
    /* A walk cannot stray far in a few spans, since it ends where its own mean step takes it. */
    double of_walk = sqrt(SPAN) * (1 - SPAN / (double)count) * of_one;
    return spread_over(SPAN, starts, count, room) / of_walk;
}

static bool follows_a_clock(const struct digest *digest, const struct lane *lane,
                            const struct step_idle *idle, int64_t *starts, int64_t *room)
{
    double drift = digest->loop_count ? 0 : drift_of(digest, lane, idle, NO_ID, starts, room);
    for (size_t i = 0; i < digest->loop_count; i++)
        drift += drift_of(digest, lane, idle, digest->loops[i].thread, starts, room) /
                 (double)digest->loop_count;
    return drift < lane->parameters->clock_drift;
}

static bool spread_widely(int64_t *waits, size_t count, double spread)
{
    return count > 2 * (size_t)SPAN && (double)quantile_of(waits, count, 0.75) >=
                                           spread * (double)quantile_of(waits, count, 0.25);
}

/* Under load, most steps idle only for their own host code, and just the rest show the waits. */
static bool comes_at_random(int64_t *waits, size_t count, double spread)
{
    if (count == 0 || spread_widely(waits, count, spread))
        return count > 0;
    double own = (double)quantile_of(waits, count, 0.25);
    size_t longer = 0;
    for (size_t i = 0; i < count; i++)
        if ((double)waits[i] > spread * own)
            waits[longer++] = waits[i] - (int64_t)own;
    return spread_widely(waits, longer, spread);
}

bool describe_pace(struct digest *digest, const struct lane *lane, const struct step_idle *idle,
                   struct error *err)
{
    const struct parameters *parameters = lane->parameters;
    const double *means = digest->profile.means;
    int64_t *waits = array_new(digest->steps.list.count, 2 * sizeof *waits, err);
    if (!waits)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < steps_count(&digest->steps); i++)
        if (idle[i].longest_ns > 0)
            waits[count++] = idle[i].longest_ns;
    bool waits_much = means[MEASURE_WAITING] >= parameters->least_waiting * means[MEASURE_WALL];
    bool at_random = comes_at_random(waits, count, parameters->random_spread);
    digest->pace = !waits_much && 2 * count < steps_count(&digest->steps) ? PACE_BUSY : PACE_OWN;
    if (waits_much && follows_a_clock(digest, lane, idle, waits, waits + digest->steps.list.count))
        digest->pace = PACE_CLOCK;
    else if (waits_much && at_random)
        digest->pace = PACE_REQUESTS;
    free(waits);
    return true;
}

void correct_pace(struct digest *digest, const struct idle_evidence *evidence)
{
    static const double MOSTLY = 0.5, NEARLY_ALL = 0.9;
    if (digest->pace == PACE_OWN && evidence->input > MOSTLY)
        digest->pace = PACE_REQUESTS;
    else if (digest_is_paced(digest) && evidence->own > NEARLY_ALL)
        digest->pace = PACE_OWN;
}
