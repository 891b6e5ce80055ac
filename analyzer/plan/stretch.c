/*
 * The same stretch of every run. With w for warm-up, and x for steps beyond the shorter run:
 *
 *     A   w w s s s s s s
 *     B   w w s s s s s s x x x x x
 *
 * Both lose as many steps at the start, and the longer loses its end, so that a cache that warms
 * or a context that grows does so alike in both. Nothing is left out for being slow or unusual. A
 * phase that A's stretch holds, and that B reaches only beyond its own, is taken from there.
 */
#include "analyzer/plan/stages.h"

static bool is_slow(const struct step *step, const struct run_plan *own)
{
    return (double)step_ns(step) >
           own->phases[step->type].median_ns * (1 + own->lane->parameters->unsettled);
}

/*
 * Leaves out steps that lost events, or that the profiler held up. Work that was launched during a
 * gap may be missing though it ran after it.
 */
static void leave_out_spoilt(struct run_plan *own)
{
    const struct run *run = own->lane->run;
    struct step *list = own->steps.list.items, *end = ARRAY_END(&own->steps.list), *step;
    for (const struct gap *gap = run->gaps.items; gap < ARRAY_END(&run->gaps); gap++) {
        step = list + steps_first_ending_after(&own->steps, gap->start);
        for (; gap->process == own->lane->process && step < end; step++) {
            if (step->start >= gap->end &&
                (gap_is_deep(run, gap) || lane_launch_at(own->lane, step->first) >= gap->end))
                break;
            step->state = STEP_LEFT_OUT;
        }
    }
    for (const struct pause *pause = run->pauses.items; pause < ARRAY_END(&run->pauses); pause++) {
        int64_t ns = pause->end - pause->start;
        step = list + steps_first_ending_after(&own->steps, pause->start + ns / 2);
        if (pause->kind == PAUSE_TRACER && pause->process == own->lane->process && step < end &&
            is_slow(step, own) &&
            2 * (double)ns >= (double)step_ns(step) - own->phases[step->type].median_ns)
            step->state = STEP_LEFT_OUT;
    }
}

/* A capture that starts in mid-run also holds work that was launched before it. */
static bool holds_backlog(const struct step *step, const struct lane *lane)
{
    for (size_t at = step->first; at < step->last; at++)
        if (LANE_OP(lane, at, call) == NO_ID && kind_computes(lane_work_at(lane, at)->kind))
            return lane->run->calls.count > 0;
    return false;
}

/* In steps. */
static size_t startup_of(const struct run_plan *own)
{
    const struct parameters *parameters = own->lane->parameters;
    const struct step *list = own->steps.list.items;
    size_t count = steps_count(&own->steps);
    /* The first step lacks the host work before it, unless a range takes that in. */
    bool lacks_its_start =
        !own->steps.is_marked_by_range || holds_backlog(list, own->lane) ||
        (double)step_ns(list) * (1 + parameters->unsettled) < own->phases[list->type].median_ns;
    size_t startup = count > 1 && lacks_its_start;
    /* Kernels that only an early step launches are tuning, or set state up. */
    for (size_t i = 0; i < count / 2 && (double)i < parameters->few_steps; i++)
        if (is_slow(&list[i], own) || (own->phases[list[i].type].count == 1 && i == startup &&
                                       step_ns(&list[i]) > step_ns(&list[count / 2])))
            startup = i + 1;
    return startup;
}

/* Otherwise it is a last read-back or a library that loads late, and would dilute the ratio. */
static bool epilogue_computes(const struct run_plan *own)
{
    const struct step *last = &own->steps.list.items[own->steps.list.count - 1];
    int64_t ns = 0;
    for (size_t at = last->first; own->steps.has_epilogue && at < last->last; at++)
        ns += kind_computes(lane_work_at(own->lane, at)->kind) ? lane_ns_at(own->lane, at) : 0;
    return 2 * ns > step_ns(last);
}

