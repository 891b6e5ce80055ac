/*
 * Whether a step of one run is as much work as a step of another. The evidence, strongest first:
 *
 *   1. The program marks its steps.
 *   2. The same input is split another way, as into 100 batches of 4 and 400 batches of 1.
 *   3. Most steps launch just what some step of every other run launches. But where those are as
 *      many in every run, or one run has more threads, its other steps are added work: see 5.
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
    double most_input, mean_input;
    double blocks;       /* that a step's kernels launch */
    size_t later_inputs; /* steps that take one, after start-up */
};

static struct traffic traffic_of(const struct run_plan *own)
{
    struct traffic traffic = {.steps = (double)steps_count(&own->steps)};
    for (size_t i = 1; i < steps_count(&own->steps); i++) {
        const struct step *step = &own->steps.list.items[i];
        double input = 0;
        for (size_t at = step->first; at < step->last; at++) {
            const struct item *item = &own->tables->items[lane_item_at(own->lane, at)];
            input += item->kind == WORK_COPY ? lane_input_at(own->lane, at) : 0;
            traffic.blocks +=
                shape_blocks(&run_work(own->lane->run, lane_work_at(own->lane, at))->shape) /
                (traffic.steps - 1);
            traffic.downloads += (item->direction == COPY_DEVICE_TO_HOST) / (traffic.steps - 1);
        }
        traffic.later_inputs += input > 0 && (double)i >= own->lane->parameters->few_steps;
        traffic.most_input = fmax(traffic.most_input, input);
        traffic.mean_input += input / (traffic.steps - 1);
    }
    return traffic;
}

struct likeness {
    bool markers, input_in_all, batch_size, input_and_results, step_count, waits;
    bool few_inputs; /* as many in every run, though most steps take none */
};

static struct likeness likeness_of(const struct plan *plan, const struct run_plan *first)
{
    const struct parameters *parameters = plan->options->parameters;
    struct likeness all = {true, true, true, true, true, true, true};
    struct traffic a = traffic_of(first);
    for (const struct run_plan *own = first; own < plan->runs + plan->count; own++) {
        if (!own->has_steps)
            continue;
        struct traffic b = own == first ? a : traffic_of(own);
        all.markers &= own->steps.marker && first->steps.marker &&
                       own->steps.marker_length == first->steps.marker_length &&
                       !strncmp(own->steps.marker, first->steps.marker, own->steps.marker_length);
        /* The last batch may be short, or dropped. */
        all.input_in_all &= own->steps.has_input &&
                            are_near(b.mean_input, b.most_input, parameters->size_class) &&
                            fabs(a.mean_input * a.steps - b.mean_input * b.steps) <
                                fmax(a.most_input, b.most_input);
        /* A larger batch has larger grids too, and another data type does not. */
        all.batch_size &= are_near(a.most_input, b.most_input, parameters->size_class) ||
                          2 * log(b.blocks / a.blocks) / log(b.mean_input / a.mean_input) < 1;
        all.input_and_results &=
            own->steps.has_input &&
            (a.steps == b.steps || (are_near(a.mean_input, b.mean_input, parameters->size_class) &&
                                    (fabs(a.downloads - b.downloads) < 1 ||
                                     fmin(a.downloads, b.downloads) >= parameters->least_repeats)));
        all.step_count &= a.steps == b.steps;
        all.few_inputs &=
            !own->steps.has_input && b.later_inputs > 0 && a.later_inputs == b.later_inputs;
        all.waits &= own->steps.has_wait;
    }
    return all;
}

enum overlap { STEPS_ALIKE, STEPS_UNLIKE, STEPS_ADDED };

static bool find_overlap(enum overlap *overlap, const struct plan *plan,
                         const struct run_plan *first, size_t stepped, struct error *err)
{
    struct interner signatures = {0};
    ARRAY(struct presence) presences = {0};
    position_list ids = {0};
    bool ok = true;
    for (size_t run = 0; ok && run < plan->count; run++) {
        const struct run_plan *own = &plan->runs[run];
        for (size_t i = 0; ok && i < steps_count(&own->steps); i++) {
            uint64_t signature = step_signature(plan, own, &own->steps.list.items[i]);
            uint32_t id;
            ok = interner_add(&signatures, &signature, sizeof signature, &id, err) &&
                 (id < presences.count || ARRAY_PUSH(&presences, err, (struct presence){0})) &&
                 ARRAY_PUSH(&ids, err, id);
            if (ok)
                presence_add(&presences.items[id], run);
        }
    }
    bool are_alike = true, as_many = true, other_threads = false, has_others = false;
    size_t at = 0, first_shared = 0;
    for (const struct run_plan *own = first; ok && own < plan->runs + plan->count; own++) {
        size_t count = steps_count(&own->steps), shared = 0, span = 0;
        for (size_t i = 0; i < count && at < ids.count; i++) {
            bool is_shared = presences.items[ids.items[at++]].runs == stepped;
            shared += is_shared;
            span = is_shared ? i + 1 : span;
        }
        first_shared = own == first ? shared : first_shared;
        are_alike &= 2 * shared >= count;
        as_many &= shared == first_shared || !own->has_steps;
        other_threads |= own->steps.loop_count != first->steps.loop_count;
        has_others |=
            !are_near((double)shared, (double)span, plan->options->parameters->slight_work);
    }
    *overlap = has_others && (as_many || other_threads) ? STEPS_ADDED
               : are_alike                              ? STEPS_ALIKE
                                                        : STEPS_UNLIKE;
    ARRAY_FREE(&ids);
    ARRAY_FREE(&presences);
    interner_free(&signatures);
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
    bool is_split = likeness.input_in_all && !likeness.batch_size && !likeness.markers;
    enum overlap overlap = stepped < 2 ? STEPS_ALIKE : STEPS_UNLIKE;
    if (stepped > 1 && !likeness.markers && !is_split &&
        !find_overlap(&overlap, plan, first, stepped, err))
        return false;
    overlap = overlap == STEPS_ADDED && likeness.step_count ? STEPS_ALIKE : overlap;
    plan->basis = likeness.markers         ? BASIS_MARKERS
                  : overlap == STEPS_ALIKE ? BASIS_STEPS
                                           : BASIS_INPUT;
    if (plan->basis == BASIS_INPUT && !is_split &&
        (overlap == STEPS_ADDED || !likeness.input_and_results) &&
        !weigh_by_vote(plan, steps_per_work, likeness, err))
        return false;
    for (size_t run = 0; plan->basis != BASIS_VOTE && run < plan->count; run++)
        steps_per_work[run] = is_split ? 1 / traffic_of(&plan->runs[run]).mean_input : 1;
    normalise(plan, steps_per_work);
    /* Two solves are too few to be the steps, but their iterations are only parts of them. */
    plan->compares_parts |=
        likeness.few_inputs && !likeness.step_count && plan->basis == BASIS_STEPS;
    if (plan->compares_parts && plan->basis != BASIS_UNCLEAR)
        plan->basis = BASIS_PARTS;
    else if (plan->rounds_differ && plan->basis < BASIS_ROUNDS && !is_split)
        plan->basis = BASIS_ROUNDS;
    return true;
}
