#include "analyzer/series/history.h"
#include "cli/render/json/parts.h"

static void write_change(struct json *json, const struct history *history,
                         const struct history_change *change, const struct view *diff)
{
    json_object(json, NULL);
    json_integer(json, "index", (int64_t)change->index);
    json_string(json, "name", history->runs.items[change->index].name);
    json_string(json, "metric", metric_name(change->comparison->metric));
    json_integer(json, "before_ns", change->comparison->ns[SIDE_A]);
    json_integer(json, "after_ns", change->comparison->ns[SIDE_B]);
    json_integer(json, "runs_before", (int64_t)change->lengths[SIDE_A]);
    json_integer(json, "runs_after", (int64_t)change->lengths[SIDE_B]);
    json_explanation(json, diff);
    json_object_end(json);
}

void json_history(struct json *json, const struct view *view)
{
    const struct history *history = view->history;
    json_object(json, NULL);
    json_integer(json, "schema", JSON_SCHEMA);
    json_string(json, "metric", metric_name(history->metric));
    json_number(json, "noise", history->noise);
    json_array(json, "changes");
    for (size_t i = 0; i < history->changes.count; i++)
        write_change(json, history, &history->changes.items[i], view->changes[i]);
    json_array_end(json);
    json_array(json, "runs");
    for (size_t i = 0; i < history->runs.count; i++) {
        json_object(json, NULL);
        json_string(json, "name", history->runs.items[i].name);
        json_rounded(json, "ns", history->points[i].ns);
        json_rounded(json, "level_ns", history->points[i].level_ns);
        json_bool(json, "outlier", history->points[i].is_outlier);
        json_bool(json, "complete", history->runs.items[i].is_complete);
        json_object_end(json);
    }
    json_array_end(json);
    json_notes(json, view);
    json_object_end(json);
}
