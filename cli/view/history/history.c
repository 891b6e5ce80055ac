/* A history's view: its levels, and then the heart of a diff's view for each change. */
#include "analyzer/series/history.h"
#include "cli/view/build.h"

enum { MOST_RUNS_NAMED = 5 };

static const char *name_of(const struct history *history, size_t index)
{
    return history->runs.items[index].name;
}

static void write_head(struct view *view)
{
    const struct history *history = view->history;
    struct prose *prose = &view->prose;
    size_t count = history->runs.count, in_waiting = 0;
    for (size_t i = 0; i < history->changes.count; i++)
        in_waiting += history->changes.items[i].is_of_waiting;
    size_t changes = history->changes.count - in_waiting;
    double first = history->points[0].level_ns, last = history->points[count - 1].level_ns;
    const char *runs = cell_of(view, figure_count((double)count));
    if (changes == 0 && in_waiting > 0)
        view->headline = say(prose, "%zu change%s in waiting in %s runs, and none in the rest: %s",
                             in_waiting, plural((double)in_waiting), runs, figure_time(first).text);
    else if (changes == 0)
        view->headline = say(prose, "No change in %s runs: %s", runs, figure_time(first).text);
    else
        view->headline =
            say(prose, "%zu change%s in %s runs: %s -> %s", changes, plural((double)changes), runs,
                figure_time(first).text, figure_time(last).text);
    if (changes > 0 && in_waiting > 0)
        view->headline = say(prose, "%s, and %zu in waiting", view->headline, in_waiting);
    view->headline_style = STYLE_STRONG;
    size_t misordered = history_misordered_run(history);
    if (misordered > 0)
        view->warning = say(prose,
                            "The names are out of numeric order: %s comes before %s. If the "
                            "numbers are the order of the runs, list them with $(ls -v ...).",
                            name_of(history, misordered - 1), name_of(history, misordered));
    say_into(prose, &view->remarks,
             "That is %s time, which varies by %s between runs (one standard deviation).",
             metric_name(history->metric), figure_share(history->noise).text);
}

static bool is_untimed(const struct history *history, size_t index)
{
    return isnan(history->points[index].ns);
}

static bool is_outlier(const struct history *history, size_t index)
{
    return history->points[index].is_outlier;
}

static bool is_incomplete(const struct history *history, size_t index)
{
    return !history->runs.items[index].is_complete;
}

static void note_runs(struct view *view, bool (*applies)(const struct history *, size_t),
                      const char *lead)
{
    const struct history *history = view->history;
    struct prose *prose = &view->prose;
    const char *list = "";
    size_t count = 0;
    for (size_t i = 0; i < history->runs.count; i++) {
        const struct point *point = &history->points[i];
        if (!applies(history, i) || ++count > MOST_RUNS_NAMED)
            continue;
        list = say(prose, "%s%s%s", list, *list ? ", " : "", name_of(history, i));
        if (point->is_outlier)
            list = say(prose, "%s (%s)", list, figure_ratio(point->level_ns, point->ns).text);
    }
    if (count > MOST_RUNS_NAMED)
        list = say(prose, "%s and %zu more", list, count - MOST_RUNS_NAMED);
    if (count > 0)
        say_into(prose, &view->notes, "%s: %s.", lead, list);
}

static void write_notes(struct view *view)
{
    const struct history *history = view->history;
    if (view->warning && view->options.format == OUTPUT_JSON)
        say_into(&view->prose, &view->notes, "%s", view->warning);
    else if (view->warning)
        say_into(&view->prose, &view->remarks, "Warning: %s", view->warning);
    note_runs(view, is_outlier, "Left out, as single runs unlike both their neighbours");
    note_runs(view, is_untimed, "Left out, for want of that time or of any GPU work");
    note_runs(view, is_incomplete, "Cut short or missing events");
    for (size_t i = 0; i < history->changes.count; i++) {
        const struct history_change *change = &history->changes.items[i];
        if (change->lengths[SIDE_B] == 1 && i + 1 == history->changes.count)
            say_into(&view->prose, &view->notes,
                     "The change at %s rests on that one run. The next will tell whether it lasts.",
                     name_of(history, change->index));
    }
}

