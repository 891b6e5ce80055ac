#include "cli/render/json/parts.h"
#include "cli/render/json/json.h"
#include "common/facts.h"
#include "common/text.h"

void json_steps(struct json *json, const char *key, const struct digest *digest)
{
    if (!digest->has_steps) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_integer(json, "count", digest->step_count);
    json_integer(json, "warmup", digest->warmup_count);
    json_integer(json, "steady", digest->steady_count);
    json_rounded(json, "mean_ns", digest->profile.means[MEASURE_WALL]);
    json_rounded(json, "gpu_ns", digest->profile.means[MEASURE_BUSY]);
    const struct timing *time = digest->source == SOURCE_BENCHMARK
                                    ? &digest->info.benchmark.phases[QUERY_LATENCY]
                                    : &digest->step_time;
    json_integer(json, "median_ns", time->median);
    json_integer(json, "p95_ns", time->p95);
    json_integer(json, "p99_ns", time->p99);
    json_bool(json, "paced", digest_is_paced(digest));
    json_number(json, "drift", digest->drift);
    json_array(json, "kinds");
    for (size_t i = 0; i < digest->type_count; i++) {
        if (digest->types[i].count == 0)
            continue;
        json_object(json, NULL);
        json_integer(json, "count", (int64_t)digest->types[i].count);
        json_rounded(json, "mean_ns", digest->types[i].means[MEASURE_WALL]);
        json_rounded(json, "gpu_ns", digest->types[i].means[MEASURE_BUSY]);
        json_object_end(json);
    }
    json_array_end(json);
    bool is_timeline = digest->source == SOURCE_TIMELINE;
    json_number(json, "work", digest->work);
    json_number(json, "launches", is_timeline ? digest->contents.launches : NAN);
    json_number(json, "waits", is_timeline ? digest->contents.waits : NAN);
    json_string(json, "function", digest->contents.function);
    json_array(json, "threads");
    for (size_t i = 0; i < digest->loop_count; i++) {
        const struct thread_loop *loop = &digest->loops[i];
        json_object(json, NULL);
        json_integer(json, "thread", loop->number);
        json_integer(json, "count", loop->latency.count);
        json_integer(json, "mean_ns", loop->latency.mean);
        json_integer(json, "median_ns", loop->latency.median);
        json_integer(json, "p99_ns", loop->latency.p99);
        json_object_end(json);
    }
    json_array_end(json);
    json_object_end(json);
}

static void write_site_fields(struct json *json, const struct call_site *site)
{
    json_string(json, "file", site->file);
    json_integer(json, "line", site->line ? site->line : UNKNOWN);
    json_string(json, "function", site->function);
}

void json_site(struct json *json, const char *key, const struct call_site *site)
{
    if (!site || !site->file) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    write_site_fields(json, site);
    json_object_end(json);
}

