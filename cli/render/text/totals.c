/* A report's tables of the whole run. */
#include "cli/render/text/results.h"

enum { USUAL_ROWS = 5 };

struct totals_table {
    struct document *document;
    struct table table;
    size_t room, left_out;
};

static struct totals_table start_table(struct document *document, enum topic topic,
                                       const char *subject, const struct view_options *options)
{
    return (struct totals_table){
        .document = document,
        .table = {.topic = topic,
                  .columns = {{subject, true},
                              {"calls", false},
                              {"total", false},
                              {"mean", false},
                              {"median", false},
                              {"min", false},
                              {"max", false}}},
        .room = rows_to_show(options, USUAL_ROWS),
    };
}

static void add_timing(struct totals_table *totals, const char *label, const struct timing *timing,
                       const char *note)
{
    struct document *document = totals->document;
    if (totals->table.rows.count >= totals->room) {
        totals->left_out++;
        return;
    }
    table_add(document, &totals->table,
              (struct row){
                  .cells = {label,
                            timing->count == UNKNOWN
                                ? NULL
                                : cell_of(document, figure_count((double)timing->count)),
                            time_cell(document, timing->total), time_cell(document, timing->mean),
                            time_cell(document, timing->median), time_cell(document, timing->min),
                            time_cell(document, timing->max)},
                  .notes = {note}});
}

static void finish_table(struct totals_table *totals, bool *is_first)
{
    struct document *document = totals->document;
    if (totals->table.rows.count == 0)
        return;
    if (totals->left_out > 0)
        add_more_row(document, &totals->table, totals->left_out);
    document_section(document, *is_first ? "Totals, start-up included" : NULL);
    *is_first = false;
    table_print(document, &totals->table);
}

static void add_items(struct totals_table *totals, const struct digest *digest, unsigned kinds)
{
    struct prose *prose = &totals->document->prose;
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
                   row->gpu_ns > 0 ? say(&totals->document->prose, "launches %s of GPU work",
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

void text_totals(struct document *document, const struct digest *digest,
                 const struct view_options *options)
{
    static const struct {
        const char *subject;
        unsigned kinds;
    } item_tables[] = {
        {"kernel", 1U << WORK_KERNEL | 1U << WORK_GRAPH},
        {"layer", 1U << WORK_LAYER},
        {"transfer", 1U << WORK_COPY | 1U << WORK_MEMSET | 1U << WORK_MIGRATION},
    };
    bool is_first = digest->source != SOURCE_BENCHMARK;
    struct totals_table totals = start_table(document, TOPIC_PHASES, "phase of a query", options);
    if (digest->info.holds & HOLDS_BENCHMARK)
        add_phases(&totals, &digest->info.benchmark);
    finish_table(&totals, &is_first);
    for (size_t i = 0; i < COUNT_OF(item_tables); i++) {
        totals = start_table(document, TOPIC_NONE, item_tables[i].subject, options);
        add_items(&totals, digest, item_tables[i].kinds);
        finish_table(&totals, &is_first);
    }
    totals = start_table(document, TOPIC_CALLS, "API call", options);
    add_named(&totals, &digest->tables.apis);
    finish_table(&totals, &is_first);
    totals = start_table(document, TOPIC_RANGES, "range", options);
    add_named(&totals, &digest->tables.ranges);
    finish_table(&totals, &is_first);
}
