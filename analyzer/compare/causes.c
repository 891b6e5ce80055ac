#include "analyzer/compare/causes.h"

#include "analyzer/compare/measuring/measuring.h"
#include "analyzer/unknown.h"

static bool add(struct comparison *comparison, struct cause cause, double a, double b,
                struct error *err)
{
    /* Also false for NAN. */
    if (!(fabs(a) + fabs(b) < (double)TIME_SPAN_LIMIT) || (a == 0 && b == 0))
        return true;
    cause.ns[SIDE_A] = llround(a);
    cause.ns[SIDE_B] = llround(b);
    cause.delta_ns = cause.ns[SIDE_B] - cause.ns[SIDE_A];
    return ARRAY_PUSH(&comparison->causes, err, cause);
}

static bool is_sizeable(const struct comparison *comparison, double a, double b)
{
    return fabs(b - a) >= fmax(LEAST_OWN_SHARE * fmin(fabs(a), fabs(b)),
                               LEAST_STEP_SHARE * comparison_base_ns(comparison));
}

static const char *kind_of(const struct comparison *comparison, const struct pair *pair)
{
    const struct item *lead = pair_latest_lead(comparison, pair)->item;
    if (pair->kind == WORK_KERNEL || pair->kind == WORK_GRAPH)
        return lead->identity.role == ROLE_COLLECTIVE ? "collective" : "kernel";
    return pair->kind == WORK_LAYER ? "layer" : pair->kind == WORK_MEMSET ? "memset" : "copy";
}

static bool add_measure(struct comparison *comparison, struct cause cause, size_t measure,
                        struct error *err)
{
    double a = comparison->sides[SIDE_A].profile.means[measure];
    double b = comparison->sides[SIDE_B].profile.means[measure];
    cause.changed =
        is_sizeable(comparison, a, b) && measure_changed(comparison, measure, OWNER_COUNT);
    return add(comparison, cause, a, b, err);
}

static bool add_idle_time(struct comparison *comparison, struct error *err)
{
    /* Where one side cannot tell why it idles, the rest of the time is all one row. */
    if (!(comparison->sides[SIDE_A].holds & comparison->sides[SIDE_B].holds & HOLDS_CALLS))
        return true;
    for (int owner = 0; owner < OWNER_COUNT; owner++)
        if (!add_measure(
                comparison,
                (struct cause){.subject = CAUSE_IDLE, .kind = owner_name(owner), .owner = owner},
                MEASURE_IDLE + owner, err))
            return false;
    return true;
}

static double mean_phase_ns(const struct side *side, enum query_phase phase)
{
    double sum = 0;
    for (size_t i = 0; i < side->repeat_count; i++)
        sum += known_or_nan(side->repeats[i].digest->info.benchmark.phases[phase].mean);
    return sum / (double)side->repeat_count;
}

static bool add_phase(struct comparison *comparison, enum query_phase phase, struct error *err)
{
    double a = mean_phase_ns(&comparison->sides[SIDE_A], phase);
    double b = mean_phase_ns(&comparison->sides[SIDE_B], phase);
    return add(comparison,
               (struct cause){.subject = phase == QUERY_H2D ? CAUSE_UPLOADS : CAUSE_DOWNLOADS,
                              .kind = "copy",
                              .changed = is_sizeable(comparison, a, b)},
               a, b, err);
}

/* The other causes are those of a common mix of steps. */
static bool add_mix(struct comparison *comparison, struct error *err)
{
    double a = (double)comparison->mix_ns[SIDE_A], b = (double)comparison->mix_ns[SIDE_B];
    return add(comparison,
               (struct cause){.subject = CAUSE_MIX,
                              .kind = term_name(TERM_MIX),
                              .changed = is_sizeable(comparison, a, b)},
               a, b, err);
}

/* What rounding leaves over goes to each side's largest cause; anything more gets a row of its own.
 */
