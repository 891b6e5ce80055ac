/* A diff's view: the order of its parts, and its smaller tables. */
#include <math.h>

#include "cli/view/build.h"

enum { USUAL_DIFFERENCES = 8 };

static void add_times(struct view *view, struct table *table, const char *label, double a, double b)
{
    if (!isnan(a) && !isnan(b))
        add_row(view, table,
                (struct row){.cells = {label, cell_of(view, figure_time(a)),
                                       cell_of(view, figure_time(b)),
                                       cell_of(view, figure_ratio(a, b))}});
}

static void add_percentiles(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    const struct digest *a = comparison->sides[SIDE_A].typical;
    const struct digest *b = comparison->sides[SIDE_B].typical;
    struct table table = {
        .columns = {{comparison_has_repeats(comparison) ? "median runs" : "", true},
                    {"A", false},
                    {"B", false},
                    {"", false}}};
    bool is_benchmark = a->source == SOURCE_BENCHMARK;
    if (a->source == b->source && a->loop_count + b->loop_count == 0 && a->steady_count > 1 &&
        b->steady_count > 1) {
        add_times(view, &table, is_benchmark ? "median compute" : "median step",
                  known_or_nan(a->step_time.median), known_or_nan(b->step_time.median));
        add_times(view, &table, is_benchmark ? "p95 compute" : "p95 step",
                  known_or_nan(a->step_time.p95), known_or_nan(b->step_time.p95));
        add_times(view, &table, is_benchmark ? "p99 compute" : "p99 step",
                  known_or_nan(a->step_time.p99), known_or_nan(b->step_time.p99));
    }
    for (int phase = 0; is_benchmark && b->source == SOURCE_BENCHMARK && phase < QUERY_PHASE_COUNT;
         phase++)
        if (phase != QUERY_COMPUTE)
            add_times(view, &table, say(&view->prose, "mean %s", query_phase_name(phase)),
                      known_or_nan(a->info.benchmark.phases[phase].mean),
                      known_or_nan(b->info.benchmark.phases[phase].mean));
    /* Imports vary by seconds with the disk cache, so they show only where they doubled. */
    double imports[] = {a->startup.before_cuda_ns, b->startup.before_cuda_ns};
    if (imports[SIDE_B] > fmax(2 * imports[SIDE_A], 1e9))
        add_times(view, &table, "before CUDA starts", imports[SIDE_A], imports[SIDE_B]);
    add_times(view, &table, "start-up", a->startup.ns, b->startup.ns);
    add_table(view, (struct section){.full_title = "Percentiles and start-up", .table = table});
}

static void add_differences(struct view *view)
{
    struct prose *prose = &view->prose;
    struct table table = {.columns = {{"", true}, {"A", true}, {"B", true}, {"", false}}};
    size_t count = view->diff_findings->differences.count;
    size_t shown = 0;
    for (; shown < count; shown++) {
        const struct difference *difference = &view->diff_findings->differences.items[shown];
        bool is_usual = shown < rows_to_show(view, USUAL_DIFFERENCES) || difference->suspect;
        if (!is_usual && !is_for_page(view))
            break;
        table.usual_rows += is_usual;
        struct row row = {.cells = {difference->key, [3] = difference->suspect ? "suspect" : NULL},
                          .style = difference->suspect ? STYLE_WARNING : STYLE_PLAIN,
                          .is_marked = difference->suspect};
        for (int side = 0; side < SIDE_COUNT; side++)
            row.cells[1 + side] =
                !difference->values[side] && !view->digests[side]->info.is_native
                    ? "not recorded"
                    : phrase_fact(prose, difference->key, difference->values[side]);
        add_row(view, &table, row);
    }
    if (shown < count)
        add_more_row(view, &table, count - shown);
    add_table(view,
              (struct section){.topic = TOPIC_DIFFERENCES, .title = "Environment", .table = table});
}

static void add_unsteady_pairs(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    struct table table = {
        .columns = {{"kernel", true}, {"match", true}, {"A in all", false}, {"B in all", false}}};
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        if (pair->is_compared && (pair->of[SIDE_A].calls > 0 || pair->of[SIDE_B].calls > 0))
            continue;
        struct row row = {.cells = {view->pairs[i].label, match_name(pair->match)}};
        for (int side = 0; side < SIDE_COUNT; side++)
            row.cells[2 + side] =
                pair->of[side].count ? cell_of(view, figure_time(pair->of[side].total_ns)) : NULL;
        add_row(view, &table, row);
    }
    add_table(view,
              (struct section){
                  .topic = TOPIC_KERNELS,
                  .title = "Not in the comparison: only at start-up, or not recorded on one side",
                  .table = table});
}

