/* Sets apart the steps that are not the steady state: warm-up, an epilogue, and spoilt ones. */
#include <math.h>
#include <string.h>

#include "analyzer/steps/stages.h"

enum { MANY_STEPS = 10 };

struct kind_span {
    size_t count, ops;
    size_t first, last;
};

/* The usual time of each kind's steps, and how far from it they usually are. */
struct norms {
    double median[MOST_STEP_KINDS];
    double spread[MOST_STEP_KINDS];
};

static double duration_of(const struct step *step)
{
    return (double)(step->end - step->start);
}

static void measure_kinds(const struct steps *steps, struct kind_span *spans)
{
    for (size_t i = 0; i < steps->list.count; i++) {
        const struct step *step = &steps->list.items[i];
        struct kind_span *span = &spans[step->kind];
        if (step->state != STEP_STEADY)
            continue;
        if (span->count++ == 0)
            span->first = i;
        span->last = i;
        span->ops += step->last - step->first;
    }
}

/*
 * Training before validation, say: many steps that are like the final ones in size or are a variant
 * of them, and that match them in number or in work.
 */
static bool is_earlier_phase(const struct kind_span *span, const struct kind_span *final,
                             bool is_variant)
{
    if (span->count < MANY_STEPS)
        return false;
    double length = (double)span->ops / (double)span->count;
    double final_length = (double) final->ops / (double) final->count;
    if (length < LEAST_MAIN_LENGTH || (!is_variant && 2 * length < final_length))
        return false;
    return 2 * span->count >= final->count ||
           (4 * span->ops >= final->ops && length <= MOST_PHASE_RATIO * final_length);
}

/* Other kinds that stop before the last sustained one starts are warm-up, as autotuning is. */
static void keep_last_phase(struct steps *steps)
{
    struct kind_span spans[MOST_STEP_KINDS] = {{0}};
    measure_kinds(steps, spans);
    const struct kind_span *heaviest = spans;
    for (size_t kind = 0; kind < MOST_STEP_KINDS; kind++)
        heaviest = spans[kind].ops > heaviest->ops ? &spans[kind] : heaviest;
    const struct kind_span *final = heaviest;
    for (size_t kind = 0; kind < MOST_STEP_KINDS; kind++) {
        const struct kind_span *span = &spans[kind];
        bool is_sustained = span->count >= 3 && 10 * span->ops >= heaviest->ops;
        bool has_longer_steps =
            span->count >= MANY_STEPS && span->ops * heaviest->count > heaviest->ops * span->count;
        if ((is_sustained || has_longer_steps) && span->first > final->last)
            final = span;
    }
    for (size_t i = 0; i < steps->list.count; i++) {
        struct step *step = &steps->list.items[i];
        if (step->state != STEP_STEADY)
            continue;
        const struct kind_span *span = &spans[step->kind];
        bool is_variant = steps_are_variants(steps, step->kind, (size_t)(final - spans));
        if (span->last < final->first && !is_earlier_phase(span, final, is_variant))
            step->state = STEP_WARMUP;
        else if (span->first > final->last && !is_variant)
            step->state = STEP_LEFT_OUT;
    }
}

static bool measure_norms(struct norms *norms, const struct steps *steps, struct error *err)
{
    int64_t *times = array_new(steps->list.count, sizeof *times, err);
    for (size_t kind = 0; times && kind < MOST_STEP_KINDS; kind++) {
        size_t count = 0;
        for (size_t i = 0; i < steps->list.count; i++)
            if (steps->list.items[i].kind == kind && steps->list.items[i].state == STEP_STEADY)
                times[count++] = steps->list.items[i].end - steps->list.items[i].start;
        int64_t median = count ? median_of(times, count) : 0;
        for (size_t i = 0; i < count; i++)
            times[i] = llabs(times[i] - median);
        norms->median[kind] = (double)median;
        norms->spread[kind] = count ? (double)median_of(times, count) : 0;
    }
    free(times);
    return times != NULL;
}

static double slowness_of(const struct step *step, const struct norms *norms)
{
    return duration_of(step) / fmax(norms->median[step->kind], 1);
}

static bool is_unusually_slow(const struct step *step, const struct norms *norms)
{
    double median = norms->median[step->kind];
    return duration_of(step) > median + fmax(0.1 * median, 6 * norms->spread[step->kind]);
}

static bool is_far_slower(const struct step *step, const struct norms *norms)
{
    return slowness_of(step, norms) > 3;
}

