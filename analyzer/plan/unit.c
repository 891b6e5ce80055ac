/* One unit of work for all runs: the outermost level that suits one of them, and that all have. */
#include <string.h>

#include "analyzer/plan/markers.h"
#include "analyzer/plan/stages.h"
#include "analyzer/plan/vote.h"

/* Leaves the steps empty unless ranges mark them. */
static bool survey(struct levels *levels, struct steps *steps, const struct lane *lane,
                   const struct plan_options *options, struct error *err)
{
    const char *name = options->step_name ? options->step_name : options->selection.range_name;
    if (name && !steps_cut_at_markers(steps, lane, name, 0, err))
        return false;
    if (steps->list.count > 0)
        return true;
    if (!levels_find(levels, lane, name, err))
        return false;
    size_t count = levels->list.count ? levels->list.items[levels->preferred].starts.count : 0;
    return name || steps_cut_at_markers(steps, lane, NULL, count, err);
}

static bool cut_at_preferred(struct steps *steps, const struct levels *levels,
                             const struct lane *lane, struct error *err)
{
    if (steps->list.count > 0 || levels->list.count == 0)
        return true;
    const struct level *level = &levels->list.items[levels->preferred];
    steps->has_input = level->has_input;
    steps->has_wait = level->has_wait;
    return steps_cut(steps, lane, &level->starts, err);
}

static bool finish(struct steps *steps, const struct lane *lane, const struct plan_options *options,
                   struct error *err)
{
    return steps->list.count == 0 ||
           steps_finish(steps, lane, options->selection.range_name != NULL, err);
}

static bool cut_unfinished(struct steps *steps, const struct lane *lane,
                           const struct plan_options *options, struct error *err)
{
    struct levels levels = {0};
    bool ok =
        survey(&levels, steps, lane, options, err) && cut_at_preferred(steps, &levels, lane, err);
    levels_free(&levels);
    return ok;
}

bool cut_alone(struct steps *steps, const struct lane *lane, const struct plan_options *options,
               struct error *err)
{
    return cut_unfinished(steps, lane, options, err) && finish(steps, lane, options, err);
}

/* Leaves the steps empty unless several threads each have steps of their own. */
static bool cut_by_thread(struct run_plan *own, const struct plan_options *options,
                          struct error *err)
{
    lane_list parts = {0};
    bool ok = lane_split_by_thread(&parts, own->lane, err);
    struct steps *steps = ok ? array_new(parts.count, sizeof *steps, err) : NULL;
    struct steps all = {.has_input = true, .has_wait = true, .is_marked_by_range = true};
    size_t cut = 0;
    for (ok = steps != NULL; ok && cut < parts.count; cut++) {
        ok = cut_unfinished(&steps[cut], &parts.items[cut], options, err);
        if (steps[cut].list.count == 0)
            break;
        all.has_input &= steps[cut].has_input;
        all.is_marked_by_range &= steps[cut].is_marked_by_range;
    }
    if (ok && cut > 0 && cut == parts.count) {
        all.marker = all.is_marked_by_range || options->step_name ? steps->marker : NULL;
        all.marker_length = steps->marker_length;
        all.loop_count = cut;
        own->steps = all;
        ok = steps_merge(&own->steps, own->lane, &parts, steps, err);
    }
    for (size_t i = 0; steps && i < parts.count; i++)
        steps_free(&steps[i]);
    free(steps);
    lanes_free(&parts);
    return ok;
}

struct chooser {
    const struct plan *plan;
    struct levels *levels;
    double *work;
};

/* How far the run's nearest level is from that many steps for each unit of work, as a factor. */
static double nearest_level(const struct chooser *chooser, size_t run, double rate, size_t *nearest)
{
    const struct run_plan *own = &chooser->plan->runs[run];
    const struct levels *levels = &chooser->levels[run];
    bool is_cut = own->steps.list.count > 0;
    double least = is_cut || levels->list.count ? INFINITY : 1;
    for (size_t i = 0; i < (is_cut ? 1 : levels->list.count); i++) {
        double count =
            (double)(is_cut ? own->steps.list.count : levels->list.items[i].starts.count);
        double factor = exp(fabs(log(count / (rate * chooser->work[run]))));
        if (factor < least) {
            least = factor;
            *nearest = i;
        }
    }
    return least;
}

/* A slight level may be a timer's, which every run has at nearly the same rate but not quite. */
static bool all_have(const struct chooser *chooser, const struct level *level, double rate)
{
    const struct parameters *parameters = chooser->plan->options->parameters;
    double most = level->is_slight ? 1 + parameters->same_ratio : sqrt(parameters->level_ratio);
    size_t nearest;
    for (size_t run = 0; run < chooser->plan->count; run++)
        if (nearest_level(chooser, run, rate, &nearest) >= most)
            return false;
    return true;
}

/* Whether every run's level at that depth, or else its preferred one, waits equally often. */
static bool are_as_many(const struct chooser *chooser, size_t depth)
{
    size_t count = 0;
    for (size_t run = 0; run < chooser->plan->count; run++) {
        const struct levels *levels = &chooser->levels[run];
        size_t at = depth == SIZE_MAX ? levels->preferred : depth;
        if (levels->list.count == 0)
            continue;
        if (at >= levels->list.count || at < levels->preferred ||
            !(levels->list.items[at].has_wait || levels->list.items[at].has_input) ||
            (count > 0 && levels->list.items[at].starts.count != count))
            return false;
        count = levels->list.items[at].starts.count;
    }
    return true;
}

