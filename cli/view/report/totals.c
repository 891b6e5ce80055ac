/* A report's tables of the whole run. */
#include "cli/view/build.h"

enum { USUAL_ROWS = 5 };

struct totals_table {
    struct view *view;
    struct table table;
    size_t room, left_out;
};

static struct totals_table start_table(struct view *view, const char *subject)
{
    return (struct totals_table){
        .view = view,
        .table = {.columns = {{subject, true},
                              {"calls", false},
                              {"total", false},
                              {"mean", false},
                              {"median", false},
                              {"min", false},
                              {"max", false}}},
        .room = table_rows_to_show(view, USUAL_ROWS),
    };
}

static void add_timing(struct totals_table *totals, const char *label, const struct timing *timing,
                       const char *note)
{
    struct view *view = totals->view;
    if (totals->table.rows.count >= totals->room) {
        totals->left_out++;
        return;
    }
    add_row(view, &totals->table,
            (struct row){.cells = {label,
                                   timing->count == UNKNOWN
                                       ? NULL
                                       : cell_of(view, figure_count((double)timing->count)),
                                   time_cell(view, timing->total), time_cell(view, timing->mean),
                                   time_cell(view, timing->median), time_cell(view, timing->min),
                                   time_cell(view, timing->max)},
                         .notes = {note}});
}

static void finish_table(struct totals_table *totals, struct section section, bool *is_first)
{
    struct view *view = totals->view;
    if (totals->table.rows.count == 0)
        return;
    if (totals->left_out > 0)
        add_more_row(view, &totals->table, totals->left_out);
    section.title = *is_first ? "Totals, start-up included" : NULL;
    section.table = totals->table;
    *is_first = false;
    add_table(view, section);
}

static void add_items(struct totals_table *totals, const struct digest *digest, unsigned kinds)
{
    struct prose *prose = &totals->view->prose;
    for (size_t rank = 0; rank < digest->tables.item_count; rank++) {
        const struct item *item = &digest->tables.items[digest->tables.by_time[rank]];
        if (!(kinds & 1U << item->kind))
            continue;
        const char *label = phrase_item(prose, item);
        if (!kind_computes(item->kind) && item->bytes > 0)
            label = say(prose, "%s (%s)", label, figure_bytes((double)item->bytes).text);
        add_timing(totals, label, &item->timing, NULL);
    }
}

static void add_named(struct totals_table *totals, const struct named_timings *timings)
{
    for (size_t i = 0; i < timings->count; i++) {
        const struct named_timing *row = &timings->rows[i];
        add_timing(totals, row->name, &row->timing,
                   row->gpu_ns > 0 ? say(&totals->view->prose, "launches %s of GPU work",
                                         figure_time((double)row->gpu_ns).text)
                                   : NULL);
    }
}

static void add_phases(struct totals_table *totals, const struct benchmark *benchmark)
{
    totals->room = QUERY_PHASE_COUNT;
    for (int phase = 0; phase < QUERY_PHASE_COUNT; phase++) {
        struct timing timing = benchmark->phases[phase];
        timing.count = timing.total = UNKNOWN;
        if (timing.mean != UNKNOWN)
            add_timing(totals, query_phase_name(phase), &timing, NULL);
    }
}

void add_totals(struct view *view)
{
    const struct digest *digest = view->digests[SIDE_A];
    static const struct {
        const char *subject;
        unsigned kinds;
    } item_tables[] = {
        {"kernel", 1U << WORK_KERNEL | 1U << WORK_GRAPH},
        {"layer", 1U << WORK_LAYER},
        {"transfer", 1U << WORK_COPY | 1U << WORK_MEMSET | 1U << WORK_MIGRATION},
    };
    bool is_first = digest->source != SOURCE_BENCHMARK;
    struct totals_table totals = start_table(view, "phase of a query");
    if (digest->info.holds & HOLDS_BENCHMARK)
        add_phases(&totals, &digest->info.benchmark);
    finish_table(&totals, (struct section){.full_title = "Phases of a query", .is_main = true},
                 &is_first);
    /* A page has these in its table of kernels. */
    for (size_t i = 0; !is_for_page(view) && i < COUNT_OF(item_tables); i++) {
        totals = start_table(view, item_tables[i].subject);
        add_items(&totals, digest, item_tables[i].kinds);
        finish_table(&totals, (struct section){.topic = TOPIC_KERNELS}, &is_first);
    }
    totals = start_table(view, "API call");
    add_named(&totals, &digest->tables.apis);
    finish_table(&totals, (struct section){.full_title = "API calls, start-up included"},
                 &is_first);
    totals = start_table(view, "range");
    add_named(&totals, &digest->tables.ranges);
    finish_table(&totals, (struct section){.full_title = "Ranges, start-up included"}, &is_first);
}