/* A kind that sets in after many steady steps warms up by itself, and they stay steady. */
static void leave_out_late_warmup(struct steps *steps, const struct norms *norms)
{
    struct kind_span spans[MOST_STEP_KINDS] = {{0}};
    measure_kinds(steps, spans);
    bool is_warm[MOST_STEP_KINDS] = {false};
    size_t plain_steps = 0;
    for (size_t i = 0; i < steps->list.count; i++) {
        struct step *step = &steps->list.items[i];
        if (step->state != STEP_STEADY)
            continue;
        if (!is_far_slower(step, norms)) {
            is_warm[step->kind] = true;
            plain_steps++;
        } else if (!is_warm[step->kind] && plain_steps >= MANY_STEPS &&
                   spans[step->kind].count >= LEAST_PHASE_STEPS && step->kind != OTHER_KIND) {
            step->state = STEP_LEFT_OUT;
        }
    }
}

/*
 * Warm-up runs to the last early step that is far slower than all that follow, as compiling is, and
 * then for as long as steps stay unusually slow. It never takes more than half of the steps.
 */
static void mark_warmup(struct steps *steps, const struct norms *norms)
{
    struct step *list = steps->list.items;
    size_t begin = 0;
    size_t end = steps->list.count;
    while (begin < end && list[begin].state != STEP_STEADY)
        begin++;
    while (end > begin && list[end - 1].state != STEP_STEADY)
        end--;
    /* The first step lacks the host work before it, unless a marker takes that in. */
    bool lacks_its_start = !steps->marker || slowness_of(list, norms) < 0.9;
    size_t settled = begin == 0 && lacks_its_start && end >= 2 ? 1 : begin;
    double slowest_after = 1;
    for (size_t i = end; i-- > begin;) {
        if (list[i].state == STEP_LEFT_OUT)
            continue;
        double slowness = slowness_of(&list[i], norms);
        if (i < begin + (end - begin) / 3 && is_far_slower(&list[i], norms) &&
            slowness > 2 * slowest_after) {
            settled = i + 1;
            break;
        }
        slowest_after = fmax(slowest_after, slowness);
    }
    while (settled < begin + (end - begin) / 2 && is_unusually_slow(&list[settled], norms))
        settled++;
    for (size_t i = 0; i < settled; i++)
        list[i].state = STEP_WARMUP;
}

/* Work launched during a gap may run after it, so a step's reach starts at its first launch. */
static void leave_out_gaps(struct steps *steps, const struct lane *lane)
{
    const struct run *run = lane->run;
    for (size_t g = 0; g < run->gaps.count; g++) {
        const struct gap *gap = &run->gaps.items[g];
        if (gap->process != lane->process)
            continue;
        for (size_t i = steps_first_ending_after(steps, gap->start); i < steps->list.count; i++) {
            struct step *step = &steps->list.items[i];
            if (step->start >= gap->end &&
                launch_time_of(run, lane->by_launch[step->first]) >= gap->end)
                break;
            if (step->state == STEP_STEADY)
                step->state = STEP_LEFT_OUT;
        }
    }
}

static bool has_work_without_launch(const struct step *step, const struct lane *lane)
{
    for (size_t at = step->first; at < step->last; at++)
        if (lane->run->ops.call[lane->by_launch[at]] == NO_ID &&
            work_computes(run_work(lane->run, lane_work_at(lane, at))))
            return true;
    return false;
}

/* A capture that starts in mid-run also holds work that was launched before it. */
static void leave_out_backlog(struct steps *steps, const struct lane *lane)
{
    struct step *list = steps->list.items;
    if (steps->list.count > 1 && has_work_without_launch(&list[0], lane) &&
        !has_work_without_launch(&list[1], lane))
        list[0].state = STEP_WARMUP;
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
        double excess = duration_of(step) - norms->median[step->kind];
        if (step->state == STEP_STEADY && is_unusually_slow(step, norms) &&
            (double)(pause->end - pause->start) >= excess / 2)
            step->state = STEP_LEFT_OUT;
    }
}

static void number_steady_kinds(struct steps *steps)
{
    uint8_t numbers[MOST_STEP_KINDS] = {0}; /* each plus one */
    uint8_t families[MOST_STEP_KINDS];
    memcpy(families, steps->family_of_kind, sizeof families);
    for (size_t i = 0; i < steps->list.count; i++) {
        struct step *step = &steps->list.items[i];
        if (step->state == STEP_STEADY && numbers[step->kind] == 0) {
            steps->family_of_kind[steps->kind_count] = families[step->kind];
            numbers[step->kind] = (uint8_t)++steps->kind_count;
        }
        step->kind = step->state == STEP_STEADY ? numbers[step->kind] - 1 : 0;
    }
}

bool steps_find_steady_state(struct steps *steps, const struct lane *lane, struct error *err)
{
    leave_out_gaps(steps, lane);
    leave_out_backlog(steps, lane);
    keep_last_phase(steps);
    struct norms norms;
    if (!measure_norms(&norms, steps, err))
        return false;
    leave_out_late_warmup(steps, &norms);
    mark_warmup(steps, &norms);
    leave_out_profiler_pauses(steps, lane, &norms);
    number_steady_kinds(steps);
    if (steps->kind_count == 0)
        steps->list.count = 0;
    return true;
}
