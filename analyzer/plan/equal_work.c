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
#include "analyzer/plan/stages.h"

struct likeness {
    bool markers, input_in_all, batch_size, input_and_results, step_count, waits;
    bool few_inputs; /* as many in every run, though most steps take none */
};

static struct likeness likeness_of(const struct plan *plan)
{
    const struct parameters *parameters = plan->options->parameters;
    struct likeness all = {true, true, true, true, true, true, true};
    for (const struct run_plan *own = plan->first_cut; own; own = own->next_cut) {
        struct traffic a = plan->first_cut->traffic, b = own->traffic;
        all.markers &= steps_have_one_marker(&own->steps, &plan->first_cut->steps);
        /* The last batch may be short, or dropped. */
        all.input_in_all &=
            own->steps.has_input && are_near(b.input, b.most_input, parameters->size_class) &&
            fabs(a.input * a.steps - b.input * b.steps) < fmax(a.most_input, b.most_input);
        /* A larger batch has larger grids too, and another data type does not. */
        all.batch_size &= are_near(a.most_input, b.most_input, parameters->size_class) ||
                          2 * log(b.blocks / a.blocks) / log(b.input / a.input) < 1;
        all.input_and_results &=
            own->steps.has_input &&
            (a.steps == b.steps || (are_near(a.input, b.input, parameters->size_class) &&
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

static enum overlap overlap_of(const struct plan *plan, struct likeness likeness)
{
    bool are_alike = true, as_many = true, other_threads = false, has_others = false;
    size_t first_shared = 0;
    for (const struct run_plan *own = plan->first_cut; own; own = own->next_cut) {
        size_t count = steps_count(&own->steps), shared = 0, span = 0;
        for (size_t i = 0; i < count; i++) {
            bool is_shared = plan->signatures.items[own->signatures[i]].runs == plan->cut_count;
            shared += is_shared;
            span = is_shared ? i + 1 : span;
        }
        first_shared = own == plan->first_cut ? shared : first_shared;
        are_alike &= 2 * shared >= count;
        as_many &= shared == first_shared;
        other_threads |= own->steps.loop_count != plan->first_cut->steps.loop_count;
        has_others |=
            !are_near((double)shared, (double)span, plan->options->parameters->slight_work);
    }
    if (has_others && (as_many || other_threads))
        return likeness.step_count ? STEPS_ALIKE : STEPS_ADDED;
    return are_alike ? STEPS_ALIKE : STEPS_UNLIKE;
}

/* Scales the steps for each unit of work so that the fewest is 1, and returns the most. */
static double normalise(struct plan *plan)
{
    double fewest = INFINITY, most = 1;
    for (const struct run_plan *own = plan->first_cut; own; own = own->next_cut)
        fewest = fmin(fewest, own->steps_per_work);
    for (struct run_plan *own = plan->first_cut; own; own = own->next_cut)
        most = fmax(most, own->steps_per_work /= fewest);
    return most;
}

static enum work_basis basis_by_vote(struct plan *plan, struct likeness likeness)
{
    ballot_count(&plan->in_steps, plan->options->parameters);
    enum vote vote = plan->in_steps.vote;
    for (struct run_plan *own = plan->first_cut; own; own = own->next_cut) {
        vote = own->traffic.steps > 2 ? vote : VOTE_NONE;
        own->steps_per_work = (own->traffic.steps - 2) / plan->in_steps.work[own - plan->runs];
    }
    if (vote == VOTE_NONE || are_near(normalise(plan), 1, plan->options->parameters->same_ratio))
        return BASIS_STEPS;
    if (likeness.step_count && likeness.waits)
        return BASIS_WAITS;
    return vote == VOTE_CLEAR ? BASIS_VOTE : BASIS_UNCLEAR;
}

void weigh_steps(struct plan *plan)
{
    struct likeness likeness = plan->cut_count > 1 ? likeness_of(plan) : (struct likeness){0};
    enum overlap overlap = overlap_of(plan, likeness);
    bool is_split = likeness.input_in_all && !likeness.batch_size && !likeness.markers;
    if (likeness.markers)
        plan->basis = BASIS_MARKERS;
    else if (is_split || (overlap == STEPS_UNLIKE && likeness.input_and_results))
        plan->basis = BASIS_INPUT;
    else
        plan->basis = overlap == STEPS_ALIKE ? BASIS_STEPS : basis_by_vote(plan, likeness);
    for (struct run_plan *own = plan->first_cut; own && plan->basis != BASIS_VOTE;
         own = own->next_cut)
        own->steps_per_work = is_split ? 1 / own->traffic.input : 1;
    normalise(plan);
    /* Two solves are too few to be the steps, but their iterations are only parts of them. */
    plan->compares_parts |=
        likeness.few_inputs && !likeness.step_count && plan->basis == BASIS_STEPS;
    if (plan->compares_parts && plan->basis != BASIS_UNCLEAR)
        plan->basis = BASIS_PARTS;
    else if (plan->rounds_differ && plan->basis < BASIS_ROUNDS && !is_split)
        plan->basis = BASIS_ROUNDS;
}
