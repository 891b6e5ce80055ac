/* The table by operator, module, function or package. What it shows adds up to the headline. */
#include <math.h>

#include "cli/view/build.h"
#include "cli/view/contexts.h"
#include "common/facts.h"

enum { USUAL_ROWS = 8, LEADING_ROWS = 5 };
static const double MOSTLY = 0.5, WHOLLY = 0.9;
static const double ERRORS_SHOWN = 2; /* about 95% */

static const char *version_of(const struct view *view, int side, const char *key)
{
    return info_fact(&view->digests[side]->info, key);
}

/* "transformers 4.36.2 -> 4.38.2", or "". */
static const char *phrase_versions(struct view *view, const struct context *subject)
{
    const char *key = say(&view->prose, FACT_PREFIX_PACKAGE "%s", subject->package);
    if (!view->comparison || !fact_differs(view->comparison, key))
        return "";
    return say(&view->prose, "%s %s -> %s", subject->package, version_of(view, SIDE_A, key),
               version_of(view, SIDE_B, key));
}

void word_breakdown(struct view *view, const struct breakdown *breakdown)
{
    struct prose *prose = &view->prose;
    view->breakdown = *breakdown;
    view->breakdown_rows = view_array(view, breakdown->count, sizeof *view->breakdown_rows);
    for (size_t i = 0; prose->ok && i < breakdown->count; i++) {
        const struct breakdown_row *row = &breakdown->rows[i];
        struct breakdown_view *words = &view->breakdown_rows[i];
        *words = (struct breakdown_view){phrase_row(prose, row, breakdown->level), .doing = "",
                                         .versions = ""};
        if (!row->subject)
            continue;
        words->versions = phrase_versions(view, row->subject);
        if (breakdown->level == LEVEL_FUNCTION)
            words->place = context_place(row->subject);
        if (row->like_leaf_share < MOSTLY)
            continue;
        if (breakdown->level != LEVEL_FUNCTION && row->line_share >= MOSTLY)
            words->place = context_place(row->leaf);
        if (breakdown->level == LEVEL_OPERATOR)
            continue;
        words->doing =
            say(prose, "%s%s: %s", row->like_leaf_share < WHOLLY ? "mostly " : "",
                row->leaf->kind == CONTEXT_IDLE ? "host" : "GPU", phrase_doing(prose, row->leaf));
    }
}

void word_asked_breakdown(struct view *view, enum level level)
{
    struct breakdown breakdown = {.level = level};
    struct error *err = view->prose.err;
    if (level == LEVEL_KERNEL || !view->prose.ok)
        return;
    view->prose.ok =
        view->comparison
            ? breakdown_of_diff(&breakdown, view->comparison, level, &view->arena, err)
            : breakdown_of_run(&breakdown, view->digests[SIDE_A], level, &view->arena, err);
    if (view->prose.ok)
        word_breakdown(view, &breakdown);
    if (breakdown.count == 0 && view->options.by == level)
        say_into(&view->prose, &view->notes,
                 "Nothing can be shown by %s: that needs %s with each launch's %s, as 'cudelta "
                 "record' makes of a %s program%s.",
                 level_name(level), view->comparison ? "timelines" : "a timeline",
                 level == LEVEL_OPERATOR ? "operator" : "stack",
                 level == LEVEL_OPERATOR || level == LEVEL_MODULE ? "PyTorch" : "Python",
                 view->comparison ? ", and a metric of the mean step" : "");
}

static struct row row_of(struct view *view, const struct breakdown_row *row, const char *label)
{
    const struct comparison *comparison = view->comparison;
    double a = row->ns[SIDE_A], b = row->ns[SIDE_B];
    double whole =
        comparison ? comparison_delta_ns(comparison) : digest_step_ns(view->digests[SIDE_A]);
    double size = comparison ? b - a : a, error = ERRORS_SHOWN * row->error_ns;
    const char *margin =
        error > 0.005 * fabs(size) ? say(&view->prose, "+-%s", figure_time(error).text) : NULL;
    if (!comparison)
        return (struct row){.cells = {cell_of(view, figure_time(a)), margin,
                                      cell_of(view, figure_share(a / whole)), label}};
    bool has_shares =
        comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER;
    bool is_plain = !row->changed && fabs(size) < 0.005 * comparison_base_ns(comparison);
    bool has_times = a >= 0 && b >= 0;
    return (struct row){.cells = {is_plain ? "~" : cell_of(view, figure_time_change(size)),
                                  is_plain ? NULL : margin,
                                  has_shares && !is_plain
                                      ? say(&view->prose, "%.0f%%", round(100 * size / whole) + 0.0)
                                      : NULL,
                                  label, has_times ? cell_of(view, figure_time(a)) : NULL,
                                  has_times ? cell_of(view, figure_time(b)) : NULL,
                                  row->changed && b > 0 ? cell_of(view, figure_ratio(a, b)) : NULL},
                        .style = !row->changed ? STYLE_FAINT
                                 : size > 0    ? STYLE_BAD
                                               : STYLE_GOOD};
}

