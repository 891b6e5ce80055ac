#include <math.h>

#include "cli/render/json/parts.h"

static void write_interval(struct json *json, struct interval interval)
{
    json_rounded(json, "delta_low_ns", interval.low);
    json_rounded(json, "delta_high_ns", interval.high);
}

static void write_names(struct json *json, const char *key, const struct side *side,
                        const struct pair_side *of)
{
    json_array(json, key);
    for (size_t i = 0; i < of->count; i++)
        json_string(json, NULL, side->members.items[of->members[i]].item->name);
    json_array_end(json);
}

static void write_pair_side(struct json *json, const struct comparison *comparison,
                            const struct pair *pair, int side)
{
    static const struct {
        const char *ns, *calls, *total, *shape, *site;
    } keys[] = {{"a_ns", "a_calls", "a_total_ns", "a_shape", "a_site"},
                {"b_ns", "b_calls", "b_total_ns", "b_shape", "b_site"}};
    const struct pair_side *of = &pair->of[side];
    const struct member *lead = pair_lead(comparison, pair, side);
    bool is_known = lead || pair->is_compared;
    json_rounded(json, keys[side].ns, is_known ? of->ns : NAN);
    json_number(json, keys[side].calls, is_known ? of->calls : NAN);
    json_rounded(json, keys[side].total, is_known ? of->total_ns : NAN);
    if (of->shape) {
        json_object(json, keys[side].shape);
        json_shape(json, &of->shape->shape);
        json_object_end(json);
    } else {
        json_null(json, keys[side].shape);
    }
    json_site(json, keys[side].site, lead ? &lead->item->origin.site : NULL);
}

static void write_pairs(struct json *json, const char *key, const struct view *view, bool computing)
{
    const struct comparison *comparison = view->comparison;
    json_array(json, key);
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        if (kind_computes(pair->kind) != computing)
            continue;
        json_object(json, NULL);
        json_string(json, "label", view->pairs[i].label);
        json_string(json, "kind", work_kind_name(pair->kind));
        json_string(json, "match", match_name(pair->match));
        json_bool(json, "changed", pair->changed);
        json_string(json, "reason", *view->pairs[i].reason ? view->pairs[i].reason : NULL);
        json_string(json, "detail", *view->pairs[i].detail ? view->pairs[i].detail : NULL);
        json_string(json, "shapes",
                    pair->is_one_shape      ? "one"
                    : pair->is_other_shapes ? "others"
                                            : "all");
        write_interval(json, pair->interval);
        write_pair_side(json, comparison, pair, SIDE_A);
        write_pair_side(json, comparison, pair, SIDE_B);
        if (computing)
            json_pair_evidence(json, view, pair);
        write_names(json, "a", &comparison->sides[SIDE_A], &pair->of[SIDE_A]);
        write_names(json, "b", &comparison->sides[SIDE_B], &pair->of[SIDE_B]);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_causes(struct json *json, const struct view *view)
{
    const struct comparison *comparison = view->comparison;
    json_array(json, "causes");
    for (size_t i = 0; i < comparison->causes.count; i++) {
        const struct cause *cause = &comparison->causes.items[i];
        json_object(json, NULL);
        json_string(json, "kind", cause->kind);
        json_string(json, "label", view->cause_labels[i]);
        json_integer(json, "delta_ns", cause->delta_ns);
        json_integer(json, "a_ns", cause->ns[SIDE_A]);
        json_integer(json, "b_ns", cause->ns[SIDE_B]);
        json_bool(json, "changed", cause->changed);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_differences(struct json *json, const struct diff_findings *findings)
{
    json_array(json, "environment");
    for (size_t i = 0; i < findings->differences.count; i++) {
        const struct difference *difference = &findings->differences.items[i];
        json_object(json, NULL);
        json_string(json, "key", difference->key);
        json_fact(json, "a", difference->key, difference->values[SIDE_A]);
        json_fact(json, "b", difference->key, difference->values[SIDE_B]);
        json_bool(json, "suspect", difference->suspect);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_runs(struct json *json, const char *key, const struct side *side)
{
    json_array(json, key);
    for (size_t i = 0; i < side->repeat_count; i++) {
        const struct digest *digest = side->repeats[i].digest;
        json_object(json, NULL);
        json_string(json, "name", digest->info.name);
        json_string(json, "format", digest->info.format);
        json_bool(json, "complete", info_is_complete(&digest->info));
        json_steps(json, "steps", digest);
        json_rounded(json, "startup_ns", digest->startup.ns);
        json_rounded(json, "before_cuda_ns", digest->startup.before_cuda_ns);
        json_object_end(json);
    }
    json_array_end(json);
}

static void write_rounds(struct json *json, const struct rounds_summary *rounds)
{
    static const char *const stops[] = {"settled", "max-runs", "max-time", "interrupted"};
    json_integer(json, "rounds", rounds->count);
    json_string(json, "stopped", rounds->count > 0 ? stops[rounds->stop] : NULL);
    json_bool(json, "deep_round", rounds->went_deep);
}

void json_diff(struct json *json, const struct view *view)
{
    const struct comparison *comparison = view->comparison;
    json_object(json, NULL);
    json_integer(json, "schema", JSON_SCHEMA);
    json_string(json, "verdict", verdict_name(comparison->verdict));
    json_string(json, "doubt", doubt_name(comparison->doubt));
    json_string(json, "basis", comparison->by_step ? "step" : "run");
    json_string(json, "metric", metric_name(comparison->metric));
    json_integer(json, "a_ns", comparison->ns[SIDE_A]);
    json_integer(json, "b_ns", comparison->ns[SIDE_B]);
    json_object(json, "terms");
    for (enum term term = 0; term < TERM_COUNT; term++)
        json_integer(json, term_name(term), comparison->terms[term]);
    json_object_end(json);
    write_interval(json, comparison->interval);
    json_number(json, "confidence",
                isnan(comparison->interval.low) ? NAN : comparison_confidence(comparison));
    if (view->options.rounds)
        write_rounds(json, view->options.rounds);
    json_bool(json, "paced", comparison->is_paced);
    json_bool(json, "programs_differ", comparison->programs_differ);
    json_bool(json, "work_vanished", comparison->work_vanished);
    write_runs(json, "a_runs", &comparison->sides[SIDE_A]);
    write_runs(json, "b_runs", &comparison->sides[SIDE_B]);
    write_causes(json, view);
    json_breakdown(json, view);
    json_findings(json, view);
    write_differences(json, view->diff_findings);
    json_notes(json, view);
    json_sentences(json, "next", &view->advice);
    json_string(json, "next_command", view->command);
    write_pairs(json, "kernels", view, true);
    write_pairs(json, "transfers", view, false);
    json_object_end(json);
}

void json_explanation(struct json *json, const struct view *view)
{
    json_string(json, "verdict", verdict_name(view->comparison->verdict));
    json_string(json, "doubt", doubt_name(view->comparison->doubt));
    write_interval(json, view->comparison->interval);
    write_causes(json, view);
    json_breakdown(json, view);
    json_findings(json, view);
    write_differences(json, view->diff_findings);
    json_notes(json, view);
}
