#include <math.h>

#include "analyzer/notes.h"
#include "analyzer/rules/rules.h"
#include "cli/render/text/results.h"

enum { USUAL_ROWS = 8 };

static void print_step_times(struct document *document, const struct digest *digest)
{
    struct prose *prose = &document->prose;
    const struct timing *time = &digest->step_time;
    if (digest->source == SOURCE_TIMELINE && digest->has_steps && digest->steady_count > 1)
        document_entry(document, "  ", STYLE_PLAIN,
                       say(prose, "Steps: median %s, p95 %s, p99 %s%s.",
                           time_cell(document, time->median), time_cell(document, time->p95),
                           time_cell(document, time->p99),
                           digest->pace != PACE_OWN ? ", paced by the input" : ""));
    if (digest->kind_count > 1)
        document_entry(
            document, "  ", STYLE_PLAIN,
            say(prose, "There are %zu kinds of step; %s of the main one take %s each.",
                digest->kind_count,
                figure_count((double)digest->kinds[digest->main_kind].count).text,
                figure_time(digest->kinds[digest->main_kind].profile.means[MEASURE_WALL]).text));
    if (!isnan(digest->startup.ns))
        document_entry(document, "  ", STYLE_PLAIN,
                       say(prose, "Start-up: %s from the first CUDA call to the %s.",
                           figure_time(digest->startup.ns).text,
                           digest->has_steps ? "steady state" : "first GPU work"));
}

static void add_share(struct document *document, struct table *table, double ns, double whole,
                      struct row row)
{
    row.bar.ns[0] = ns;
    row.cells[SHARE_TIME] = cell_of(document, figure_time(ns));
    row.cells[SHARE_PERCENT] = cell_of(document, figure_share(ns / whole));
    table_add(document, table, row);
}

static void print_shares(struct document *document, const struct digest *digest,
                         const struct view_options *options)
{
    double whole = digest_step_ns(digest);
    struct table table = {.topic = TOPIC_SHARES,
                          .columns = {[SHARE_TIME] = {"time", false},
                                      [SHARE_PERCENT] = {"share", false},
                                      [SHARE_LABEL] = {"owner", true},
                                      [SHARE_CALLS] = {"calls", false}}};
    size_t folded = 0;
    double folded_ns = 0;
    for (size_t i = 0; i < digest->share_count; i++) {
        const struct share *share = &digest->shares[i];
        bool is_slight = fabs(share->ns) < 0.005 * whole && !options->all && !options->top;
        if (table.rows.count >= rows_to_show(options, USUAL_ROWS) || is_slight) {
            folded++;
            folded_ns += share->ns;
            continue;
        }
        struct row row = {.cells = {[SHARE_LABEL] = share->label}, .bar.item = share->item};
        if (share->item) {
            row.cells[SHARE_LABEL] = phrase_item(&document->prose, share->item);
            row.cells[SHARE_CALLS] = share->item->kind == WORK_LAYER
                                         ? NULL
                                         : cell_of(document, figure_count(share->item->step_calls));
            row.notes[0] = phrase_place(&document->prose, &share->item->origin);
        }
        add_share(document, &table, share->ns, whole, row);
    }
    if (folded > 0) {
        const char *label = say(&document->prose, "%s other%s", figure_count((double)folded).text,
                                plural((double)folded));
        add_share(document, &table, folded_ns, whole,
                  (struct row){.cells = {[SHARE_LABEL] = label}, .style = STYLE_FAINT});
    }
    if (table.rows.count > 0)
        document_section(document, say(&document->prose, "Where %s %s's %stime goes",
                                       digest->has_steps ? "a" : "the", digest_unit(digest),
                                       digest->source == SOURCE_TIMELINE ? "" : "GPU "));
    table_print(document, &table);
}

static void print_lanes(struct document *document, const struct digest *digest,
                        const struct view_options *options)
{
    if (digest->lane_count < 2)
        return;
    struct table table = {.topic = TOPIC_LANES,
                          .columns = {{"", true},
                                      {"steps", false},
                                      {"step", false},
                                      {"GPU busy", false},
                                      {"in collectives", false},
                                      {"", true}}};
    for (size_t i = 0; i < digest->lane_count; i++) {
        const struct lane_summary *lane = &digest->lanes[i];
        if (i < rows_to_show(options, USUAL_ROWS) || i == digest->slowest_lane)
            table_add(document, &table,
                      (struct row){
                          .cells = {lane_name(&document->prose, digest, i),
                                    lane->step_count
                                        ? cell_of(document, figure_count((double)lane->step_count))
                                        : NULL,
                                    cell_of(document, figure_time(lane->wall_ns)),
                                    cell_of(document, figure_time(lane->gpu_ns)),
                                    lane->collective_ns > 0
                                        ? cell_of(document, figure_time(lane->collective_ns))
                                        : NULL,
                                    i == digest->slowest_lane ? "slowest" : NULL}});
    }
    document_section(document, "Processes and GPUs");
    table_print(document, &table);
}

static const char *cost_of(struct prose *prose, const struct digest *digest,
                           const struct finding *finding)
{
    if (isnan(finding->cost_ns))
        return "";
    if (finding->phase == PHASE_STARTUP)
        return say(prose, "%s, once, at start-up", figure_time(finding->cost_ns).text);
    return say(prose, "%s%s%s (%s)", figure_time(finding->cost_ns).text,
               digest->has_steps ? " a " : "", digest->has_steps ? digest_unit(digest) : "",
               figure_share(finding->cost_ns / digest_step_ns(digest)).text);
}

static void print_findings(struct document *document, const struct digest *digest)
{
    if (digest->fired_count > 0 || digest->source != SOURCE_NONE)
        document_section(document, digest->fired_count ? "Findings"
                                                       : "No findings: no one thing stands out.");
    for (size_t i = 0; i < digest->fired_count; i++) {
        const struct finding *finding = &digest->findings.items[i];
        text_finding(document, (struct finding_text){
                                   finding->rule->name, cost_of(&document->prose, digest, finding),
                                   finding->evidence, finding->fix, &finding->places});
    }
}

void text_report(struct document *document, const struct digest *digest,
                 const struct view_options *options)
{
    document_headline(document, STYLE_STRONG, phrase_report_headline(&document->prose, digest));
    document_entry(document, "  ", STYLE_FAINT, phrase_run(&document->prose, digest));
    if (options->kernel_pattern) {
        text_report_kernels(document, digest, options);
        return;
    }
    print_step_times(document, digest);
    print_shares(document, digest, options);
    print_lanes(document, digest, options);
    print_findings(document, digest);
    text_list(document, "Notes", digest->notes.items, digest->notes.count);
    text_totals(document, digest, options);
    text_machine(document, &digest->info, options->all || digest->source == SOURCE_NONE);
}
