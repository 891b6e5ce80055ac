/* The findings of `report`, where they differ between the sides. */
#include <math.h>

#include "analyzer/rules/changes/changes.h"
#include "analyzer/rules/rules.h"
#include "common/text.h"

static const double LEAST_STARTUP_NS = 5e8;
static const double LEAST_STARTUP_SHARE = 0.25;

static const struct finding *counterpart_of(const struct finding *finding,
                                            const struct digest *other)
{
    for (size_t i = 0; i < other->findings.count; i++) {
        const struct finding *candidate = &other->findings.items[i];
        if (candidate->rule == finding->rule &&
            (!finding->subject || text_equals(candidate->subject, finding->subject)))
            return candidate;
    }
    return NULL;
}

static struct change change_from(const struct finding *finding, int side)
{
    return (struct change){
        finding->rule->name, finding->phase, {NAN, NAN},      side, finding->subject,
        finding->evidence,   finding->fix,   finding->places, true};
}

/* Idle time is no part of a comparison of GPU time, and noise on the host is no finding. */
static bool can_count(const struct comparison *comparison, enum recoverable charge)
{
    if (comparison->doubt == DOUBT_ONE_RUN || comparison->doubt == DOUBT_TRACING ||
        comparison->doubt == DOUBT_INPUT)
        return false;
    if (charge == RECOVERABLE_PAGEABLE || charge == RECOVERABLE_SMALL_COPIES)
        return both_are(comparison, SOURCE_TIMELINE);
    bool is_excused = comparison->allowance_ns >= fabs(idle_delta_ns(comparison));
    return compares_idle_time(comparison) && comparison->metric != METRIC_STARTUP &&
           !(is_excused && tracing_differs(comparison));
}

static void compare_charges(const struct change_context *change_context,
                            const struct finding *finding, int side)
{
    const struct comparison *comparison = change_context->comparison;
    size_t measure = MEASURE_RECOVERABLE + finding->rule->charge;
    double growth = delta_in(comparison, measure) * (side == SIDE_B ? 1 : -1);
    /* A cost that is too small for a report can still be most of a small difference. */
    bool stands_out = finding->fires || growth >= fabs(comparison_delta_ns(comparison)) / 2;
    if (!can_count(comparison, finding->rule->charge) || !(growth > 0) || !stands_out ||
        !is_material(comparison, growth) || !measure_changed(comparison, measure, 1))
        return;
    struct change change = change_from(finding, side);
    change.cost_ns[SIDE_A] = comparison->sides[SIDE_A].profile.means[measure];
    change.cost_ns[SIDE_B] = comparison->sides[SIDE_B].profile.means[measure];
    hearing_add(change_context, change);
}

static void compare_startups(const struct change_context *change_context,
                             const struct finding *finding, const struct finding *other, int side)
{
    double growth = finding->cost_ns - other->cost_ns;
    struct change change = change_from(finding, side);
    change.cost_ns[side] = finding->cost_ns;
    change.cost_ns[!side] = other->cost_ns;
    if (growth >= LEAST_STARTUP_NS && growth >= LEAST_STARTUP_SHARE * other->cost_ns)
        hearing_add(change_context, change);
}

void find_changed_findings(const struct change_context *change_context)
{
    const struct side *sides = change_context->comparison->sides;
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides[side].first->findings.count; i++) {
            const struct finding *finding = &sides[side].first->findings.items[i];
            if (finding->rule == &rule_dominant_kernel)
                continue;
            const struct finding *other = counterpart_of(finding, sides[!side].first);
            if (isnan(finding->cost_ns)) {
                if (finding->fires && !(other && other->fires))
                    hearing_add(change_context, change_from(finding, side));
            } else if (other && finding->phase == PHASE_STARTUP) {
                compare_startups(change_context, finding, other, side);
            } else if (other) {
                compare_charges(change_context, finding, side);
            }
        }
    }
}

void find_changed_dominant_kernels(const struct change_context *change_context)
{
    const struct comparison *comparison = change_context->comparison;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        int side = pair_delta_ns(pair) > 0 ? SIDE_B : SIDE_A;
        if (change_context->is_claimed[i] || !pair->changed || !kind_computes(pair->kind) ||
            !is_material(comparison, pair_delta_ns(pair)))
            continue;
        const struct member *lead = pair_lead(comparison, pair, side);
        const struct finding wanted = {.rule = &rule_dominant_kernel, .subject = lead->item->label};
        const struct finding *finding = counterpart_of(&wanted, comparison->sides[side].first);
        if (!finding || lead->item->step_ns < finding->cost_ns * 0.99)
            continue;
        struct change change = change_from(finding, side);
        change.cost_ns[SIDE_A] = pair->of[SIDE_A].ns;
        change.cost_ns[SIDE_B] = pair->of[SIDE_B].ns;
        hearing_add(change_context, change);
    }
}
