/*
 * Whether a step of one run is as much work as a step of another. The evidence, strongest first:
 *
 *   1. The program marks its steps.
 *   2. The same input is split another way, as into 100 batches of 4 and 400 batches of 1.
 *   3. Most steps launch just what some step of every other run launches.
 *   4. Each step takes the same input, and gives as many results or loops over it in every run.
 *      More kernels are then the same job done another way, as when a solver needs more iterations.
 *   5. The kernels' vote.
 */
#include <string.h>

#include "analyzer/plan/stages.h"
#include "analyzer/plan/vote.h"

/* Of a run's steps after the first, which can hold start-up's. */
struct traffic {
    double steps, downloads; /* the latter a step */
    double least_input, most_input, mean_input;
};

static struct traffic traffic_of(const struct run_plan *own)
{
    struct traffic traffic = {(double)steps_count(&own->steps), 0, INFINITY, 0, 0};
    for (size_t i = 1; i < steps_count(&own->steps); i++) {
        const struct step *step = &own->steps.list.items[i];
        double input = 0;
        for (size_t at = step->first; at < step->last; at++) {
            const struct item *item = &own->tables->items[lane_item_at(own->lane, at)];
            input += item->kind == WORK_COPY ? lane_input_at(own->lane, at) : 0;
            traffic.downloads += (item->direction == COPY_DEVICE_TO_HOST) / (traffic.steps - 1);
        }
        traffic.least_input = fmin(traffic.least_input, input);
        traffic.most_input = fmax(traffic.most_input, input);
        traffic.mean_input += input / (traffic.steps - 1);
    }
    return traffic;
}

struct likeness {
    bool markers, input_in_all, input_and_results, step_count, waits;
};

static bool are_near(double a, double b, double share)
{
    return fmax(a, b) <= fmin(a, b) * (1 + share);
}

static struct likeness likeness_of(const struct plan *plan, const struct run_plan *first)
{
    const struct parameters *parameters = plan->options->parameters;
    struct likeness all = {true, true, true, true, true};
    struct traffic a = traffic_of(first);
    for (const struct run_plan *own = first; own < plan->runs + plan->count; own++) {
        if (!own->has_steps)
            continue;
        struct traffic b = own == first ? a : traffic_of(own);
        all.markers &= own->steps.marker && first->steps.marker &&
                       own->steps.marker_length == first->steps.marker_length &&
                       !strncmp(own->steps.marker, first->steps.marker, own->steps.marker_length);
        all.input_in_all &= b.least_input > 0 && b.least_input == b.most_input &&
                            a.most_input * a.steps == b.most_input * b.steps;
        all.input_and_results &=
            own->steps.has_input &&
            (a.steps == b.steps || (are_near(a.mean_input, b.mean_input, parameters->size_class) &&
                                    (fabs(a.downloads - b.downloads) < 1 ||
                                     fmin(a.downloads, b.downloads) >= parameters->least_repeats)));
        all.step_count &= a.steps == b.steps;
        all.waits &= own->steps.has_wait;
    }
    return all;
}

static uint64_t signature_of(const struct run_plan *own, const struct step *step,
                             const struct census *operations, size_t run_count)
{
    uint64_t signature = 0;
    for (size_t at = step->first; at < step->last; at++) {
        uint32_t item = lane_item_at(own->lane, at);
        uint32_t operation = own->operation_of_item[item];
        if (own->tables->items[item].kind == WORK_KERNEL && operations[operation].runs == run_count)
            signature += scatter(operation);
    }
    return signature;
}

static bool steps_launch_alike(bool *are_alike, const struct plan *plan, size_t stepped,
                               struct error *err)
{
    struct census *operations = array_new(plan->operations.count, sizeof *operations, err);
    bool ok = operations != NULL;
    for (size_t run = 0; ok && run < plan->count; run++)
        for (size_t i = 0; plan->runs[run].has_steps && i < plan->runs[run].tables->item_count; i++)
            census_count(&operations[plan->runs[run].operation_of_item[i]], run);
    struct interner signatures = {0};
    ARRAY(struct census) censuses = {0};
    position_list ids = {0};
    for (size_t run = 0; ok && run < plan->count; run++) {
        const struct run_plan *own = &plan->runs[run];
        for (size_t i = 0; ok && i < steps_count(&own->steps); i++) {
            uint64_t signature = signature_of(own, &own->steps.list.items[i], operations, stepped);
            uint32_t id;
            ok = interner_add(&signatures, &signature, sizeof signature, &id, err) &&
                 (id < censuses.count || ARRAY_PUSH(&censuses, err, (struct census){0})) &&
                 ARRAY_PUSH(&ids, err, id);
            if (ok)
                census_count(&censuses.items[id], run);
        }
    }
    *are_alike = true;
    for (size_t run = 0, at = 0; ok && run < plan->count; run++) {
        size_t count = steps_count(&plan->runs[run].steps), shared = 0;
        for (size_t end = at + count; at < end && at < ids.count; at++)
            shared += censuses.items[ids.items[at]].runs == stepped;
        *are_alike &= 2 * shared >= count;
    }
    ARRAY_FREE(&ids);
    ARRAY_FREE(&censuses);
    interner_free(&signatures);
    free(operations);
    return ok;
}