/* Steps that take an input are not cut finer, unless that only groups the same work another way. */
static bool keep_inputs_whole(const struct chooser *chooser)
{
    bool have_input = true, only_group = true;
    for (size_t run = 0; run < chooser->plan->count; run++) {
        const struct levels *levels = &chooser->levels[run];
        if (levels->list.count == 0)
            continue;
        have_input &= levels->list.items[levels->preferred].has_input;
        only_group &= levels->list.items[levels->preferred].is_slight &&
                      chooser->work[run] <= 1 + chooser->plan->options->parameters->same_ratio;
    }
    return have_input && !only_group;
}

/* The next loop inwards whose rounds are alike and wait; the preferred level where there is none.
 */
static size_t level_of_parts(const struct levels *levels, const struct parameters *parameters)
{
    const struct level *list = levels->list.items;
    for (size_t i = levels->preferred; i-- > 0;)
        if (list[i].has_wait && list[i].spread <= 1 + parameters->same_ratio &&
            list[i].length * parameters->least_repeats <= list[levels->preferred].length)
            return i;
    return levels->preferred;
}

/* Requests of all lengths, such as a language model's answers, are no measure of work. */
static bool cut_into_parts(const struct chooser *chooser, bool *rounds_differ)
{
    const struct plan_options *options = chooser->plan->options;
    struct levels *const first = chooser->levels, *const end = first + chooser->plan->count;
    double shortest = INFINITY, longest = 0, fewest = INFINITY, most = 0, spread = 1;
    for (const struct levels *levels = first; levels < end; levels++) {
        if (level_of_parts(levels, options->parameters) == levels->preferred ||
            chooser->plan->runs[levels - first].steps.list.count > 0)
            return false;
        const struct level *level = &levels->list.items[levels->preferred];
        double rounds =
            level->length / levels->list.items[level_of_parts(levels, options->parameters)].length;
        spread = fmax(spread, level->spread);
        fewest = fmin(fewest, rounds);
        most = fmax(most, rounds);
        shortest = fmin(shortest, level->length);
        longest = fmax(longest, level->length);
    }
    *rounds_differ = spread > 1 && !are_near(fewest, most, options->parameters->same_ratio);
    bool vary = (options->requests_differ || spread > options->parameters->level_ratio) &&
                shortest < longest;
    for (struct levels *levels = first; vary && levels < end; levels++)
        levels->preferred = level_of_parts(levels, options->parameters);
    return vary;
}

static bool prefer_one_level(struct chooser *chooser, struct error *err)
{
    const struct plan *plan = chooser->plan;
    struct levels *const first = chooser->levels, *const end = first + plan->count;
    if (are_as_many(chooser, SIZE_MAX))
        return true;
    size_t depth = 0;
    for (const struct levels *levels = first; levels < end; levels++)
        depth = levels->preferred > depth ? levels->preferred : depth;
    if (are_as_many(chooser, depth)) {
        for (struct levels *levels = first; levels < end; levels++)
            levels->preferred = depth;
        return true;
    }
    enum vote vote;
    if (!vote_on_totals(plan, chooser->work, &vote, err))
        return false;
    double outermost = INFINITY;
    for (size_t run = 0; vote != VOTE_NONE && run < plan->count; run++) {
        for (size_t i = 0; i < first[run].list.count && i <= first[run].preferred; i++) {
            const struct level *level = &first[run].list.items[i];
            double rate = (double)level->starts.count / chooser->work[run];
            outermost = rate < outermost && all_have(chooser, level, rate) ? rate : outermost;
        }
    }
    bool only_outwards = keep_inputs_whole(chooser);
    for (size_t run = 0, nearest = 0; isfinite(outermost) && run < plan->count; run++) {
        nearest_level(chooser, run, outermost, &nearest);
        if (!only_outwards || nearest > first[run].preferred)
            first[run].preferred = nearest;
    }
    return true;
}

bool cut_alike(struct plan *plan, struct error *err)
{
    struct chooser chooser = {plan, array_new(plan->count, sizeof *chooser.levels, err),
                              array_new(plan->count, sizeof *chooser.work, err)};
    bool ok = chooser.levels && chooser.work;
    for (size_t run = 0; ok && run < plan->count; run++) {
        struct run_plan *own = &plan->runs[run];
        ok = !own->lane || (cut_by_thread(own, plan->options, err) &&
                            (own->steps.list.count > 0 || survey(&chooser.levels[run], &own->steps,
                                                                 own->lane, plan->options, err)));
    }
    bool must_agree = ok && plan->count > 1 && !plan->options->step_name;
    plan->compares_parts = must_agree && cut_into_parts(&chooser, &plan->rounds_differ);
    ok = ok && (!must_agree || plan->compares_parts || prefer_one_level(&chooser, err));
    for (size_t run = 0; ok && run < plan->count; run++) {
        struct run_plan *own = &plan->runs[run];
        ok = cut_at_preferred(&own->steps, &chooser.levels[run], own->lane, err) &&
             finish(&own->steps, own->lane, plan->options, err);
        own->has_steps = own->steps.list.count > 0;
    }
    for (size_t run = 0; chooser.levels && run < plan->count; run++)
        levels_free(&chooser.levels[run]);
    free(chooser.levels);
    free(chooser.work);
    return ok;
}