/* A function's row has its name already. */
static const char *phrase_row_place(struct view *view, const struct breakdown_row *row,
                                    struct place place)
{
    struct call_site *site = place.library.file ? &place.library : &place.site;
    if (view->breakdown.level == LEVEL_FUNCTION && row->subject && row->subject->line)
        site->function = "";
    else if (view->breakdown.level == LEVEL_FUNCTION && row->subject && !place.library.file)
        return NULL;
    return phrase_place(&view->prose, &place);
}

static void add_faint_row(struct view *view, struct table *table, const struct breakdown_row *own,
                          const char *label)
{
    struct row row = row_of(view, own, label);
    row.style = STYLE_FAINT;
    if (fabs(own->ns[SIDE_A]) + fabs(own->ns[SIDE_B]) >=
        0.001 * digest_step_ns(view->digests[SIDE_A]))
        add_row(view, table, row);
}

/* The rows count concurrent work twice, and the headline once. */
static void add_rest(struct view *view, struct table *table, struct breakdown_row rest)
{
    struct breakdown_row overlap = {0};
    for (int side = 0; side < view->side_count; side++) {
        const struct profile *profile = view->comparison ? &view->comparison->sides[side].profile
                                                         : &view->digests[side]->profile;
        overlap.ns[side] = fmin(profile->means[MEASURE_OVERLAP], 0);
        rest.ns[side] -= overlap.ns[side];
    }
    add_faint_row(view, table, &rest, "everything else");
    add_faint_row(view, table, &overlap, OVERLAP_PHRASE);
}

void add_breakdown(struct view *view)
{
    const struct breakdown *breakdown = &view->breakdown;
    const struct comparison *comparison = view->comparison;
    if (breakdown->count == 0 || !view->prose.ok)
        return;
    bool was_asked = view->options.by == breakdown->level;
    struct table table = {.columns = {{comparison ? "change" : "time", false},
                                      {"sampling", false},
                                      {"share", false},
                                      {level_name(breakdown->level), true},
                                      {"A", false},
                                      {"B", false},
                                      {"", false}}};
    struct breakdown_row rest = {.ns = {digest_step_ns(view->digests[SIDE_A])}};
    for (int side = 0; comparison && side < SIDE_COUNT; side++)
        rest.ns[side] = (double)comparison->ns[side];
    size_t room = rows_to_show(view, was_asked ? USUAL_ROWS : LEADING_ROWS);
    for (size_t i = 0; i < breakdown->count && i < room; i++) {
        const struct breakdown_row *own = &breakdown->rows[i];
        const struct breakdown_view *words = &view->breakdown_rows[i];
        if (comparison && !own->changed && !was_asked)
            break;
        struct row row = row_of(view, own, words->label);
        if (!comparison || own->changed) {
            row.notes[0] = phrase_row_place(view, own, words->place);
            row.notes[1] = words->doing;
            row.notes[2] = words->versions;
        }
        add_row(view, &table, row);
        rest.ns[SIDE_A] -= own->ns[SIDE_A];
        rest.ns[SIDE_B] -= own->ns[SIDE_B];
    }
    add_rest(view, &table, rest);
    const char *title = say(&view->prose, "By %s", level_name(breakdown->level));
    add_table(view, (struct section){.topic = TOPIC_BREAKDOWN,
                                     .title = comparison ? NULL : title,
                                     .full_title = title,
                                     .table = table});
}

void note_more_calls(struct view *view)
{
    const struct more_calls *both[] = {&view->diff_findings->more_waits,
                                       &view->diff_findings->more_copies};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        const struct more_calls *more = both[i];
        if (!more->leaf || view->comparison->verdict == VERDICT_FASTER)
            continue;
        struct place place = context_place(more->leaf);
        const char *where = phrase_place(&view->prose, &place);
        say_into(&view->prose, &view->notes, "B %s %s time%s a %s, and A %s%s%s.",
                 i == 0 ? "waits for the GPU" : "copies memory",
                 figure_count(more->calls[SIDE_B]).text, plural(more->calls[SIDE_B]), view->unit,
                 figure_count(more->calls[SIDE_A]).text, *where ? "; the rise is largest " : "",
                 where);
    }
}
