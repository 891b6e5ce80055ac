#include <math.h>

#include "cli/render/text/results.h"
#include "common/text.h"

enum { USUAL_DIFFERENCES = 8 };

static void print_verdict(struct document *document, const struct comparison *comparison)
{
    static const enum style styles[] = {[VERDICT_SLOWER] = STYLE_BAD,
                                        [VERDICT_FASTER] = STYLE_GOOD,
                                        [VERDICT_SAME] = STYLE_STRONG,
                                        [VERDICT_INCONCLUSIVE] = STYLE_WARNING};
    struct prose *prose = &document->prose;
    document_headline(document, styles[comparison->verdict],
                      phrase_diff_headline(prose, comparison));
    if (comparison_has_warning(comparison))
        document_entry(document, "  ", STYLE_WARNING,
                       say(prose, "Warning: %s", comparison->notes.items[0]));
    const char *certainty = phrase_certainty(prose, comparison);
    if (*certainty)
        document_entry(document, "  ", STYLE_PLAIN, certainty);
    document_entry(document, "  A: ", STYLE_FAINT, phrase_side(prose, &comparison->sides[SIDE_A]));
    document_entry(document, "  B: ", STYLE_FAINT, phrase_side(prose, &comparison->sides[SIDE_B]));
}

static void add_times(struct document *document, struct table *table, const char *label, double a,
                      double b)
{
    if (!isnan(a) && !isnan(b))
        table_add(document, table,
                  (struct row){.cells = {label, cell_of(document, figure_time(a)),
                                         cell_of(document, figure_time(b)),
                                         cell_of(document, figure_ratio(a, b))}});
}

static void print_times(struct document *document, const struct comparison *comparison)
{
    const struct digest *a = comparison->sides[SIDE_A].first;
    const struct digest *b = comparison->sides[SIDE_B].first;
    struct table table = {
        .topic = TOPIC_TIMES,
        .columns = {{comparison_has_repeats(comparison) ? "first runs" : "", true},
                    {"A", false},
                    {"B", false},
                    {"", false}}};
    bool is_benchmark = a->source == SOURCE_BENCHMARK;
    if (a->source == b->source && a->steady_count > 1 && b->steady_count > 1) {
        add_times(document, &table, is_benchmark ? "median compute" : "median step",
                  known_or_nan(a->step_time.median), known_or_nan(b->step_time.median));
        add_times(document, &table, is_benchmark ? "p95 compute" : "p95 step",
                  known_or_nan(a->step_time.p95), known_or_nan(b->step_time.p95));
        add_times(document, &table, is_benchmark ? "p99 compute" : "p99 step",
                  known_or_nan(a->step_time.p99), known_or_nan(b->step_time.p99));
    }
    for (int phase = 0; is_benchmark && b->source == SOURCE_BENCHMARK && phase < QUERY_PHASE_COUNT;
         phase++)
        if (phase != QUERY_COMPUTE)
            add_times(document, &table, say(&document->prose, "mean %s", query_phase_name(phase)),
                      known_or_nan(a->info.benchmark.phases[phase].mean),
                      known_or_nan(b->info.benchmark.phases[phase].mean));
    /* Imports vary by seconds with the disk cache, so only a doubling of them is news. */
    double imports[] = {a->startup.before_cuda_ns, b->startup.before_cuda_ns};
    if (imports[SIDE_B] > fmax(2 * imports[SIDE_A], 1e9))
        add_times(document, &table, "before CUDA starts", imports[SIDE_A], imports[SIDE_B]);
    add_times(document, &table, "start-up", a->startup.ns, b->startup.ns);
    if (table.rows.count > 0)
        document_section(document, NULL);
    table_print(document, &table);
}

static const char *cost_of(struct prose *prose, const struct comparison *comparison,
                           const struct change *change)
{
    const double *cost = change->cost_ns;
    if (isnan(cost[SIDE_A]))
        return say(prose, "on %s", side_letter(change->worse_side));
    const char *when = change->phase == PHASE_STARTUP ? ", once"
                       : comparison->by_step ? say(prose, " a %s", comparison_unit(comparison))
                                             : "";
    return say(prose, "%s -> %s%s", figure_time(cost[SIDE_A]).text, figure_time(cost[SIDE_B]).text,
               when);
}

