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
#include "analyzer/stats/quantile.h"

/* The usual time of each type's steps, and how many there are. */
struct norms {
    double median[MOST_STEP_TYPES];
    size_t count[MOST_STEP_TYPES];
    double unsettled;
};

static bool measure_norms(struct norms *norms, const struct steps *steps, struct error *err)
{
    int64_t *times = array_new(steps->list.count, sizeof *times, err);
    for (size_t type = 0; times && type < steps->type_count; type++) {
        size_t count = 0;
        for (size_t i = 0; i < steps->list.count; i++)
            if (steps->list.items[i].type == type)
                times[count++] = step_ns(&steps->list.items[i]);
        norms->median[type] = (double)median_of(times, count);
        norms->count[type] = count;
    }
    free(times);
    return times != NULL;
}

static bool is_slow(const struct step *step, const struct norms *norms)
{
    return (double)step_ns(step) > norms->median[step->type] * (1 + norms->unsettled);
}

/* Where events were lost, work launched during the gap may be missing though it ran after it. */
static void leave_out_gaps(struct steps *steps, const struct lane *lane)
{
    const struct run *run = lane->run;
    for (const struct gap *gap = run->gaps.items; gap < ARRAY_END(&run->gaps); gap++) {
        for (size_t i = steps_first_ending_after(steps, gap->start);
             gap->process == lane->process && i < steps->list.count; i++) {
            struct step *step = &steps->list.items[i];
            if (step->start >= gap->end &&
                (gap_is_deep(run, gap) ||
                 launch_time_of(run, lane->by_launch[step->first]) >= gap->end))
                break;
            step->state = STEP_LEFT_OUT;
        }
    }
}

static void leave_out_profiler_pauses(struct steps *steps, const struct lane *lane,
                                      const struct norms *norms)
{
    const struct run *run = lane->run;
    for (size_t p = 0; p < run->pauses.count; p++) {
        const struct pause *pause = &run->pauses.items[p];
        size_t i = steps_first_ending_after(steps, pause->start + (pause->end - pause->start) / 2);
        if (pause->kind != PAUSE_TRACER || pause->process != lane->process ||
            i == steps->list.count)
            continue;
        struct step *step = &steps->list.items[i];
        double excess = (double)step_ns(step) - norms->median[step->type];
        if (is_slow(step, norms) && (double)(pause->end - pause->start) >= excess / 2)
            step->state = STEP_LEFT_OUT;
    }
}

/* A capture that starts in mid-run also holds work that was launched before it. */
static bool holds_backlog(const struct step *step, const struct lane *lane)
{
    for (size_t at = step->first; at < step->last; at++)
        if (lane->run->ops.call[lane->by_launch[at]] == NO_ID &&
            work_computes(run_work(lane->run, lane_work_at(lane, at))))
            return lane->run->calls.count > 0;
    return false;
}

/* In steps: how long a run's start-up lasts, and how long it stays slow. */
struct settling {
    size_t startup, slow;
};

static struct settling settling_of(const struct run_plan *own, const struct norms *norms)
{
    const struct parameters *parameters = own->lane->parameters;
    const struct step *list = own->steps.list.items;
    size_t count = steps_count(&own->steps);
    size_t most = (size_t)((double)count * parameters->most_warmup);
    /* The first step lacks the host work before it, unless a range takes that in. */
    bool lacks_its_start =
        !own->steps.is_marked_by_range || holds_backlog(list, own->lane) || is_slow(list, norms) ||
        (double)step_ns(list) * (1 + parameters->unsettled) < norms->median[list->type];
    struct settling settling = {count > 1 && lacks_its_start, 0};
    /* Kernels that only an early step launches are tuning, or set state up. */
    for (size_t i = 0; i < count / 2 && (double)i < parameters->few_steps; i++)
        if (is_slow(&list[i], norms) || (norms->count[list[i].type] == 1 && i == settling.startup &&
                                         step_ns(&list[i]) > step_ns(&list[count / 2])))
            settling.startup = i + 1;
    settling.slow = settling.startup;
    while (settling.slow < most && is_slow(&list[settling.slow], norms))
        settling.slow++;
    return settling;
}

/* Otherwise it is a last read-back or a library that loads late, and would dilute the ratio. */
static bool epilogue_computes(const struct run_plan *own)
{
    const struct gpu_ops *ops = &own->lane->run->ops;
    const struct step *last = &own->steps.list.items[own->steps.list.count - 1];
    int64_t ns = 0;
    for (size_t at = last->first; own->steps.has_epilogue && at < last->last; at++)
        if (work_computes(run_work(own->lane->run, lane_work_at(own->lane, at))))
            ns += ops->end[own->lane->by_launch[at]] - ops->start[own->lane->by_launch[at]];
    return 2 * ns > step_ns(last);
}

static size_t finished_steps(const struct steps *steps)
{
    size_t count = steps_count(steps);
    return count - (count > 1 && steps->list.items[count - 1].state == STEP_LEFT_OUT);
}

/* A repeat that stopped early just has fewer steps, and cuts no other run short. */
static double longest_repeat(const struct plan *plan, size_t set, const double *steps_per_work)
{
    double longest = 0;
    for (size_t run = 0; run < plan->count; run++)
        if (plan->runs[run].set == set && plan->runs[run].has_steps)
            longest =
                fmax(longest, (double)finished_steps(&plan->runs[run].steps) / steps_per_work[run]);
    return longest;
}