static void write_places(struct json *json, const struct blamed_places *places)
{
    json_site(json, "site", places->count ? &places->items[0].place.site : NULL);
    json_array(json, "sites");
    for (size_t i = 0; i < places->count; i++) {
        const struct place *place = &places->items[i].place;
        json_object(json, NULL);
        write_site_fields(json, &place->site);
        json_site(json, "since", &place->since);
        json_site(json, "library", &place->library);
        json_string(json, "range", place->range);
        json_number(json, "share", places->items[i].share);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_values(struct json *json, const struct finding *finding)
{
    json_object(json, "values");
    for (size_t i = 0; i < MOST_FINDING_VALUES && finding->values[i].name; i++) {
        const struct finding_value *value = &finding->values[i];
        if (value->text)
            json_string(json, value->name, value->text);
        else if (text_ends_with(value->name, "_ns") || text_ends_with(value->name, "hz"))
            json_rounded(json, value->name, value->number);
        else
            json_number(json, value->name, value->number);
    }
    json_object_end(json);
}

void json_findings(struct json *json, const struct view *view)
{
    json_array(json, "findings");
    for (size_t i = 0; i < view->findings.count; i++) {
        const struct finding_view *entry = &view->findings.items[i];
        const struct finding *finding = entry->finding;
        json_object(json, NULL);
        json_string(json, "rule", finding->rule->name);
        json_string(json, "case", finding->variant);
        json_string(json, "phase", phase_name(finding->phase));
        if (entry->change) {
            json_rounded(json, "a_cost_ns", entry->change->cost_ns[SIDE_A]);
            json_rounded(json, "b_cost_ns", entry->change->cost_ns[SIDE_B]);
            json_string(json, "worse", entry->change->worse_side == SIDE_A ? "a" : "b");
        } else {
            json_rounded(json, "cost_ns", finding->cost_ns);
        }
        json_string(json, "subject", finding->subject);
        write_values(json, finding);
        json_string(json, "evidence", entry->evidence);
        json_string(json, "fix", entry->fix);
        write_places(json, &finding->places);
        json_object_end(json);
    }
    json_array_end(json);
}

void json_notes(struct json *json, const struct view *view)
{
    json_array(json, "notes");
    if (view->warning)
        json_string(json, NULL, view->warning);
    for (size_t i = 0; i < view->notes.count; i++)
        json_string(json, NULL, view->notes.items[i]);
    json_array_end(json);
}

static void write_extent(struct json *json, const char *key, const uint32_t extent[3])
{
    json_array(json, key);
    for (int axis = 0; axis < 3; axis++)
        json_integer(json, NULL, extent[axis]);
    json_array_end(json);
}

void json_shape(struct json *json, const struct launch_shape *shape)
{
    write_extent(json, "grid", shape->grid);
    write_extent(json, "block", shape->block);
    json_integer(json, "registers", shape->registers ? shape->registers : UNKNOWN);
    json_integer(json, "shared_bytes",
                 shape->registers || shape->shared_bytes ? shape->shared_bytes : UNKNOWN);
}

void json_sentences(struct json *json, const char *key, const sentences *list)
{
    json_array(json, key);
    for (size_t i = 0; i < list->count; i++)
        json_string(json, NULL, list->items[i]);
    json_array_end(json);
}

void json_fact(struct json *json, const char *key, const char *fact_key, const char *value)
{
    bool is_figure = text_ends_with(fact_key, "_hz") || text_equals(fact_key, FACT_CPUS_ONLINE);
    size_t digits = value ? strspn(value, "0123456789") : 0;
    if (is_figure && digits > 0 && value[digits] == '\0' && (value[0] != '0' || digits == 1))
        json_literal(json, key, value);
    else
        json_string(json, key, value);
}

void json_print(FILE *out, const struct view *view)
{
    struct json json = {.out = out, .indented_depth = 2};
    if (view->history)
        json_history(&json, view);
    else if (view->comparison)
        json_diff(&json, view);
    else
        json_report(&json, view);
}

static void write_breakdown_row(struct json *json, const struct view *view, size_t index)
{
    const struct breakdown_row *row = &view->breakdown.rows[index];
    const struct breakdown_view *words = &view->breakdown_rows[index];
    json_object(json, NULL);
    json_string(json, "label", words->label);
    if (view->comparison) {
        json_rounded(json, "delta_ns", row_delta_ns(row));
        json_rounded(json, "a_ns", row->ns[SIDE_A]);
        json_rounded(json, "b_ns", row->ns[SIDE_B]);
        json_bool(json, "changed", row->changed);
    } else {
        json_rounded(json, "ns", row->ns[SIDE_A]);
    }
    json_rounded(json, "error_ns", row->error_ns);
    json_string(json, "package",
                row->subject && *row->subject->package ? row->subject->package : NULL);
    json_site(json, "site", &words->place.site);
    json_site(json, "library", &words->place.library);
    json_string(json, "detail", *words->doing ? words->doing : NULL);
    json_object_end(json);
}

void json_breakdown(struct json *json, const struct view *view)
{
    if (view->breakdown.count == 0) {
        json_null(json, "breakdown");
        return;
    }
    json_object(json, "breakdown");
    json_string(json, "by", level_name(view->breakdown.level));
    json_array(json, "rows");
    for (size_t i = 0; i < view->breakdown.count; i++)
        write_breakdown_row(json, view, i);
    json_array_end(json);
    json_object_end(json);
}