static bool is_advised(const struct comparison *comparison, const char *fix)
{
    for (size_t i = 0; i < comparison->advice.count; i++)
        if (text_contains(comparison->advice.items[i], fix))
            return true;
    return false;
}

/* A cost that fell while the step grew has only moved to another rule. */
static bool is_beside_the_point(const struct comparison *comparison, const struct change *change)
{
    bool has_cost = change->phase == PHASE_STEADY && !isnan(change->cost_ns[SIDE_A]);
    return has_cost && comparison->verdict == VERDICT_SLOWER && change->worse_side == SIDE_A;
}

static void print_changes(struct document *document, const struct comparison *comparison, bool all)
{
    struct prose *prose = &document->prose;
    size_t shown = 0;
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const struct change *change = &comparison->changes.items[i];
        if (!all && is_beside_the_point(comparison, change))
            continue;
        if (shown++ == 0)
            document_section(document, "Findings that changed");
        bool needs_fix = change->worse_side == SIDE_B && !is_advised(comparison, change->fix);
        const char *evidence =
            change->is_of_one_side && !isnan(change->cost_ns[SIDE_A])
                ? say(prose, "On %s: %s", side_letter(change->worse_side), change->evidence)
                : change->evidence;
        text_finding(document,
                     (struct finding_text){change->rule, cost_of(prose, comparison, change),
                                           evidence, needs_fix ? change->fix : NULL,

                                           &change->places});
    }
}

static void print_differences(struct document *document, const struct comparison *comparison,
                              const struct view_options *options)
{
    struct prose *prose = &document->prose;
    struct table table = {.topic = TOPIC_DIFFERENCES,
                          .columns = {{"", true}, {"A", true}, {"B", true}, {"", false}}};
    size_t count = comparison->differences.count;
    size_t shown = 0;
    for (; shown < count; shown++) {
        const struct difference *difference = &comparison->differences.items[shown];
        if (shown >= rows_to_show(options, USUAL_DIFFERENCES) && !difference->suspect)
            break;
        struct row row = {.cells = {difference->key, [3] = difference->suspect ? "suspect" : NULL},
                          .style = difference->suspect ? STYLE_WARNING : STYLE_PLAIN};
        for (int side = 0; side < SIDE_COUNT; side++)
            row.cells[1 + side] =
                !difference->values[side] && !comparison->sides[side].first->info.is_native
                    ? "not recorded"
                    : phrase_fact(prose, difference->key, difference->values[side]);
        table_add(document, &table, row);
    }
    if (shown < count)
        add_more_row(document, &table, count - shown);
    if (count > 0)
        document_section(document, "Environment");
    table_print(document, &table);
}

static void print_unsteady_pairs(struct document *document, const struct comparison *comparison)
{
    struct table table = {
        .columns = {{"kernel", true}, {"match", true}, {"A in all", false}, {"B in all", false}}};
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        if (pair->is_compared && (pair->of[SIDE_A].calls > 0 || pair->of[SIDE_B].calls > 0))
            continue;
        struct row row = {.cells = {pair->label, match_name(pair->match)}};
        for (int side = 0; side < SIDE_COUNT; side++)
            row.cells[2 + side] = pair->of[side].count
                                      ? cell_of(document, figure_time(pair->of[side].total_ns))
                                      : NULL;
        table_add(document, &table, row);
    }
    if (table.rows.count > 0)
        document_section(document,
                         "Not in the comparison: only at start-up, or not recorded on one side");
    table_print(document, &table);
}

void text_diff(struct document *document, const struct comparison *comparison,
               const struct view_options *options)
{
    print_verdict(document, comparison);
    if (options->kernel_pattern) {
        text_diff_kernels(document, comparison, options);
        return;
    }
    text_causes(document, comparison, options);
    if (options->all)
        print_unsteady_pairs(document, comparison);
    print_times(document, comparison);
    print_changes(document, comparison, options->all);
    print_differences(document, comparison, options);
    size_t said =
        comparison_has_warning(comparison); /* that note comes first, and is with the verdict */
    if (comparison->notes.count > said)
        text_list(document, "Notes", comparison->notes.items + said,
                  comparison->notes.count - said);
    if (comparison->advice.count > 0)
        document_section(document, NULL);
    for (size_t i = 0; i < comparison->advice.count; i++)
        document_entry(document, i == 0 ? "Next: " : "Then: ", STYLE_PLAIN,
                       comparison->advice.items[i]);
}
