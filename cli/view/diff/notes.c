/* What a reader must know to weigh the verdict, and what changed beside it. */
#include <math.h>

#include "cli/view/findings/wording.h"
#include "common/facts.h"
#include "common/text.h"

static void note_basis(struct view *view)
{
    struct prose *prose = &view->prose;
    const struct comparison *comparison = view->comparison;
    const struct side *sides = comparison->sides;
    sentences *notes = &view->notes;

    double runs_of_work = fmax(sides[SIDE_A].typical->work, sides[SIDE_B].typical->work);
    if (!comparison->by_step && runs_of_work > 1 + comparison->parameters->same_ratio)
        say_into(prose, notes,
                 "%s launches most kernels %.3g times as often, so its time is divided by that.",
                 side_letter(sides[SIDE_B].typical->work == runs_of_work), runs_of_work);
    if (!comparison->by_step && comparison->metric != METRIC_STARTUP)
        say_into(prose, notes,
                 "No step repeats on both sides, so whole runs are compared, from the first GPU "
                 "work to the last, warm-up included.");
    if (comparison->is_paced)
        say_into(prose, notes,
                 "The runs are paced by their input or by the host: a step takes %s and %s, of "
                 "which the GPU works for %s and %s.",
                 figure_time(sides[SIDE_A].steady.means[MEASURE_WALL]).text,
                 figure_time(sides[SIDE_B].steady.means[MEASURE_WALL]).text,
                 figure_time(sides[SIDE_A].steady.means[MEASURE_BUSY]).text,
                 figure_time(sides[SIDE_B].steady.means[MEASURE_BUSY]).text);
    if (isnan(comparison->interval.low) && both_are(comparison, SOURCE_TIMELINE) &&
        comparison->by_step && comparison->metric != METRIC_STARTUP)
        say_into(prose, notes, "Each side has one steady step, so the noise is unknown.");
    else if (isnan(comparison->interval.low) && !both_are(comparison, SOURCE_TIMELINE))
        say_into(prose, notes, "These sources hold only totals, so the noise is unknown%s.",
                 compares_gpu_time(comparison) ? " and only GPU time is compared" : "");
    else if (sides[SIDE_A].source == SOURCE_SUMMARY || sides[SIDE_B].source == SOURCE_SUMMARY)
        say_into(prose, notes, "A summary has no timeline, so only GPU time is compared.");
    if (graphs_traced_differently(comparison))
        say_into(prose, notes,
                 "Only one side has its CUDA graphs traced whole; tracing their kernels costs up "
                 "to 15%%.");
    else if (tracing_differs(comparison) && compares_idle_time(comparison) &&
             comparison->doubt != DOUBT_TRACING)
        say_into(prose, notes,
                 "The runs were traced differently, which can move idle time by up to %s a %s.",
                 figure_time(tracing_host_allowance(comparison)).text, unit_of_diff(comparison));
}

static void note_excluded(struct view *view)
{
    struct prose *prose = &view->prose;
    const struct comparison *comparison = view->comparison;
    static const char *const subjects[] = {
        [EXCLUDED_TRANSFERS] = "Copies to and from the GPU take",
        [EXCLUDED_ENQUEUE] = "Waiting for trtexec to enqueue takes",
        [EXCLUDED_WAITING] = "Waiting for requests, or for a data loader, takes",
        [EXCLUDED_PAUSES] = "Idling that is no wait for input takes",
        [EXCLUDED_EPILOGUE] = "What follows the last step takes the equal of",
    };
    const struct excluded *excluded = &comparison->excluded;
    if (excluded->kind == EXCLUDED_NONE)
        return;
    const char *subject =
        excluded->kind == EXCLUDED_RARE_KERNEL
            ? say(prose,
                  "%s is called so seldom that it counts as start-up, but if it recurs it takes",
                  view_pair(view, excluded->pair)->label)
        : excluded->kind == EXCLUDED_STARTUP
            ? say(prose, "Start-up's GPU work, mostly %s, takes the equal of",
                  view_pair(view, excluded->pair)->label)
            : subjects[excluded->kind];
    say_into(prose, &view->notes, "%s %s %s a %s on B, which the headline leaves out.", subject,
             figure_time(fabs(excluded->delta_ns)).text, excluded->delta_ns > 0 ? "more" : "less",
             unit_of_diff(comparison));
}