static void mark_stretch(struct run_plan *own, double from, double to, bool takes_epilogue,
                         double steps_per_work)
{
    struct steps *steps = &own->steps;
    size_t last = (size_t)fmin(fmax(round(to * steps_per_work), 1), (double)steps_count(steps));
    size_t first = (size_t)fmin(round(from * steps_per_work), (double)last - 1);
    for (size_t i = 0; i < steps->list.count; i++) {
        struct step *step = &steps->list.items[i];
        if (i == steps_count(steps) && !takes_epilogue)
            step->state = STEP_LEFT_OUT;
        else if (i < first)
            step->state = STEP_WARMUP;
        else if (i >= last && i < steps_count(steps) && step->state == STEP_STEADY)
            step->state = STEP_BEYOND;
    }
}

/* A type of step, in terms that hold for every run, and how many steady steps it has. */
struct phase_count {
    uint64_t signature;
    size_t steady;
};

typedef struct phase_count phase_counts[MOST_STEP_TYPES];

static void count_phases(phase_counts phases, const struct plan *plan, const struct run_plan *own)
{
    for (size_t i = 0; i < steps_count(&own->steps); i++) {
        const struct step *step = &own->steps.list.items[i];
        if (phases[step->type].signature == 0)
            phases[step->type].signature =
                step_signature(plan, own, step) +
                scatter(~(uint64_t)size_class_of(own->steps.input_bytes[step->type],
                                                 own->lane->parameters));
        phases[step->type].steady += step->state == STEP_STEADY;
    }
}

static void take_later_phases(struct run_plan *own, const phase_counts own_phases,
                              const struct phase_count *all, size_t count)
{
    size_t wanted[MOST_STEP_TYPES] = {0};
    for (size_t type = 0; type < own->steps.type_count; type++)
        for (size_t i = 0; own_phases[type].steady == 0 && i < count; i++)
            if (all[i].signature == own_phases[type].signature && all[i].steady > wanted[type])
                wanted[type] = all[i].steady;
    for (size_t i = 0; i < steps_count(&own->steps); i++) {
        struct step *step = &own->steps.list.items[i];
        if (step->state == STEP_BEYOND && wanted[step->type] > 0) {
            wanted[step->type]--;
            step->state = STEP_STEADY;
        }
    }
}

static bool finish_stretches(struct plan *plan, const double *steps_per_work, struct error *err)
{
    struct phase_count *phases = array_new(plan->count, sizeof(phase_counts), err);
    for (size_t run = 0; phases && run < plan->count; run++)
        count_phases(&phases[run * MOST_STEP_TYPES], plan, &plan->runs[run]);
    for (size_t run = 0; phases && run < plan->count; run++) {
        struct run_plan *own = &plan->runs[run];
        if (!own->has_steps)
            continue;
        take_later_phases(own, &phases[run * MOST_STEP_TYPES], phases,
                          plan->count * MOST_STEP_TYPES);
        size_t steady = 0;
        for (size_t i = 0; i < steps_count(&own->steps); i++)
            steady += own->steps.list.items[i].state == STEP_STEADY;
        own->work = (double)steady / steps_per_work[run];
        own->has_steps = steady > 0;
    }
    free(phases);
    return phases != NULL;
}

bool choose_stretch(struct plan *plan, const double *steps_per_work, struct error *err)
{
    double startup = 0, slow = INFINITY, shortest = INFINITY, longest = 0;
    size_t stepped = 0, epilogues = 0;
    bool takes_epilogue = false;
    for (size_t run = 0; run < plan->count; run++) {
        struct run_plan *own = &plan->runs[run];
        struct norms norms = {.unsettled = plan->options->parameters->unsettled};
        if (!own->has_steps)
            continue;
        if (!steps_sort_into_types(&own->steps, own->lane, err) ||
            !measure_norms(&norms, &own->steps, err))
            return false;
        leave_out_gaps(&own->steps, own->lane);
        leave_out_profiler_pauses(&own->steps, own->lane, &norms);
        struct settling settling = settling_of(own, &norms);
        startup = fmax(startup, (double)settling.startup / steps_per_work[run]);
        slow = fmin(slow, (double)settling.slow / steps_per_work[run]);
        shortest = fmin(shortest, longest_repeat(plan, own->set, steps_per_work));
        longest = fmax(longest, (double)steps_count(&own->steps) / steps_per_work[run]);
        stepped++;
        epilogues += own->steps.has_epilogue;
        takes_epilogue |= epilogue_computes(own);
    }
    /* What follows the loop is comparable only if every run got as far, after about as much. */
    double slack = epilogues == stepped ? plan->options->parameters->slight_work : 0;
    takes_epilogue &= stepped > 1 && stepped == plan->count && longest <= shortest * (1 + slack);
    double warmup = fmin(ceil(fmax(startup, slow)), floor(shortest / 2));
    /* A summary holds its warm-up, so the same stretch of a timeline does too. */
    for (size_t run = 0; run < plan->count; run++)
        warmup = plan->runs[run].source == SOURCE_SUMMARY ? 0 : warmup;
    for (size_t run = 0; run < plan->count; run++)
        if (plan->runs[run].has_steps)
            mark_stretch(&plan->runs[run], warmup, shortest, takes_epilogue, steps_per_work[run]);
    return finish_stretches(plan, steps_per_work, err);
}
