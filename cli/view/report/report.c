/* A report's view: the order of its parts, its remarks and its table of lanes. */
#include <math.h>

#include "cli/view/build.h"

enum { USUAL_ROWS = 8 };

static void write_remarks(struct view *view)
{
    const struct digest *digest = view->digests[SIDE_A];
    struct prose *prose = &view->prose;
    const struct timing *time = &digest->step_time;
    if (*phrase_step(prose, digest))
        say_into(prose, &view->remarks, "A step is %s.", phrase_step(prose, digest));
    if (digest->source == SOURCE_TIMELINE && digest->has_steps && digest->steady_count > 1)
        say_into(prose, &view->remarks, "Steps: median %s, p95 %s, p99 %s%s.",
                 time_cell(view, time->median), time_cell(view, time->p95),
                 time_cell(view, time->p99), digest_is_paced(digest) ? ", paced by the input" : "");
    size_t types = 0;
    for (size_t i = 0; i < digest->type_count; i++)
        types += digest->types[i].count > 0;
    if (types > 1)
        say_into(prose, &view->remarks,
                 "There are %zu types of step; %s of the main one take %s each.", types,
                 figure_count((double)digest->types[digest->main_type].count).text,
                 figure_time(digest->types[digest->main_type].means[MEASURE_WALL]).text);
    if (!isnan(digest->startup.ns))
        say_into(prose, &view->remarks, "Start-up: %s from the first CUDA call to the %s.",
                 figure_time(digest->startup.ns).text,
                 digest->has_steps ? "steady state" : "first GPU work");
}

static void add_lanes(struct view *view)
{
    const struct digest *digest = view->digests[SIDE_A];
    if (digest->lane_count < 2)
        return;
    struct table table = {.columns = {{"", true},
                                      {"steps", false},
                                      {"step", false},
                                      {"GPU busy", false},
                                      {"in collectives", false},
                                      {"", true}}};
    for (size_t i = 0; i < digest->lane_count; i++) {
        const struct lane_summary *lane = &digest->lanes[i];
        if (i < table_rows_to_show(view, USUAL_ROWS) || i == digest->slowest_lane)
            add_row(
                view, &table,
                (struct row){.cells = {phrase_lane(&view->prose, digest, i),
                                       lane->step_count
                                           ? cell_of(view, figure_count((double)lane->step_count))
                                           : NULL,
                                       cell_of(view, figure_time(lane->wall_ns)),
                                       cell_of(view, figure_time(lane->gpu_ns)),
                                       lane->collective_ns > 0
                                           ? cell_of(view, figure_time(lane->collective_ns))
                                           : NULL,
                                       i == digest->slowest_lane ? "slowest" : NULL}});
    }
    add_table(view, (struct section){.title = "Processes and GPUs", .table = table});
}

/* Then a table of kernels leaves much of the step unexplained, and one of functions does not. */
static bool idles_by_stack(const struct digest *digest)
{
    return digest->contexts.has_host_samples && digest->contexts.has_frames &&
           digest->profile.means[MEASURE_IDLE + OWNER_HOST] >= 0.25 * digest_step_ns(digest);
}

static void add_body(struct view *view)
{
    if (!shows_only_breakdown(view))
        add_shares(view);
    add_breakdown(view);
    add_lanes(view);
    add_threads(view);
    add_findings(view, "Findings");
    if (view->findings.count == 0 && view->digests[SIDE_A]->source != SOURCE_NONE)
        add_section(view, TOPIC_FINDINGS, "No findings: no one thing stands out.");
    add_notes(view);
    add_totals(view);
    add_machine(view);
}

struct view *view_of_report(const struct digest *digest, const struct findings *findings,
                            const struct view_options *options, struct error *err)
{
    struct view *view = view_new(options, err);
    if (!view)
        return NULL;
    view->digests[SIDE_A] = digest;
    view->side_count = 1;
    view->unit = unit_of_run(digest);
    view->headline = phrase_report_headline(&view->prose, digest, findings->fired_count);
    view->headline_style = STYLE_STRONG;
    view->runs[SIDE_A] = phrase_run(&view->prose, digest);
    word_run_findings(view, findings);
    if (options->by || options->format == OUTPUT_JSON || idles_by_stack(digest))
        word_asked_breakdown(view, options->by ? options->by : LEVEL_FUNCTION);
    write_run_notes(&view->prose, digest, &view->notes);
    if (options->format == OUTPUT_JSON)
        return view_finish(view);
    bool shows_kernels = options->kernel_pattern && !is_for_page(view);
    if (!shows_kernels)
        write_remarks(view);
    add_head(view);
    if (shows_kernels)
        add_report_kernels(view);
    else
        add_body(view);
    if (is_for_page(view))
        make_charts(view);
    return view_finish(view);
}