static void note_tail(struct view *view)
{
    struct prose *prose = &view->prose;
    const struct comparison *comparison = view->comparison;
    enum { LEAST_STEPS = 20 };
    const struct digest *a = comparison->sides[SIDE_A].typical;
    const struct digest *b = comparison->sides[SIDE_B].typical;
    if (a->source != b->source || a->steady_count < LEAST_STEPS || b->steady_count < LEAST_STEPS ||
        comparison->is_paced)
        return;
    double medians[] = {known_or_nan(a->step_time.median), known_or_nan(b->step_time.median)};
    double p99s[] = {known_or_nan(a->step_time.p99), known_or_nan(b->step_time.p99)};
    double tail_move = fabs(p99s[SIDE_B] - p99s[SIDE_A]);
    if (fabs(log(medians[SIDE_B] / medians[SIDE_A])) <= log(1 + LEAST_OWN_SHARE) &&
        fabs(known_or_nan(b->step_time.mean) - known_or_nan(a->step_time.mean)) <= tail_move / 4 &&
        tail_move >= 0.1 * fmin(p99s[SIDE_A], p99s[SIDE_B]) &&
        !(tail_move < 2 * hypot(a->p99_error_ns, b->p99_error_ns)))
        say_into(prose, &view->notes,
                 "Only the tail moved: the median is the same, but p99 went from %s to %s%s.",
                 figure_time(p99s[SIDE_A]).text, figure_time(p99s[SIDE_B]).text,
                 a->source == SOURCE_TIMELINE ? " (--metric p99 says why)" : "");
}

static const char *unchecked_keys(struct prose *prose, const struct run_info *info)
{
    const char *keys = "";
    for (size_t i = 0; i < info->facts.count; i++)
        if (text_starts_with(info->facts.items[i].key, FACT_PREFIX_NOT_CHECKED))
            keys = say(prose, "%s%s%s", keys, *keys ? ", " : "",
                       info->facts.items[i].key + strlen(FACT_PREFIX_NOT_CHECKED));
    return keys;
}

static void note_unchecked(struct view *view, int side)
{
    struct prose *prose = &view->prose;
    const struct comparison *comparison = view->comparison;
    const char *keys = unchecked_keys(prose, &comparison->sides[side].typical->info);
    bool is_common =
        text_equals(keys, unchecked_keys(prose, &comparison->sides[!side].typical->info));
    if (*keys && comparison->verdict != VERDICT_SAME)
        say_into(prose, &view->notes, "Not checked on %s: %s.",
                 is_common ? "either side" : side_letter(side), keys);
}

/* A summary's biggest figure is often start-up, which users then take for the cause. */
static void note_startup(struct view *view, int side)
{
    const struct findings *own = &view->diff_findings->of_side[side];
    for (size_t i = 0; view->digests[side]->source == SOURCE_SUMMARY && i < own->fired_count; i++) {
        const struct finding *finding = &own->list.items[i];
        if (finding->phase == PHASE_STARTUP && !change_of(view->diff_findings, finding->rule, NULL))
            say_into(&view->prose, &view->notes,
                     "%s: %s That is paid once, and is no part of this comparison.",
                     side_letter(side), word_finding(view, finding, side).evidence);
    }
}

/* Each run's own notes, marked with its side. */
static void note_runs(struct view *view, int side)
{
    struct prose *prose = &view->prose;
    const struct side *own = &view->comparison->sides[side];
    sentences notes = {0};
    sentences others = {0};
    write_run_notes(prose, view->digests[!side], &others);
    for (size_t repeat = 0; repeat < own->repeat_count; repeat++)
        write_run_notes(prose, own->repeats[repeat].digest, &notes);
    for (size_t i = 0; i < notes.count; i++)
        say_into(prose, &view->notes, "%s: %s",
                 sentences_hold(&others, notes.items[i]) ? "Both" : side_letter(side),
                 notes.items[i]);
    ARRAY_FREE(&notes);
    ARRAY_FREE(&others);
}

/* The worst doubt about the runs themselves goes beside the verdict, and another into the notes. */
static void write_warning(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    const char *vanished = "Most of A's GPU work is missing from B: it may have moved to the CPU.";
    if (comparison->stray_run)
        view->warning = say(&view->prose,
                            "%s holds a run that shares almost no GPU work with the rest of its "
                            "side: they may be different programs.",
                            comparison->stray_run->name);
    else if (comparison->programs_differ)
        view->warning = "The runs share almost no GPU work: they may be different programs.";
    if (comparison->work_vanished && view->warning)
        say_into(&view->prose, &view->notes, "%s", vanished);
    else if (comparison->work_vanished)
        view->warning = vanished;
}

/* `record --repeat` marks its runs, so one left over from an earlier recording stands out. */
static void note_stale_repeats(struct view *view, int side)
{
    const struct side *own = &view->comparison->sides[side];
    const char *series = NULL;
    for (size_t i = 0; i < own->repeat_count; i++) {
        const char *next = info_fact(&own->repeats[i].digest->info, FACT_SERIES);
        if (series && next && !text_equals(series, next))
            say_into(
                &view->prose, &view->notes,
                "%s's runs come from more than one 'record --repeat': check that none is stale.",
                side_letter(side));
        series = next ? next : series;
    }
}

void write_diff_notes(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    write_warning(view);
    if (!isnan(comparison_delta_ns(comparison))) {
        note_excluded(view);
        note_basis(view);
        note_equal_work(view);
    }
    if (comparison->metric != METRIC_P99)
        note_tail(view);
    for (int side = 0; side < SIDE_COUNT; side++) {
        note_stale_repeats(view, side);
        note_runs(view, side);
        note_startup(view, side);
        note_unchecked(view, side);
    }
}
