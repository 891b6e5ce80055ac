/* The data of a history's page: every run for its chart, and the view's sections as they are. */
#include "analyzer/series/history.h"
#include "cli/render/html/parts.h"

/* The first is enough for MOST_POINTS, so the chart is always whole. */
enum { POINTS_ROOM = 800000, NAMES_ROOM = 300000, SECTIONS_ROOM = 700000 };

static void write_points(struct page_data *data, const struct history *history)
{
    struct json *json = &data->json;
    size_t count = history->runs.count;
    for (struct data_list list = list_open(data, "points", count, POINTS_ROOM); list_next(&list);) {
        const struct point *point = &history->points[list.index];
        json_array(json, NULL);
        json_rounded(json, NULL, point->ns);
        json_rounded(json, NULL, point->level_ns);
        json_integer(json, NULL, point->is_change);
        json_integer(json, NULL, point->is_outlier);
        json_array_end(json);
    }
    for (struct data_list list = list_open(data, "names", count, NAMES_ROOM); list_next(&list);)
        data_text(data, NULL, history->runs.items[list.index].name, LABEL_ROOM);
}

static void write_section(struct page_data *data, const struct section *section)
{
    struct json *json = &data->json;
    json_object(json, NULL);
    data_text(data, "title", section->title, SENTENCE_ROOM);
    json_bool(json, "is_change", section->topic == TOPIC_CHANGE);
    json_array(json, "paragraphs");
    for (size_t i = 0; i < section->paragraphs.count; i++)
        data_text(data, NULL, section->paragraphs.items[i].text, SENTENCE_ROOM);
    json_array_end(json);
    write_plain_table(data, &section->table);
    json_object_end(json);
}

void write_history(struct page_data *data, const struct view *view)
{
    struct json *json = &data->json;
    json_object(json, NULL);
    json_string(json, "version", CUDELTA_VERSION);
    json_string(json, "command", "history");
    data_text(data, "headline", view->headline, SENTENCE_ROOM);
    data_sentences(data, "remarks", view->remarks.items, view->remarks.count);
    write_points(data, view->history);
    /* The first is the head. */
    for (struct data_list list =
             list_open(data, "sections", view->sections.count - 1, SECTIONS_ROOM);
         list_next(&list);)
        write_section(data, &view->sections.items[list.index + 1]);
    json_object_end(json);
}
