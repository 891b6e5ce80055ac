/* One unit of work for all runs: the outermost level that suits one of them, and that all have. */
#include "analyzer/plan/stages.h"

/* Leaves the steps empty unless ranges mark them. */
static bool survey(struct levels *levels, struct steps *steps, const struct lane *lane,
                   struct error *err)
{
    const struct plan_options *options = lane->options;
    const char *name = options->step_name ? options->step_name : options->selection.range_name;
    if (name)
        return cut_at_markers(steps, lane, name, 0, err) &&
               (steps->list.count > 0 || levels_find(levels, lane, name, err));
    return levels_find(levels, lane, NULL, err) &&
           cut_at_markers(steps, lane, NULL,
                          levels->count ? levels->items[levels->preferred].starts.count : 0, err);
}

static bool cut_at_preferred(struct steps *steps, const struct levels *levels,
                             const struct lane *lane, struct error *err)
{
    if (steps->list.count > 0 || levels->count == 0)
        return true;
    const struct level *level = &levels->items[levels->preferred];
    steps->has_input = level->has_input;
    steps->has_wait = level->has_wait;
    return steps_cut(steps, lane, &level->starts, err);
}

bool cut_alone(struct steps *steps, const struct lane *lane, struct error *err)
{
    struct levels levels = {0};
    bool ok = survey(&levels, steps, lane, err) && cut_at_preferred(steps, &levels, lane, err);
    arena_free(&levels.arena);
    return ok;
}

/* How far the run's nearest level is from that many steps for each unit of work, as a factor. */
static double nearest_level(const struct plan *plan, const struct run_plan *own, double rate,
                            size_t *nearest)
{
    double wanted = rate * plan->in_all.work[own - plan->runs];
    if (own->steps.list.count > 0)
        return exp(fabs(log((double)own->steps.list.count / wanted)));
    double least = own->levels.count ? INFINITY : 1;
    for (size_t i = 0; i < own->levels.count; i++) {
        double factor = exp(fabs(log((double)own->levels.items[i].starts.count / wanted)));
        *nearest = factor < least ? i : *nearest;
        least = fmin(least, factor);
    }
    return least;
}

/* Whether every run's level at that depth, or else its preferred one, waits equally often. */
static bool are_as_many(const struct plan *plan, size_t depth)
{
    size_t count = 0;
    for (const struct run_plan *own = plan->first_cut; own; own = own->next_cut) {
        const struct level *list = own->levels.items;
        size_t at = depth == SIZE_MAX ? own->levels.preferred : depth;
        if (own->levels.count == 0)
            continue;
        if (at >= own->levels.count || !(list[at].has_wait || list[at].has_input) ||
            (count > 0 && list[at].starts.count != count))
            return false;
        count = list[at].starts.count;
    }
    return true;
}

/* The next loop inwards whose rounds are alike and wait; the preferred level if there is none. */
static size_t level_of_parts(const struct levels *levels, const struct parameters *parameters)
{
    const struct level *list = levels->items;
    for (size_t i = levels->preferred; i-- > 0;)
        if (list[i].has_wait && list[i].spread <= 1 + parameters->same_ratio &&
            list[i].length * parameters->least_repeats <= list[levels->preferred].length)
            return i;
    return levels->preferred;
}

/* Requests of all lengths, such as a language model's answers, are no measure of work. */
static bool cut_into_parts(struct plan *plan)
{
    const struct parameters *parameters = plan->options->parameters;
    struct extent lengths = NO_EXTENT, rounds = NO_EXTENT;
    double spread = 1;
    for (const struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++) {
        size_t parts = level_of_parts(&own->levels, parameters);
        if (parts == own->levels.preferred || own->steps.list.count > 0)
            return false;
        const struct level *list = own->levels.items, *level = &list[own->levels.preferred];
        spread = fmax(spread, level->spread);
        extend(&rounds, level->length / list[parts].length);
        extend(&lengths, level->length);
    }
    plan->rounds_differ =
        spread > 1 && !are_near(rounds.least, rounds.most, parameters->same_ratio);
    plan->compares_parts = lengths.least < lengths.most &&
                           (plan->options->requests_differ || spread > parameters->level_ratio);
    for (struct run_plan *own = plan->first_cut; plan->compares_parts && own; own = own->next_cut)
        own->levels.preferred = level_of_parts(&own->levels, parameters);
    return plan->compares_parts;
}

static void prefer_one_level(struct plan *plan)
{
    size_t depth = 0;
    double outermost = INFINITY, same = plan->options->parameters->same_ratio;
    bool have_input = true, only_group = true;
    for (const struct run_plan *own = plan->first_cut; own; own = own->next_cut) {
        const struct level *list = own->levels.items;
        double work = plan->in_all.work[own - plan->runs];
        if (own->levels.count == 0)
            continue;
        for (size_t i = 0; i <= own->levels.preferred; i++) {
            /* A slight level may be a timer's, which all have at nearly one rate but not quite. */
            double most = list[i].is_slight ? 1 + same : sqrt(own->lane->parameters->level_ratio);
            double rate = (double)list[i].starts.count / work, furthest = 0;
            for (const struct run_plan *it = plan->first_cut; it; it = it->next_cut)
                furthest = fmax(furthest, nearest_level(plan, it, rate, &(size_t){0}));
            outermost = furthest < most ? fmin(outermost, rate) : outermost;
        }
        depth = own->levels.preferred > depth ? own->levels.preferred : depth;
        have_input &= list[own->levels.preferred].has_input;
        only_group &= list[own->levels.preferred].is_slight && work <= 1 + same;
    }
    bool has_depth = are_as_many(plan, depth);
    for (struct run_plan *own = plan->first_cut; own; own = own->next_cut) {
        size_t nearest = has_depth ? depth : own->levels.preferred;
        if (!has_depth && isfinite(outermost) && plan->in_all.vote != VOTE_NONE)
            nearest_level(plan, own, outermost, &nearest);
        /* Steps that take an input are not cut finer, unless they only group the same work. */
        if (nearest > own->levels.preferred || !have_input || only_group)
            own->levels.preferred = nearest;
    }
}

bool cut_alike(struct plan *plan, struct error *err)
{
    struct run_plan **link = &plan->first_cut;
    for (struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++) {
        if (own->lane &&
            !(cut_by_thread(&own->steps, own->lane, err) &&
              (own->steps.list.count > 0 || survey(&own->levels, &own->steps, own->lane, err))))
            return false;
        own->has_steps = own->steps.list.count > 0 || own->levels.count > 0;
        plan->cut_count += own->has_steps;
        *link = own->has_steps ? own : NULL;
        link = own->has_steps ? &own->next_cut : link;
    }
    if (plan->count > 1 && !plan->options->step_name && !cut_into_parts(plan) &&
        !are_as_many(plan, SIZE_MAX))
        prefer_one_level(plan);
    for (struct run_plan *own = plan->first_cut; own; own = own->next_cut) {
        if (!cut_at_preferred(&own->steps, &own->levels, own->lane, err) ||
            !steps_finish(&own->steps, own->lane, err))
            return false;
        arena_free(&own->levels.arena);
        own->levels = (struct levels){0};
    }
    return true;
}
