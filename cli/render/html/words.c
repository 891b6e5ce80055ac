/* The page's sentences and plain tables are a transcript of the text output, so the two agree. */
#include "cli/render/html/parts.h"
#include "cli/render/text/results.h"
#include "cli/render/text/transcript.h"
#include "common/text.h"

/* The bars must add up, so they are limited by folding, and their room is never short. */
enum { MOST_BAR_ROWS = 40, BARS_ROOM = 150000, FINDINGS_ROOM = 60000, TABLE_ROOM = 24000 };

static void transcribe(struct transcript *transcript, const struct subject *subject,
                       struct view_options options, struct prose *prose)
{
    struct document document = {.prose = *prose, .transcript = transcript};
    options.kernel_pattern = NULL;
    if (subject->comparison)
        text_diff(&document, subject->comparison, &options);
    else
        text_report(&document, subject->sides[SIDE_A], &options);
    prose->ok = document.prose.ok;
}

static void write_notes_of(struct page_data *data, const struct row *row)
{
    json_array(&data->json, "notes");
    for (size_t i = 0; i < MOST_ROW_NOTES; i++)
        if (row->notes[i] && *row->notes[i])
            data_text(data, NULL, row->notes[i], 2 * LABEL_ROOM);
    json_array_end(&data->json);
}

static void write_bar_label(struct page_data *data, const char *label, int64_t kernel_row)
{
    const char *owner = NULL;
    for (int i = 0; kernel_row == UNKNOWN && i < OWNER_COUNT; i++)
        owner = text_equals(label, owner_description(i)) ? owner_name(i) : owner;
    data_text(data, "label", label, LABEL_ROOM);
    json_integer(&data->json, "kernel", kernel_row);
    json_string(&data->json, "owner", owner);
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
        write_bar_label(data, row->cells[CAUSE_LABEL],
                        row->bar.pair ? row->bar.pair - comparison->pairs.items : UNKNOWN);
        json_string(json, "share", row->cells[CAUSE_SHARE]);
        write_notes_of(data, row);
        json_rounded(json, "a_ns", row->bar.ns[SIDE_A]);
        json_rounded(json, "b_ns", row->bar.ns[SIDE_B]);
        json_bool(json, "changed", row->style != STYLE_FAINT);
        json_string(json, "change", row->cells[CAUSE_CHANGE]);
        json_string(json, "ratio", row->cells[CAUSE_RATIO]);
        json_object_end(json);
    }
    json_object_end(json);
}

static void write_shares(struct page_data *data, const struct digest *digest,
                         const struct table *table)
{
    struct json *json = &data->json;
    json_object(json, "shares");
    json_string(json, "title", table->title);
    for (struct data_list list = list_open(data, "rows", table->rows.count, BARS_ROOM);
         list_next(&list);) {
        const struct row *row = &table->rows.items[list.index];
        json_object(json, NULL);
        write_bar_label(data, row->cells[SHARE_LABEL],
                        row->bar.item ? kernel_row_of_item(digest, row->bar.item) : UNKNOWN);
        json_string(json, "share", row->cells[SHARE_PERCENT]);
        write_notes_of(data, row);
        json_number(json, "ns", row->bar.ns[0]);
        json_bool(json, "is_fold", row->style == STYLE_FAINT);
        json_string(json, "calls", row->cells[SHARE_CALLS]);
        json_object_end(json);
    }
    json_object_end(json);
}

static void write_plain_table(struct page_data *data, const struct table *table)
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
        json_bool(json, "is_marked", row->style == STYLE_WARNING);
        json_array(json, "cells");
        for (size_t column = 0; column < width; column++)
            data_text(data, NULL, row->cells[column], LABEL_ROOM);
        json_array_end(json);
        write_notes_of(data, row);
        json_object_end(json);
    }
}

/* Those rows that the text leaves to --all are folded away. */
static void write_differences(struct page_data *data, const struct table *usual,
                              const struct table *all)
{
    size_t usual_rows = 0;
    while (usual_rows < usual->rows.count && usual->rows.items[usual_rows].style != STYLE_FAINT)
        usual_rows++;
    json_object(&data->json, "differences");
    json_integer(&data->json, "usual_rows", (int64_t)usual_rows);
    write_plain_table(data, all);
    json_object_end(&data->json);
}

