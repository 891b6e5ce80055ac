/* The view's sentences and plain tables, and its causes or shares as bars. */
#include "cli/render/html/parts.h"
#include "cli/view/units.h"

/* The bars must add up, so the view limits them by folding, and their room is never short. */
enum { BARS_ROOM = 150000, FINDINGS_ROOM = 60000, TABLE_ROOM = 24000 };

static void write_notes_of(struct page_data *data, const struct row *row)
{
    json_array(&data->json, "notes");
    for (size_t i = 0; i < MOST_ROW_NOTES; i++)
        if (row->notes[i] && *row->notes[i])
            data_text(data, NULL, row->notes[i], 2 * LABEL_ROOM);
    json_array_end(&data->json);
}

static void write_bar_label(struct page_data *data, const struct row *row, const char *label,
                            int64_t kernel_row)
{
    data_text(data, "label", label, LABEL_ROOM);
    json_integer(&data->json, "kernel", kernel_row);
    json_string(&data->json, "owner", row->figures.owner);
}

static void write_causes(struct page_data *data, const struct comparison *comparison,
                         const struct table *table)
{
    struct json *json = &data->json;
    json_object(json, "causes");
    json_integer(json, "a_ns", comparison->ns[SIDE_A]);
    json_integer(json, "b_ns", comparison->ns[SIDE_B]);
    json_string(json, "change", figure_time_change(comparison_delta_ns(comparison)).text);
    for (struct data_list list = list_open(data, "rows", table->rows.count, BARS_ROOM);
         list_next(&list);) {
        const struct row *row = &table->rows.items[list.index];
        json_object(json, NULL);
        write_bar_label(data, row, row->cells[CAUSE_LABEL],
                        row->figures.pair ? row->figures.pair - comparison->pairs.items : UNKNOWN);
        json_string(json, "share", row->cells[CAUSE_SHARE]);
        write_notes_of(data, row);
        json_rounded(json, "a_ns", row->figures.ns[SIDE_A]);
        json_rounded(json, "b_ns", row->figures.ns[SIDE_B]);
        json_bool(json, "changed", row->figures.changed);
        json_string(json, "change", row->cells[CAUSE_CHANGE]);
        json_string(json, "ratio", row->cells[CAUSE_RATIO]);
        json_object_end(json);
    }
    json_object_end(json);
}

static int64_t kernel_row_of_item(const struct view *view, const struct item *item)
{
    int64_t row = 0;
    while (view->kernel_rows[row].item != item)
        row++;
    return row;
}

static void write_shares(struct page_data *data, const struct view *view,
                         const struct section *section)
{
    const struct table *table = &section->table;
    struct json *json = &data->json;
    json_object(json, "shares");
    json_string(json, "title", section->title);
    for (struct data_list list = list_open(data, "rows", table->rows.count, BARS_ROOM);
         list_next(&list);) {
        const struct row *row = &table->rows.items[list.index];
        json_object(json, NULL);
        write_bar_label(data, row, row->cells[SHARE_LABEL],
                        row->figures.item ? kernel_row_of_item(view, row->figures.item) : UNKNOWN);
        json_string(json, "share", row->cells[SHARE_PERCENT]);
        write_notes_of(data, row);
        json_number(json, "ns", row->figures.ns[0]);
        json_bool(json, "is_fold", row->figures.is_folded);
        json_string(json, "calls", row->cells[SHARE_CALLS]);
        json_object_end(json);
    }
    json_object_end(json);
}

void write_plain_table(struct page_data *data, const struct table *table)
{
    struct json *json = &data->json;
    size_t width = 0;
    json_array(json, "columns");
    for (; width < MOST_COLUMNS && table->columns[width].title; width++) {
        json_object(json, NULL);
        json_string(json, "title", table->columns[width].title);
        json_bool(json, "is_text", table->columns[width].is_text);
        json_object_end(json);
    }
    json_array_end(json);
    for (struct data_list list = list_open(data, "rows", table->rows.count, TABLE_ROOM);
         list_next(&list);) {
        const struct row *row = &table->rows.items[list.index];
        json_object(json, NULL);
        json_bool(json, "is_marked", row->is_marked);
        json_array(json, "cells");
        for (size_t column = 0; column < width; column++)
            data_text(data, NULL, row->cells[column], LABEL_ROOM);
        json_array_end(json);
        write_notes_of(data, row);
        json_object_end(json);
    }
}