/* Scales the steps for each unit of work so that the fewest is 1, and returns the most. */
static double normalise(const struct plan *plan, double *steps_per_work)
{
    double fewest = INFINITY, most = 1;
    for (size_t run = 0; run < plan->count; run++)
        fewest = plan->runs[run].has_steps ? fmin(fewest, steps_per_work[run]) : fewest;
    for (size_t run = 0; run < plan->count; run++) {
        steps_per_work[run] = plan->runs[run].has_steps ? steps_per_work[run] / fewest : 1;
        most = fmax(most, steps_per_work[run]);
    }
    return most;
}

/* The first and the last step can each hold more or less than a step. */
static bool vote_on_steps(const struct plan *plan, double *steps_per_work, enum vote *vote,
                          struct error *err)
{
    struct ballot ballot;
    bool ok = ballot_init(&ballot, plan, err);
    for (size_t run = 0; ok && run < plan->count; run++) {
        const struct steps *steps = &plan->runs[run].steps;
        if (steps_count(steps) > 2)
            ballot_add_ops(&ballot, run, steps->list.items[1].first,
                           steps->list.items[steps_count(steps) - 1].first);
    }
    ok = ok && ballot_count(&ballot, steps_per_work, vote, err);
    for (size_t run = 0; ok && run < plan->count; run++) {
        double voting = (double)steps_count(&plan->runs[run].steps) - 2;
        *vote = plan->runs[run].has_steps && voting < 1 ? VOTE_NONE : *vote;
        steps_per_work[run] = fmax(voting, 1) / steps_per_work[run];
    }
    ballot_free(&ballot);
    return ok;
}

static bool weigh_by_vote(struct plan *plan, double *steps_per_work, struct likeness likeness,
                          struct error *err)
{
    enum vote vote;
    if (!vote_on_steps(plan, steps_per_work, &vote, err))
        return false;
    if (vote == VOTE_NONE ||
        are_near(normalise(plan, steps_per_work), 1, plan->options->parameters->same_ratio))
        plan->basis = BASIS_STEPS;
    else if (likeness.step_count && likeness.waits)
        plan->basis = BASIS_WAITS;
    else
        plan->basis = vote == VOTE_CLEAR ? BASIS_VOTE : BASIS_UNCLEAR;
    return true;
}

bool weigh_steps(struct plan *plan, double *steps_per_work, struct error *err)
{
    const struct run_plan *first = NULL;
    size_t stepped = 0;
    for (size_t run = plan->count; run-- > 0;) {
        first = plan->runs[run].has_steps ? &plan->runs[run] : first;
        stepped += plan->runs[run].has_steps;
    }
    struct likeness likeness = stepped > 1 ? likeness_of(plan, first) : (struct likeness){0};
    bool is_split = likeness.input_in_all && !likeness.step_count && !likeness.markers;
    bool are_alike = stepped < 2;
    if (!are_alike && !likeness.markers && !is_split &&
        !steps_launch_alike(&are_alike, plan, stepped, err))
        return false;
    plan->basis = likeness.markers ? BASIS_MARKERS : are_alike ? BASIS_STEPS : BASIS_INPUT;
    if (plan->basis == BASIS_INPUT && !is_split && !likeness.input_and_results &&
        !weigh_by_vote(plan, steps_per_work, likeness, err))
        return false;
    for (size_t run = 0; plan->basis != BASIS_VOTE && run < plan->count; run++)
        steps_per_work[run] = is_split ? (double)steps_count(&plan->runs[run].steps) : 1;
    normalise(plan, steps_per_work);
    return true;
}