static void write_further_tables(struct page_data *data, const struct transcript *all,
                                 bool is_all_there_is)
{
    static const struct {
        enum topic topic;
        const char *title; /* NULL for that of the text */
    } topics[] = {
        {TOPIC_TIMES, "Percentiles and start-up"},
        {TOPIC_LANES, NULL},
        {TOPIC_PHASES, "Phases of a query"},
        {TOPIC_CALLS, "API calls, start-up included"},
        {TOPIC_RANGES, "Ranges, start-up included"},
        {TOPIC_GAUGES, NULL},
        {TOPIC_FACTS, NULL},
    };
    json_array(&data->json, "tables");
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        const struct table *table = &all->tables[topics[i].topic];
        if (table->rows.count == 0)
            continue;
        json_object(&data->json, NULL);
        json_string(&data->json, "title", topics[i].title ? topics[i].title : table->title);
        json_bool(&data->json, "is_open", is_all_there_is || topics[i].topic == TOPIC_PHASES);
        write_plain_table(data, table);
        json_object_end(&data->json);
    }
    json_array_end(&data->json);
}

static void write_finding(struct page_data *data, const struct finding_text *finding)
{
    const struct blamed_places *places = finding->places;
    json_object(&data->json, NULL);
    json_string(&data->json, "rule", finding->rule);
    json_string(&data->json, "cost", finding->cost);
    data_text(data, "evidence", finding->evidence, SENTENCE_ROOM);
    data_text(data, "fix", finding->fix, SENTENCE_ROOM);
    json_array(&data->json, "places");
    for (size_t i = 0; i < places->count; i++) {
        json_object(&data->json, NULL);
        data_text(data, "text", phrase_place(data->prose, &places->items[i].place), 2 * LABEL_ROOM);
        json_string(&data->json, "share", figure_share(places->items[i].share).text);
        json_object_end(&data->json);
    }
    json_array_end(&data->json);
    json_object_end(&data->json);
}

static void write_diff_words(struct page_data *data, const struct comparison *comparison,
                             const struct transcript *usual, const struct transcript *all)
{
    size_t said =
        comparison_has_warning(comparison); /* that note comes first, and is with the verdict */
    json_string(&data->json, "verdict", verdict_name(comparison->verdict));
    data_text(data, "warning", said ? comparison->notes.items[0] : NULL, SENTENCE_ROOM);
    data_sentences(data, "notes", said ? comparison->notes.items + 1 : comparison->notes.items,
                   comparison->notes.count - said);
    data_sentences(data, "advice", comparison->advice.items, comparison->advice.count);
    write_causes(data, comparison, &usual->tables[TOPIC_CAUSES]);
    write_differences(data, &usual->tables[TOPIC_DIFFERENCES], &all->tables[TOPIC_DIFFERENCES]);
}

void write_words(struct page_data *data, const struct subject *subject)
{
    const struct digest *first = subject->sides[SIDE_A];
    struct view_options options = *subject->options;
    if (options.top > MOST_BAR_ROWS || (options.all && !options.top))
        options.top = MOST_BAR_ROWS;
    struct transcript usual = {0};
    struct transcript all = {0};
    transcribe(&usual, subject, options, data->prose);
    transcribe(&all, subject, (struct view_options){.all = true}, data->prose);

    data_text(data, "headline", usual.headline, SENTENCE_ROOM);
    data_sentences(data, "remarks", usual.remarks.items, usual.remarks.count);
    json_bool(&data->json, "has_timings", first->source != SOURCE_NONE);
    if (subject->comparison) {
        write_diff_words(data, subject->comparison, &usual, &all);
    } else {
        data_sentences(data, "notes", first->notes.items, first->notes.count);
        write_shares(data, first, &usual.tables[TOPIC_SHARES]);
    }
    for (struct data_list list = list_open(data, "findings", usual.findings.count, FINDINGS_ROOM);
         list_next(&list);)
        write_finding(data, &usual.findings.items[list.index]);
    write_further_tables(data, &all, options.all || first->source == SOURCE_NONE);
    transcript_free(&usual);
    transcript_free(&all);
}