static void add_body(struct view *view)
{
    add_breakdown(view);
    if (!shows_only_breakdown(view))
        add_causes(view);
    if (view->options.all)
        add_unsteady_pairs(view);
    add_percentiles(view);
    add_threads(view);
    add_findings(view, "Findings that changed");
    add_differences(view);
    add_notes(view);
    if (view->advice.count > 0)
        add_section(view, TOPIC_SENTENCES, NULL);
    for (size_t i = 0; i < view->advice.count; i++)
        add_paragraph(view,
                      (struct paragraph){PARAGRAPH_CLOSING, STYLE_PLAIN, view->advice.items[i],
                                         i == 0 ? "Next: " : "Then: "});
    if (view->command)
        add_paragraph(view, (struct paragraph){PARAGRAPH_COMMAND, .text = view->command});
}

static void remark_on_rounds(struct view *view, const struct rounds_summary *rounds)
{
    static const char *const stops[] = {[STOP_SETTLED] = "Settled",
                                        [STOP_MOST_RUNS] = "Reached --max-runs",
                                        [STOP_MOST_TIME] = "Reached --max-time",
                                        [STOP_INTERRUPTED] = "Interrupted"};
    bool is_futile =
        rounds->stop == STOP_SETTLED && view->comparison->verdict == VERDICT_INCONCLUSIVE;
    say_into(&view->prose, &view->remarks, "%s after %u round%s%s.",
             is_futile ? "Stopped" : stops[rounds->stop], rounds->count, plural(rounds->count),
             is_futile           ? ", since more would not help"
             : rounds->went_deep ? ", then one with --deep"
                                 : "");
}

static void write_head(struct view *view)
{
    static const enum style styles[] = {[VERDICT_SLOWER] = STYLE_BAD,
                                        [VERDICT_FASTER] = STYLE_GOOD,
                                        [VERDICT_SAME] = STYLE_STRONG,
                                        [VERDICT_INCONCLUSIVE] = STYLE_WARNING};
    const struct comparison *comparison = view->comparison;
    struct prose *prose = &view->prose;
    view->headline = phrase_diff_headline(prose, comparison);
    view->headline_style = styles[comparison->verdict];
    const char *certainty = phrase_certainty(prose, comparison);
    if (*certainty)
        say_into(prose, &view->remarks, "%s", certainty);
    if (view->options.rounds && view->options.rounds->count > 0)
        remark_on_rounds(view, view->options.rounds);
    for (int side = 0; side < SIDE_COUNT; side++)
        view->runs[side] = phrase_side(prose, &comparison->sides[side]);
}

struct view *view_of_diff(const struct comparison *comparison, const struct diff_findings *findings,
                          const struct view_options *options, struct error *err)
{
    struct view *view = view_new(options, err);
    if (!view)
        return NULL;
    view->comparison = comparison;
    view->diff_findings = findings;
    for (; view->side_count < SIDE_COUNT; view->side_count++)
        view->digests[view->side_count] = comparison->sides[view->side_count].typical;
    view->unit = unit_of_diff(comparison);
    view->pairs = view_array(view, comparison->pairs.count, sizeof *view->pairs);
    view->cause_labels = view_array(view, comparison->causes.count, sizeof *view->cause_labels);
    if (!view->prose.ok)
        return view_finish(view);
    write_head(view);
    remark_on_equal_work(view);
    word_pairs(view);
    word_causes(view);
    word_changes(view);
    if (options->by)
        word_asked_breakdown(view, options->by);
    else if (findings->leading.count > 0 || options->format != OUTPUT_JSON)
        word_breakdown(view, &findings->leading);
    else
        word_breakdown(view, &findings->functions);
    note_more_calls(view);
    write_diff_notes(view);
    write_advice(view);
    choose_changes(view);
    if (options->format == OUTPUT_JSON)
        return view_finish(view);
    add_head(view);
    if (options->kernel_pattern && !is_for_page(view))
        add_diff_kernels(view);
    else
        add_body(view);
    if (is_for_page(view))
        make_charts(view);
    return view_finish(view);
}
