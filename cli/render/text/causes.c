/* A diff's main table. Rows that did not change are folded, so that what is shown still adds up. */
#include <math.h>

#include "cli/render/text/results.h"
#include "common/text.h"

enum { USUAL_ROWS = 10 };
enum fold { FOLD_WORK, FOLD_REST, FOLD_COUNT };

struct folded {
    size_t count;
    enum work_kind kind;
    struct cause sum;
};

static struct row row_of(struct document *document, const struct comparison *comparison,
                         const struct cause *cause)
{
    double delta = (double)cause->delta_ns;
    double a = (double)cause->ns[SIDE_A];
    double b = (double)cause->ns[SIDE_B];
    bool has_shares =
        comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER;
    struct row row = {
        .cells = {[CAUSE_CHANGE] = "~",
                  [CAUSE_LABEL] = cause->label,
                  [CAUSE_A] = cell_of(document, figure_time(a)),
                  [CAUSE_B] = cell_of(document, figure_time(b))},
        .style = !cause->changed ? STYLE_FAINT
                 : delta > 0     ? STYLE_BAD
                                 : STYLE_GOOD,
        .bar = {.ns = {a, b}, .pair = cause->pair},
    };
    if (!cause->changed && fabs(delta) < 0.005 * comparison_base_ns(comparison))
        return row;
    row.cells[CAUSE_CHANGE] = cell_of(document, figure_time_change(delta));
    row.cells[CAUSE_SHARE] = has_shares
                                 ? say(&document->prose, "%.0f%%",
                                       round(100 * delta / comparison_delta_ns(comparison)) + 0.0)
                                 : NULL;
    row.cells[CAUSE_RATIO] = cause->changed && b > 0 ? cell_of(document, figure_ratio(a, b)) : NULL;
    return row;
}

static void add_cause(struct document *document, struct table *table,
                      const struct comparison *comparison, const struct cause *cause, bool all)
{
    struct row row = row_of(document, comparison, cause);
    const struct pair *pair = cause->pair;
    if (pair) {
        const struct member *lead = pair_latest_lead(comparison, pair);
        row.cells[CAUSE_LABEL] = phrase_pair(&document->prose, comparison, pair);
        bool is_major =
            fabs((double)cause->delta_ns) >= 0.1 * fabs(comparison_delta_ns(comparison));
        bool has_detail = cause->changed && (all || is_major || table->rows.count == 0);
        row.notes[0] = has_detail ? phrase_place(&document->prose, &lead->item->origin) : NULL;
        row.notes[1] = pair->reason;
        row.notes[2] = has_detail ? pair->detail : NULL;
    }
    table_add(document, table, row);
}

static bool deserves_a_row(const struct comparison *comparison, const struct cause *cause,
                           const struct view_options *options)
{
    double size = fabs((double)cause->delta_ns);
    double whole = fabs(comparison_delta_ns(comparison));
    if (options->all || options->top || comparison->causes.count == 1)
        return true;
    return cause->changed ? size >= 0.01 * whole
                          : size >= 0.25 * whole && comparison->verdict != VERDICT_SAME;
}

/* The causes are sorted by signed change, so the largest in size lie at the two ends. */
static void choose_rows(bool *is_shown, const struct comparison *comparison,
                        const struct view_options *options)
{
    const struct cause *causes = comparison->causes.items;
    size_t room = rows_to_show(options, USUAL_ROWS);
    for (size_t low = 0, high = comparison->causes.count; low < high && room > 0;) {
        size_t next =
            llabs(causes[low].delta_ns) >= llabs(causes[high - 1].delta_ns) ? low++ : --high;
        is_shown[next] = deserves_a_row(comparison, &causes[next], options);
        room -= is_shown[next];
    }
}

static void fold(struct folded *folds, const struct cause *cause)
{
    struct folded *folded =
        &folds[cause->pair && kind_computes(cause->pair->kind) ? FOLD_WORK : FOLD_REST];
    folded->sum.label = cause->label;
    folded->kind = cause->pair && cause->pair->kind == WORK_LAYER ? WORK_LAYER : WORK_KERNEL;
    folded->count++;
    folded->sum.ns[SIDE_A] += cause->ns[SIDE_A];
    folded->sum.ns[SIDE_B] += cause->ns[SIDE_B];
    folded->sum.delta_ns += cause->delta_ns;
}

static void add_folds(struct document *document, struct table *table,
                      const struct comparison *comparison, struct folded *folds, bool shows_work)
{
    if (folds[FOLD_WORK].count > 1)
        folds[FOLD_WORK].sum.label =
            say(&document->prose, "%s %s%ss", figure_count((double)folds[FOLD_WORK].count).text,
                shows_work ? "other " : "", work_kind_name(folds[FOLD_WORK].kind));
    if (folds[FOLD_REST].count > 1)
        folds[FOLD_REST].sum.label = "everything else";
    for (int i = 0; i < FOLD_COUNT; i++)
        if (folds[i].count > 0)
            table_add(document, table, row_of(document, comparison, &folds[i].sum));
}

void text_causes(struct document *document, const struct comparison *comparison,
                 const struct view_options *options)
{
    struct prose *prose = &document->prose;
    bool *is_shown =
        prose->ok ? arena_new(prose->arena, comparison->causes.count, sizeof *is_shown, prose->err)
                  : NULL;
    prose->ok = is_shown != NULL;
    if (!is_shown || comparison->causes.count == 0)
        return;
    choose_rows(is_shown, comparison, options);
    struct table table = {.topic = TOPIC_CAUSES,
                          .columns = {[CAUSE_CHANGE] = {"change", false},
                                      [CAUSE_SHARE] = {"share", false},
                                      [CAUSE_LABEL] = {"cause", true},
                                      [CAUSE_A] = {"A", false},
                                      [CAUSE_B] = {"B", false},
                                      [CAUSE_RATIO] = {"", false}}};
    struct folded folds[FOLD_COUNT] = {{0}};
    bool shows_work = false;
    for (size_t i = 0; i < comparison->causes.count; i++) {
        const struct cause *cause = &comparison->causes.items[i];
        if (is_shown[i])
            add_cause(document, &table, comparison, cause, options->all);
        else
            fold(folds, cause);
        shows_work |= is_shown[i] && cause->pair && kind_computes(cause->pair->kind);
    }
    add_folds(document, &table, comparison, folds, shows_work);
    document_section(document, NULL);
    table_print(document, &table);
}
