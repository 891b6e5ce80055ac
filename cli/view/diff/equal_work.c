/* What was held against what, and how the change splits into terms. */
#include <math.h>
#include <string.h>

#include "analyzer/compare/measuring/measuring.h"
#include "cli/view/build.h"

static bool matters(const struct comparison *comparison, enum term term)
{
    double size = fabs((double)comparison->terms[term]);
    return size > comparison->parameters->same_within * comparison_base_ns(comparison) &&
           size >= 0.05 * fabs(comparison_delta_ns(comparison));
}

/* Price alone is the usual case, and needs no remark. */
static void remark_on_terms(struct view *view)
{
    static const char *const meanings[] = {
        [TERM_PRICE] = "the same work takes another time",
        [TERM_AMOUNT] = "other calls for the same work",
        [TERM_MIX] = "other shares of each type of step",
        [TERM_WAITING] = "for a clock or for requests",
    };
    const struct comparison *comparison = view->comparison;
    const char *text = "";
    bool is_all_price = true;
    for (enum term term = 0; term < TERM_COUNT; term++) {
        if (!matters(comparison, term))
            continue;
        is_all_price &= term == TERM_PRICE;
        text = say(&view->prose, "%s%s%s %s (%s)", text, *text ? ", " : "", term_name(term),
                   figure_time_change((double)comparison->terms[term]).text, meanings[term]);
    }
    if (!is_all_price)
        say_into(&view->prose, &view->remarks, "Terms: %s.", text);
}

static void remark_on_step(struct view *view)
{
    struct prose *prose = &view->prose;
    const char *a = phrase_step(prose, view->digests[SIDE_A]);
    const char *b = phrase_step(prose, view->digests[SIDE_B]);
    if (*a && *b && strcmp(a, b) != 0)
        say_into(prose, &view->remarks, "A step is %s on A, and %s on B.", a, b);
    else if (*a || *b)
        say_into(prose, &view->remarks, "A step is %s.", *a ? a : b);
}

void remark_on_equal_work(struct view *view)
{
    if (view->comparison->metric != METRIC_STARTUP)
        remark_on_step(view);
    remark_on_terms(view);
    const struct comparison *comparison = view->comparison;
    if (comparison->excluded.kind == EXCLUDED_WAITING &&
        delta_in(comparison, MEASURE_WALL) * comparison_delta_ns(comparison) < 0)
        say_into(&view->prose, &view->remarks,
                 "But with its waiting, a step went from %s to %s: see the notes.",
                 figure_time(comparison->sides[SIDE_A].profile.means[MEASURE_WALL]).text,
                 figure_time(comparison->sides[SIDE_B].profile.means[MEASURE_WALL]).text);
}

static void note_stretch(struct view *view, int side)
{
    struct prose *prose = &view->prose;
    const struct digest *digest = view->digests[side];
    double steps_per_work = (double)digest->steady_count / digest->work;
    double least = view->comparison->parameters->least_excluded;
    if (digest->source != SOURCE_TIMELINE || !digest->has_steps)
        return;
    if (digest->step_count == 1 && digest->steps.marker == NULL)
        say_into(prose, &view->notes,
                 "Nothing repeats in %s, so all of it is compared, though it may be warm-up.",
                 digest->info.name);
    else if (steps_per_work > 1 + view->comparison->parameters->same_ratio)
        say_into(prose, &view->notes,
                 "%.3g of %s's steps %s one of %s's, so they are counted as one.", steps_per_work,
                 side_letter(side),
                 digest->basis == BASIS_INPUT ? "take in as much input as" : "launch as much as",
                 side_letter(!side));
    if (digest->beyond_count > 1 &&
        fabs(digest->beyond_ns / (double)digest->step_time.mean - 1) > least &&
        (double)digest->beyond_count > least * (double)digest->steady_count)
        say_into(prose, &view->notes,
                 "%s ran %s steps longer, which are not compared. They take %s each, and the "
                 "compared ones %s.",
                 side_letter(side), figure_count((double)digest->beyond_count).text,
                 figure_time(digest->beyond_ns).text,
                 figure_time((double)digest->step_time.mean).text);
    else if (view->comparison->verdict == VERDICT_SAME && !digest->steps.has_input &&
             !digest->steps.marker &&
             (double)digest->beyond_count > fmax(least * (double)digest->steady_count, 1))
        say_into(prose, &view->notes,
                 "%s ran %s steps longer. If the whole run is one job, such as one solve, that is "
                 "the change.",
                 side_letter(side), figure_count((double)digest->beyond_count).text);
}

void note_equal_work(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    double as_run[] = {side_mean_as_run(&comparison->sides[SIDE_A], MEASURE_WALL),
                       side_mean_as_run(&comparison->sides[SIDE_B], MEASURE_WALL)};
    double mix = as_run[SIDE_B] - as_run[SIDE_A] - delta_in(comparison, MEASURE_WALL);
    if (comparison->ignores_mix && comparison->metric != METRIC_P99 &&
        comparison->metric != METRIC_STARTUP &&
        fabs(mix) > comparison->parameters->same_within * comparison_base_ns(comparison))
        say_into(&view->prose, &view->notes,
                 "The requests differ, and each type of step is compared with its like. As they "
                 "ran, steps took %s and %s.",
                 figure_time(as_run[SIDE_A]).text, figure_time(as_run[SIDE_B]).text);
    for (int side = 0; comparison->metric != METRIC_STARTUP && side < SIDE_COUNT; side++)
        note_stretch(view, side);
}