static bool add_rest(struct comparison *comparison, struct error *err)
{
    double rest[SIDE_COUNT];
    struct cause *causes = comparison->causes.items;
    size_t count = comparison->causes.count, largest[SIDE_COUNT] = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        rest[side] = (double)comparison->ns[side];
        for (size_t i = 0; i < count; i++) {
            rest[side] -= (double)causes[i].ns[side];
            largest[side] = causes[i].ns[side] > causes[largest[side]].ns[side] ? i : largest[side];
        }
    }
    if (count > 0 && fmax(fabs(rest[SIDE_A]), fabs(rest[SIDE_B])) <= (double)count) {
        for (int side = 0; side < SIDE_COUNT; side++) {
            struct cause *cause = &causes[largest[side]];
            cause->ns[side] += llround(rest[side]);
            cause->delta_ns = cause->ns[SIDE_B] - cause->ns[SIDE_A];
        }
        return true;
    }
    struct cause cause = {.kind = owner_name(OWNER_UNKNOWN),
                          .subject = compares_idle_time(comparison) ? CAUSE_IDLE : CAUSE_REST,
                          .owner = OWNER_UNKNOWN,
                          .changed = is_sizeable(comparison, rest[SIDE_A], rest[SIDE_B])};
    if (comparison->metric == METRIC_ACTIVE) {
        cause.subject = CAUSE_SHORT_GAPS;
        bool is_in_pauses =
            2 * fabs(delta_in(comparison, MEASURE_PAUSES)) > fabs(rest[SIDE_B] - rest[SIDE_A]);
        cause.kind = owner_name(is_in_pauses ? OWNER_HOST : OWNER_LAUNCH);
    }
    return add(comparison, cause, rest[SIDE_A], rest[SIDE_B], err);
}

static int compare_rising(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    if (a->delta_ns != b->delta_ns)
        return COMPARE(b->delta_ns, a->delta_ns);
    if (a->ns[SIDE_A] != b->ns[SIDE_A])
        return COMPARE(b->ns[SIDE_A], a->ns[SIDE_A]);
    if (a->subject != b->subject)
        return COMPARE(a->subject, b->subject);
    return a->subject == CAUSE_PAIR ? COMPARE(a->pair, b->pair) : COMPARE(a->owner, b->owner);
}

static int compare_falling(const void *left, const void *right)
{
    return compare_rising(right, left);
}

bool list_causes(struct comparison *comparison, struct error *err)
{
    double delta = comparison_delta_ns(comparison);
    if (isnan(delta))
        return true;
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        struct cause cause = {.kind = kind_of(comparison, pair),
                              .subject = CAUSE_PAIR,
                              .changed = pair->changed,
                              .pair = pair};
        ok = !pair->is_compared ||
             add(comparison, cause, pair->of[SIDE_A].ns, pair->of[SIDE_B].ns, err);
    }
    if (ok && both_are(comparison, SOURCE_TIMELINE))
        ok = add_measure(comparison, (struct cause){.subject = CAUSE_OVERLAP, .kind = "overlap"},
                         MEASURE_OVERLAP, err);
    if (ok && compares_idle_time(comparison) && comparison->metric != METRIC_ACTIVE)
        ok = add_idle_time(comparison, err);
    if (ok && both_are(comparison, SOURCE_BENCHMARK) && comparison->metric == METRIC_WALL)
        ok = add_phase(comparison, QUERY_H2D, err) && add_phase(comparison, QUERY_D2H, err);
    struct cause unlisted = {.subject = CAUSE_UNLISTED, .kind = owner_name(OWNER_UNKNOWN)};
    ok = ok && add_measure(comparison, unlisted, MEASURE_UNLISTED, err) &&
         add_mix(comparison, err) && add_rest(comparison, err);
    array_sort(comparison->causes.items, comparison->causes.count, sizeof *comparison->causes.items,
               delta >= 0 ? compare_rising : compare_falling);
    return ok;
}