/* A repeat that stopped early just has fewer steps, and cuts no other run short. */
static double longest_repeat(const struct plan *plan, size_t set)
{
    double longest = 0;
    for (const struct run_plan *own = plan->first_cut; own; own = own->next_cut) {
        size_t count = steps_count(&own->steps);
        count -= count > 1 && own->steps.list.items[count - 1].state == STEP_LEFT_OUT;
        longest = own->set == set ? fmax(longest, (double)count / own->steps_per_work) : longest;
    }
    return longest;
}

static void mark_stretch(struct run_plan *own, double from, double to, bool takes_epilogue)
{
    size_t count = steps_count(&own->steps);
    size_t last = (size_t)fmin(fmax(round(to * own->steps_per_work), 1), (double)count);
    size_t first = (size_t)fmin(round(from * own->steps_per_work), (double)last - 1);
    for (size_t i = 0; i < count; i++) {
        struct step *step = &own->steps.list.items[i];
        if (i < first || (i >= last && step->state == STEP_STEADY))
            step->state = i < first ? STEP_WARMUP : STEP_BEYOND;
        own->phases[step->type].steady_count += step->state == STEP_STEADY;
    }
    if (own->steps.has_epilogue && !takes_epilogue)
        own->steps.list.items[count].state = STEP_LEFT_OUT;
}

/* Of a phase that the run's stretch lacks, it takes as many steps as another run's holds. */
static void take_later_phases(struct run_plan *own, const struct plan *plan)
{
    int64_t wanted[MOST_STEP_TYPES] = {0}, steady = 0;
    for (const struct run_plan *other = plan->first_cut; other; other = other->next_cut)
        for (const struct phase *it = other->phases; it < other->phases + other->steps.type_count;
             it++)
            for (size_t type = 0; type < own->steps.type_count; type++)
                if (own->phases[type].steady_count == 0 && own->phases[type].key == it->key)
                    wanted[type] = later_of(wanted[type], it->steady_count);
    for (size_t i = 0; i < steps_count(&own->steps); i++) {
        struct step *step = &own->steps.list.items[i];
        if (step->state == STEP_BEYOND && wanted[step->type] > 0) {
            wanted[step->type]--;
            step->state = STEP_STEADY;
        }
        steady += step->state == STEP_STEADY;
    }
    own->work = (double)steady / own->steps_per_work;
    own->is_cut = own->has_steps = steady > 0;
}

void choose_stretch(struct plan *plan)
{
    double startup = 0, slow = INFINITY, shortest = INFINITY, longest = 0;
    double slack = plan->options->parameters->slight_work;
    bool takes_epilogue = false;
    for (struct run_plan *own = plan->first_cut; own; own = own->next_cut) {
        leave_out_spoilt(own);
        size_t count = steps_count(&own->steps), settled = startup_of(own);
        size_t most = (size_t)((double)count * plan->options->parameters->most_warmup);
        startup = fmax(startup, (double)settled / own->steps_per_work);
        while (settled < most && is_slow(&own->steps.list.items[settled], own))
            settled++;
        slow = fmin(slow, (double)settled / own->steps_per_work);
        shortest = fmin(shortest, longest_repeat(plan, own->set));
        longest = fmax(longest, (double)count / own->steps_per_work);
        slack = own->steps.has_epilogue ? slack : 0;
        takes_epilogue |= epilogue_computes(own);
    }
    /* What follows the loop is comparable only if every run got as far, after about as much. */
    takes_epilogue &=
        plan->count > 1 && plan->cut_count == plan->count && longest <= shortest * (1 + slack);
    double warmup = fmin(ceil(fmax(startup, slow)), floor(shortest / 2));
    /* A summary holds its warm-up, so the same stretch of a timeline does too. */
    for (size_t run = 0; run < plan->count; run++)
        warmup = plan->runs[run].source == SOURCE_SUMMARY ? 0 : warmup;
    for (struct run_plan *own = plan->first_cut; own; own = own->next_cut)
        mark_stretch(own, warmup, shortest, takes_epilogue);
    for (struct run_plan *own = plan->first_cut; own; own = own->next_cut)
        take_later_phases(own, plan);
}