static void add_change_in_waiting(struct view *view, const struct history_change *change)
{
    const int64_t *ns = change->comparison->ns;
    add_section(view, TOPIC_CHANGE,
                say(&view->prose, "At %s: the waiting changed: %s -> %s per step",
                    name_of(view->history, change->index), figure_time((double)ns[SIDE_A]).text,
                    figure_time((double)ns[SIDE_B]).text));
    add_paragraph(view, (struct paragraph){
                            .text = "That can be another rate of input, dropped frames or a slow "
                                    "data loader. Add --metric wall to follow and explain it."});
}

/* The sections move to this view. Their texts stay with the diff's, which it owns. */
static void add_change(struct view *view, const struct history_change *change, struct view *diff)
{
    const struct history *history = view->history;
    struct prose *prose = &view->prose;
    add_section(view, TOPIC_CHANGE,
                say(prose, "At %s: %s", name_of(history, change->index), diff->headline));
    add_paragraph(
        view, (struct paragraph){
                  .style = STYLE_FAINT,
                  .text = say(prose, "A is %zu run%s up to %s, and B %zu from there on.",
                              change->digests[SIDE_A].count,
                              plural((double)change->digests[SIDE_A].count),
                              name_of(history, change->previous), change->digests[SIDE_B].count)});
    if (diff->warning)
        add_paragraph(view, (struct paragraph){.style = STYLE_WARNING,
                                               .text = say(prose, "Warning: %s", diff->warning)});
    for (size_t i = 0; i < diff->remarks.count; i++)
        add_paragraph(view, (struct paragraph){.text = diff->remarks.items[i]});
    for (size_t i = 0; prose->ok && i < diff->sections.count; i++) {
        struct section *section = &diff->sections.items[i];
        bool is_aside = section->topic == TOPIC_SENTENCES || section->topic == TOPIC_FINDINGS ||
                        (section->topic == TOPIC_TABLE && !section->title && !section->is_main);
        if (section->topic == TOPIC_HEAD || (is_aside && !view->options.all))
            continue;
        prose->ok = ARRAY_PUSH(&view->sections, prose->err, *section);
        if (prose->ok)
            *section = (struct section){0};
    }
}

static void add_runs(struct view *view)
{
    const struct history *history = view->history;
    struct table table = {.columns = {{"run", true}, {"time", false}, {"", false}, {"", true}}};
    for (size_t i = 0; i < history->runs.count; i++) {
        const struct point *point = &history->points[i];
        bool is_timed = !isnan(point->ns);
        add_row(
            view, &table,
            (struct row){.cells = {name_of(history, i), cell_of(view, figure_time(point->ns)),
                                   is_timed ? cell_of(view, figure_ratio(history->points->level_ns,
                                                                         point->ns))
                                            : NULL,
                                   point->is_change    ? "change"
                                   : point->is_outlier ? "outlier"
                                                       : NULL},
                         .is_marked = point->is_change});
    }
    add_table(view, (struct section){.title = "Runs", .table = table});
}

struct view *view_of_history(const struct history *history, const struct view_options *options,
                             struct error *err)
{
    struct view *view = view_new(options, err);
    if (!view)
        return NULL;
    view->history = history;
    view->changes = view_array(view, history->changes.count, sizeof(struct view *));
    struct view_options of_diffs = *options;
    of_diffs.format = is_for_page(view) ? OUTPUT_TEXT : options->format;
    for (size_t i = 0; view->prose.ok && i < history->changes.count; i++) {
        const struct history_change *change = &history->changes.items[i];
        view->changes[i] = view_of_diff(change->comparison, &change->findings, &of_diffs, err);
        view->prose.ok = view->changes[i] != NULL;
    }
    write_head(view);
    write_notes(view);
    if (options->format == OUTPUT_JSON)
        return view_finish(view);
    add_section(view, TOPIC_HEAD, view->headline);
    for (size_t i = 0; view->prose.ok && i < view->remarks.count; i++)
        add_paragraph(view, (struct paragraph){.text = view->remarks.items[i]});
    for (size_t i = 0; view->prose.ok && i < history->changes.count; i++)
        if (history->changes.items[i].is_of_waiting)
            add_change_in_waiting(view, &history->changes.items[i]);
        else
            add_change(view, &history->changes.items[i], view->changes[i]);
    if (options->all)
        add_runs(view);
    add_notes(view);
    return view_finish(view);
}
