/* Steps that take far longer than others of their type, as when a graph is compiled again. */
#include <math.h>

#include "analyzer/account/sources.h"

static const double LEAST_SLOWNESS = 3; /* times the usual step */

/* A type of a few steps has no usual time, so only its idle time can tell. */
static void measure_usual(double *usual, const struct digest *digest, const struct lane *lane,
                          int64_t *times)
{
    for (size_t type = 0; type < digest->type_count; type++) {
        size_t count = 0;
        for (size_t i = 0; i < steps_count(&digest->steps); i++) {
            const struct step *step = &digest->steps.list.items[i];
            if (step->type == type && step->state == STEP_STEADY)
                times[count++] = step_ns(step);
        }
        usual[type] = (double)count >= lane->parameters->least_repeats
                          ? (double)median_of(times, count)
                          : NAN;
    }
}

/* Stacks are sampled, so a launch without one borrows the usual origin of what it launched. */
static struct place stall_place(const struct digest *digest, const struct lane *lane,
                                const struct step *step, const struct step_idle *idle)
{
    const struct run *run = lane->run;
    uint32_t costliest = step->first, next = NO_ID;
    for (uint32_t at = step->first; at < step->last; at++) {
        uint32_t op = lane->by_launch[at], most = lane->by_launch[costliest];
        if (run->ops.end[op] - run->ops.start[op] > run->ops.end[most] - run->ops.start[most])
            costliest = at;
        next = next == NO_ID && run->ops.call[op] >= idle->next_call ? at : next;
    }
    bool idles = 2 * idle->long_ns > step_ns(step) && next != NO_ID;
    uint32_t at = idles ? next : costliest;
    struct place place = place_in_run(
        run, place_of_call(run, idles ? idle->next_call : run->ops.call[lane->by_launch[at]]));
    return place.site.file ? place : digest->tables.items[lane_item_at(lane, at)].origin;
}

static void note_stall(struct digest *digest, const struct lane *lane, size_t index, double excess,
                       const struct step_idle *idle)
{
    struct stalls *stalls = &digest->stalls;
    const struct step *step = &digest->steps.list.items[index];
    if (stalls->count++ == 0) {
        stalls->first_step = index + 1;
        stalls->first_at_ns = (double)step->start - (double)lane->run->start;
    }
    stalls->excess_ns += excess;
    stalls->idle_ns += fmin((double)idle->long_ns, excess);
    if ((double)step_ns(step) <= stalls->longest_ns)
        return;
    stalls->longest_ns = (double)step_ns(step);
    stalls->longest_step = index + 1;
    stalls->place = stall_place(digest, lane, step, idle);
}

/*
 * How long a step can be with nothing amiss. Where the requests of several threads coincide, one
 * has the idle time of them all. The longest of n random waits is about log n times their mean.
 */
static double longest_by_chance(const struct digest *digest)
{
    double of_waits = digest->pace == PACE_REQUESTS ? log((double)digest->steady_count) : 0;
    return (double)digest->step_time.mean * fmax((double)digest->steps.loop_count, of_waits);
}

bool describe_stalls(struct digest *digest, const struct lane *lane, const struct step_idle *idle,
                     struct error *err)
{
    double usual[MOST_STEP_TYPES];
    int64_t *times = array_new(digest->steps.list.count, sizeof *times, err);
    if (!times)
        return false;
    measure_usual(usual, digest, lane, times);
    free(times);
    double by_chance = longest_by_chance(digest);
    step_list stalled = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < steps_count(&digest->steps); i++) {
        const struct step *step = &digest->steps.list.items[i];
        double ns = (double)step_ns(step);
        double own = usual[step->type];
        if (isnan(own))
            own = fmax(ns - (double)idle[i].long_ns, (double)digest->step_time.median);
        own = fmax(own, by_chance);
        if (step->state == STEP_STEADY && ns > LEAST_SLOWNESS * own) {
            note_stall(digest, lane, i, ns - own, &idle[i]);
            ok = ARRAY_PUSH(&stalled, err, *step);
        }
    }
    struct stalls *stalls = &digest->stalls;
    struct context_scope scope = {lane, &stalled, 1, INT64_MAX};
    bool has_readings = stalled.count > 0 && digest->contexts.has_host_samples &&
                        2 * stalls->idle_ns >= stalls->excess_ns;
    ok = ok && place_copy_strings(&stalls->place, &digest->arena, err) &&
         (!has_readings || describe_stalls_by_readings(stalls, &scope, &digest->arena, err));
    ARRAY_FREE(&stalled);
    return ok;
}
