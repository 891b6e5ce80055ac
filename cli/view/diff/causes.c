/* A diff's main table. Rows that did not change are folded, so that what is shown still adds up. */
#include <math.h>

#include "cli/view/build.h"

enum { USUAL_ROWS = 10 };
enum fold { FOLD_WORK, FOLD_REST, FOLD_COUNT };

static const char *label_of(const struct view *view, const struct cause *cause)
{
    switch (cause->subject) {
    case CAUSE_PAIR:
        return view_pair(view, cause->pair)->label;
    case CAUSE_IDLE:
        return phrase_owner(cause->owner);
    case CAUSE_OVERLAP:
        return OVERLAP_PHRASE;
    case CAUSE_UNLISTED:
        return UNLISTED_PHRASE;
    case CAUSE_MIX:
        return "another mix of steps";
    case CAUSE_SHORT_GAPS:
        return "idle between launches";
    case CAUSE_UPLOADS:
        return "copy host to device";
    case CAUSE_DOWNLOADS:
        return "copy device to host";
    default:
        return is_comparable(view->comparison, WORK_LAYER) ? "the query less its layers' sum"
                                                           : "GPU time, not itemised";
    }
}

void word_causes(struct view *view)
{
    for (size_t i = 0; i < view->comparison->causes.count; i++)
        view->cause_labels[i] = label_of(view, &view->comparison->causes.items[i]);
}

struct folded {
    const char *label;
    size_t count;
    enum work_kind kind;
    struct cause sum;
};

/* It corrects the sum of the other rows, and is no time that a side spends. */
static bool is_adjustment(const struct cause *cause)
{
    return cause->subject == CAUSE_OVERLAP || cause->subject == CAUSE_MIX ||
           cause->ns[SIDE_A] < 0 || cause->ns[SIDE_B] < 0;
}

static struct row row_of(struct view *view, const struct cause *cause, const char *label)
{
    const struct comparison *comparison = view->comparison;
    double delta = (double)cause->delta_ns;
    double a = (double)cause->ns[SIDE_A];
    double b = (double)cause->ns[SIDE_B];
    bool has_times = !is_adjustment(cause);
    bool has_shares =
        comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER;
    struct row row = {
        .cells = {[CAUSE_CHANGE] = "~",
                  [CAUSE_LABEL] = label,
                  [CAUSE_A] = has_times ? cell_of(view, figure_time(a)) : NULL,
                  [CAUSE_B] = has_times ? cell_of(view, figure_time(b)) : NULL},
        .style = !cause->changed ? STYLE_FAINT
                 : delta > 0     ? STYLE_BAD
                                 : STYLE_GOOD,
        .figures = {.ns = {a, b},
                    .pair = cause->pair,
                    .owner = cause->subject == CAUSE_IDLE ? owner_name(cause->owner) : NULL,
                    .changed = cause->changed},
    };
    if (!cause->changed && fabs(delta) < 0.005 * comparison_base_ns(comparison))
        return row;
    row.cells[CAUSE_CHANGE] = cell_of(view, figure_time_change(delta));
    row.cells[CAUSE_SHARE] = has_shares
                                 ? say(&view->prose, "%.0f%%",
                                       round(100 * delta / comparison_delta_ns(comparison)) + 0.0)
                                 : NULL;
    row.cells[CAUSE_RATIO] =
        cause->changed && has_times && b > 0 ? cell_of(view, figure_ratio(a, b)) : NULL;
    return row;
}

static void add_cause(struct view *view, struct table *table, const struct cause *cause)
{
    const struct comparison *comparison = view->comparison;
    struct row row = row_of(view, cause, label_of(view, cause));
    const struct pair *pair = cause->pair;
    if (pair) {
        const struct member *lead = pair_latest_lead(comparison, pair);
        row.cells[CAUSE_LABEL] = view_pair(view, pair)->full_label;
        bool is_major =
            fabs((double)cause->delta_ns) >= 0.1 * fabs(comparison_delta_ns(comparison));
        bool has_detail =
            cause->changed && (view->options.all || is_major || table->rows.count == 0);
        row.notes[0] = has_detail ? phrase_place(&view->prose, &lead->item->origin) : NULL;
        row.notes[1] = has_detail ? view_pair(view, pair)->why[0] : NULL;
        row.notes[2] = has_detail ? view_pair(view, pair)->why[1] : NULL;
        row.notes[3] = view_pair(view, pair)->reason;
        row.notes[4] = has_detail ? view_pair(view, pair)->detail : NULL;
    }
    add_row(view, table, row);
}

