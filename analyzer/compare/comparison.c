/* The stages of a comparison, in order. Each has its folder. */
#include <math.h>

#include "analyzer/compare/causes.h"
#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/compare/pairs/pairs.h"
#include "analyzer/compare/verdict/verdict.h"
#include "analyzer/unknown.h"
#include "common/text.h"

static bool take_sides(struct comparison *comparison, const struct digest_set *digests,
                       bool ran_in_turns, struct error *err)
{
    struct side *sides = comparison->sides;
    struct arena *arena = &comparison->arena;
    comparison->by_step = true;
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < digests[side].count; i++) {
            const struct digest *digest = digests[side].items[i];
            comparison->by_step &= digest->has_steps || digest->source == SOURCE_NONE;
            comparison->basis =
                digest->basis > comparison->basis ? digest->basis : comparison->basis;
        }
        if (!side_init(&sides[side], &digests[side], arena, err))
            return false;
        sides[side].ran_in_turns = ran_in_turns;
        if (sides[side].source == SOURCE_TIMELINE &&
            !side_profile(&sides[side], PART_STARTUP, &sides[side].startup, arena, err))
            return false;
    }
    return balance_mix(comparison, err) &&
           side_profile(&sides[SIDE_A], PART_STEADY, &sides[SIDE_A].steady, arena, err) &&
           side_profile(&sides[SIDE_B], PART_STEADY, &sides[SIDE_B].steady, arena, err);
}

static bool pair_up(struct comparison *comparison, enum metric metric, struct error *err)
{
    struct groups groups = {0};
    bool ok = groups_match(&groups, comparison->sides, err) &&
              choose_metric(comparison, metric, err) && list_pairs(comparison, &groups, err);
    groups_free(&groups);
    return ok;
}

static bool explain(struct comparison *comparison, struct error *err)
{
    if (!measure_headline(comparison, err) || !test_pairs(comparison, err))
        return false;
    split_change(comparison);
    judge(comparison);
    return list_causes(comparison, err);
}

struct comparison *comparison_new(const struct digest_set digests[SIDE_COUNT],
                                  const struct comparison_options *options, struct error *err)
{
    struct comparison *comparison = array_new(1, sizeof *comparison, err);
    if (!comparison)
        return NULL;
    comparison->parameters = options->parameters;
    comparison->ignores_mix = options->ignores_mix;
    comparison->alpha = options->alpha;
    if (take_sides(comparison, digests, options->ran_in_turns, err) &&
        pair_up(comparison, options->metric, err) && explain(comparison, err))
        return comparison;
    comparison_free(comparison);
    return NULL;
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    side_free(&comparison->sides[SIDE_A]);
    side_free(&comparison->sides[SIDE_B]);
    ARRAY_FREE(&comparison->pairs);
    ARRAY_FREE(&comparison->causes);
    arena_free(&comparison->arena);
    free(comparison);
}

double comparison_delta_ns(const struct comparison *comparison)
{
    return known_or_nan(comparison->ns[SIDE_B]) - known_or_nan(comparison->ns[SIDE_A]);
}

double comparison_judged_ns(const struct comparison *comparison)
{
    return comparison_delta_ns(comparison) - (double)comparison->terms[TERM_MIX] -
           (double)comparison->terms[TERM_WAITING];
}

double comparison_base_ns(const struct comparison *comparison)
{
    const int64_t *ns = comparison->ns;
    return known_or_nan(ns[SIDE_A] < ns[SIDE_B] ? ns[SIDE_A] : ns[SIDE_B]);
}

bool comparison_has_repeats(const struct comparison *comparison)
{
    return comparison->sides[SIDE_A].repeat_count > 1 || comparison->sides[SIDE_B].repeat_count > 1;
}

/* Steps understate the noise between processes, so they are held to a stricter level. */
double comparison_confidence(const struct comparison *comparison)
{
    if (!comparison_has_repeats(comparison))
        return 0.99;
    return comparison->alpha > 0 ? 1 - comparison->alpha : 0.95;
}

const struct member *pair_lead(const struct comparison *comparison, const struct pair *pair,
                               int side)
{
    const struct pair_side *of = &pair->of[side];
    return of->count ? &comparison->sides[side].members.items[of->members[0]] : NULL;
}

const struct member *pair_latest_lead(const struct comparison *comparison, const struct pair *pair)
{
    return pair_lead(comparison, pair, pair->of[SIDE_B].count ? SIDE_B : SIDE_A);
}

const char *comparison_fact(const struct comparison *comparison, int side, const char *key)
{
    return info_fact(&comparison->sides[side].typical->info, key);
}

bool fact_differs(const struct comparison *comparison, const char *key)
{
    const char *a = comparison_fact(comparison, SIDE_A, key);
    const char *b = comparison_fact(comparison, SIDE_B, key);
    return a && b && !text_equals(a, b);
}

bool both_are(const struct comparison *comparison, enum source source)
{
    return comparison->sides[SIDE_A].source == source && comparison->sides[SIDE_B].source == source;
}

const char *metric_name(enum metric metric)
{
    static const char *const names[] = {"auto", "wall", "gpu", "p99", "startup", "active"};
    return names[metric];
}

const char *term_name(enum term term)
{
    static const char *const names[] = {"price", "amount", "mix", "waiting"};
    return names[term];
}

const char *match_name(enum match match)
{
    static const char *const names[] = {"exact",     "renamed", "family",
                                        "regrouped", "added",   "removed"};
    return names[match];
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"slower", "faster", "same", "inconclusive"};
    return names[verdict];
}

const char *doubt_name(enum doubt doubt)
{
    static const char *const names[] = {NULL,      "no-timings", "no-gpu-work", "unlike-steps",
                                        "noise",   "one-run",    "tracing",     "input",
                                        "partial", "aside",      "mix",         "waiting"};
    return names[doubt];
}