static void write_further_tables(struct page_data *data, const struct view *view)
{
    json_array(&data->json, "tables");
    for (size_t i = 0; i < view->sections.count; i++) {
        const struct section *section = &view->sections.items[i];
        if (section->topic != TOPIC_TABLE)
            continue;
        json_object(&data->json, NULL);
        data_text(data, "title", section->full_title, LABEL_ROOM);
        json_bool(&data->json, "is_open", section->is_main);
        write_plain_table(data, &section->table);
        json_object_end(&data->json);
    }
    json_array_end(&data->json);
}

static void write_finding(struct page_data *data, const struct finding_view *entry)
{
    json_object(&data->json, NULL);
    json_string(&data->json, "rule", entry->finding->rule->name);
    json_string(&data->json, "cost", entry->cost);
    data_text(data, "evidence", entry->shown_evidence, SENTENCE_ROOM);
    data_text(data, "fix", entry->shows_fix ? entry->fix : NULL, SENTENCE_ROOM);
    data_text(data, "place", entry->place, 2 * LABEL_ROOM);
    json_array(&data->json, "other_places");
    for (size_t i = 0; i < COUNT_OF(entry->other_places) && entry->other_places[i]; i++)
        data_text(data, NULL, entry->other_places[i], 2 * LABEL_ROOM);
    json_array_end(&data->json);
    json_object_end(&data->json);
}

static void write_findings(struct page_data *data, const struct view *view)
{
    size_t shown = 0;
    for (size_t i = 0; i < view->findings.count; i++)
        shown += view->findings.items[i].is_shown;
    size_t at = 0;
    for (struct data_list list = list_open(data, "findings", shown, FINDINGS_ROOM);
         list_next(&list); at++) {
        while (!view->findings.items[at].is_shown)
            at++;
        write_finding(data, &view->findings.items[at]);
    }
}

/* An empty section where the view has none. */
static const struct section *section_on(const struct view *view, enum topic topic)
{
    static const struct section none;
    for (size_t i = 0; i < view->sections.count; i++)
        if (view->sections.items[i].topic == topic)
            return &view->sections.items[i];
    return &none;
}

void write_words(struct page_data *data, const struct view *view)
{
    struct json *json = &data->json;
    data_text(data, "headline", view->headline, SENTENCE_ROOM);
    data_sentences(data, "remarks", view->remarks.items, view->remarks.count);
    data_sentences(data, "notes", view->notes.items, view->notes.count);
    json_bool(json, "has_timings", view->digests[SIDE_A]->source != SOURCE_NONE);
    if (view->comparison) {
        json_string(json, "verdict", verdict_name(view->comparison->verdict));
        data_text(data, "warning", view->warning, SENTENCE_ROOM);
        data_sentences(data, "advice", view->advice.items, view->advice.count);
        data_text(data, "next_command", view->command, SENTENCE_ROOM);
        write_causes(data, view->comparison, &section_on(view, TOPIC_CAUSES)->table);
        const struct table *differences = &section_on(view, TOPIC_DIFFERENCES)->table;
        json_object(json, "differences");
        json_integer(json, "usual_rows", (int64_t)differences->usual_rows);
        write_plain_table(data, differences);
        json_object_end(json);
    } else {
        write_shares(data, view, section_on(view, TOPIC_SHARES));
    }
    const struct section *breakdown = section_on(view, TOPIC_BREAKDOWN);
    json_object(json, "breakdown");
    json_string(json, "title", breakdown->full_title);
    write_plain_table(data, &breakdown->table);
    json_object_end(json);
    write_findings(data, view);
    write_further_tables(data, view);
}