static bool deserves_a_row(const struct view *view, const struct cause *cause)
{
    const struct comparison *comparison = view->comparison;
    double size = fabs((double)cause->delta_ns);
    double whole = fabs(comparison_delta_ns(comparison));
    if (view->options.all || view->options.top || comparison->causes.count == 1)
        return true;
    return cause->changed ? size >= 0.01 * whole
                          : size >= 0.25 * whole && comparison->verdict != VERDICT_SAME;
}

/* The causes are sorted by signed change, so the largest in size lie at the two ends. */
static void choose_rows(bool *is_shown, const struct view *view)
{
    const struct comparison *comparison = view->comparison;
    const struct cause *causes = comparison->causes.items;
    size_t room = rows_to_show(view, USUAL_ROWS);
    for (size_t low = 0, high = comparison->causes.count; low < high && room > 0;) {
        size_t next =
            llabs(causes[low].delta_ns) >= llabs(causes[high - 1].delta_ns) ? low++ : --high;
        is_shown[next] = deserves_a_row(view, &causes[next]);
        room -= is_shown[next];
    }
}

static void fold(const struct view *view, struct folded *folds, const struct cause *cause)
{
    struct folded *folded =
        &folds[cause->pair && kind_computes(cause->pair->kind) ? FOLD_WORK : FOLD_REST];
    /* A single folded cause keeps its name. */
    folded->label = label_of(view, cause);
    folded->sum.subject =
        folded->count == 0 && cause->subject == CAUSE_IDLE ? CAUSE_IDLE : CAUSE_REST;
    folded->sum.owner = cause->owner;
    folded->kind = cause->pair && cause->pair->kind == WORK_LAYER ? WORK_LAYER : WORK_KERNEL;
    folded->count++;
    folded->sum.ns[SIDE_A] += cause->ns[SIDE_A];
    folded->sum.ns[SIDE_B] += cause->ns[SIDE_B];
    folded->sum.delta_ns += cause->delta_ns;
}

static void add_folds(struct view *view, struct table *table, struct folded *folds, bool shows_work)
{
    if (folds[FOLD_WORK].count > 1)
        folds[FOLD_WORK].label =
            say(&view->prose, "%s %s%ss", figure_count((double)folds[FOLD_WORK].count).text,
                shows_work ? "other " : "", work_kind_name(folds[FOLD_WORK].kind));
    if (folds[FOLD_REST].count > 1)
        folds[FOLD_REST].label = "everything else";
    for (int i = 0; i < FOLD_COUNT; i++)
        if (folds[i].count > 0)
            add_row(view, table, row_of(view, &folds[i].sum, folds[i].label));
}

void add_causes(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    bool *is_shown = view_array(view, comparison->causes.count, sizeof *is_shown);
    if (!is_shown || comparison->causes.count == 0)
        return;
    choose_rows(is_shown, view);
    struct table table = {.columns = {[CAUSE_CHANGE] = {"change", false},
                                      [CAUSE_SHARE] = {"share", false},
                                      [CAUSE_LABEL] = {"cause", true},
                                      [CAUSE_A] = {"A", false},
                                      [CAUSE_B] = {"B", false},
                                      [CAUSE_RATIO] = {"", false}}};
    struct folded folds[FOLD_COUNT] = {{0}};
    bool shows_work = false;
    for (size_t i = 0; i < comparison->causes.count; i++) {
        const struct cause *cause = &comparison->causes.items[i];
        double size = fmax(fabs((double)cause->ns[SIDE_A]), fabs((double)cause->ns[SIDE_B]));
        if (is_shown[i] || (is_adjustment(cause) && size >= 0.005 * comparison_base_ns(comparison)))
            add_cause(view, &table, cause);
        else if (is_adjustment(cause))
            folds[FOLD_REST].sum.delta_ns += cause->delta_ns;
        else
            fold(view, folds, cause);
        shows_work |= is_shown[i] && cause->pair && kind_computes(cause->pair->kind);
    }
    add_folds(view, &table, folds, shows_work);
    add_table(view, (struct section){.topic = TOPIC_CAUSES, .table = table});
}
