/* A governor lowers clocks when there is little to do, so a low clock counts only under load. */
#include <ctype.h>
#include <math.h>

#include "analyzer/rules/rules.h"
#include "common/facts.h"
#include "common/text.h"

enum { HEAVY_LOAD = 800, LEAST_SAMPLES = 3 }; /* the load is in thousandths */

struct clock {
    const char *key, *max_key;
    enum gauge gauge, max_gauge, load;
    double low_share; /* of the maximum */
};

static const struct clock clocks[] = {
    {FACT_EMC_HZ, FACT_EMC_MAX_HZ, GAUGE_EMC_HZ, GAUGE_EMC_MAX_HZ, GAUGE_GPU_LOAD, 0.45},
    {FACT_GPU_HZ, FACT_GPU_MAX_HZ, GAUGE_GPU_HZ, GAUGE_GPU_MAX_HZ, GAUGE_GPU_LOAD, 0.6},
    {FACT_CPU_HZ, FACT_CPU_MAX_HZ, GAUGE_CPU_HZ, GAUGE_CPU_MAX_HZ, GAUGE_CPU_PEAK_LOAD, 0.45},
};

static void assess_clock(struct rule_context *context, const struct clock *clock)
{
    const struct run_info *info = &context->digest->info;
    struct gauge_summary loaded =
        info_gauge_under_load(info, clock->gauge, clock->load, HEAVY_LOAD);
    struct gauge_summary all = info_gauge(info, clock->gauge);
    bool is_overridden =
        clock->gauge == GAUGE_EMC_HZ && info_fact_number(info, FACT_EMC_OVERRIDE) == 1;
    double hertz = loaded.count >= LEAST_SAMPLES ? loaded.mean : NAN;
    if (is_overridden)
        hertz = all.count > 0 ? all.max : info_fact_number(info, clock->key);
    double most = fmax(fmax(info_fact_number(info, clock->max_key), all.max),
                       info_gauge(info, clock->max_gauge).max);
    if (!(hertz < clock->low_share * most))
        return;
    rule_add(context,
             (struct finding){.variant = is_overridden ? "pinned" : "under-load",
                              .fires = true,
                              .cost_ns = NAN,
                              .subject = clock->key,
                              .values = {NUMBER_VALUE("hz", hertz), NUMBER_VALUE("max_hz", most)}});
}

/*
 * 15 W or 20 W is the top mode of a Xavier NX and of the first Orin Nano. On an AGX or an Orin NX
 * it is MAXN, and only those have modes from 30 W. Thor's usual 120 W is nearly its top speed.
 */
static bool is_low_power_mode(const char *mode, const char *board)
{
    const char *digits = mode + strcspn(mode, "0123456789");
    char *unit;
    long watts = strtol(digits, &unit, 10);
    if (unit == digits || toupper((unsigned char)*unit) != 'W')
        return text_contains(mode, "MAXQ");
    bool has_maxn = board && (text_contains(board, "AGX") || text_contains(board, "Orin NX"));
    return watts <= 10 || ((has_maxn || watts >= 30) && watts < 100);
}

/* A busy GPU often rides its power limit at nearly full speed, which is no fault. */
static void assess_throttling(struct rule_context *context)
{
    const struct run_info *info = &context->digest->info;
    size_t known = 0;
    size_t throttled = 0;
    int64_t reasons = 0;
    for (size_t i = 0; i < info->samples.count; i++) {
        const int64_t *values = info->samples.items[i].reading.values;
        if (values[GAUGE_THROTTLE] == UNKNOWN)
            continue;
        known++;
        bool is_slowed = values[GAUGE_GPU_HZ] != UNKNOWN &&
                         (double)values[GAUGE_GPU_HZ] < 0.7 * (double)values[GAUGE_GPU_MAX_HZ];
        int64_t bits = values[GAUGE_THROTTLE] & (is_slowed ? ~0 : ~THROTTLE_POWER);
        throttled += bits != 0;
        reasons |= bits;
    }
    if (throttled < LEAST_SAMPLES || 10 * throttled < known)
        return;
    const char *reason = reasons & THROTTLE_THERMAL        ? "heat"
                         : reasons & THROTTLE_OVER_CURRENT ? "over-current"
                                                           : "power";
    rule_add(context, (struct finding){.variant = "throttled",
                                       .fires = true,
                                       .cost_ns = NAN,
                                       .subject = FACT_THROTTLING,
                                       .values = {TEXT_VALUE("reason", reason),
                                                  NUMBER_VALUE("throttled_samples", throttled),
                                                  NUMBER_VALUE("samples", known)}});
}

static void assess(struct rule_context *context)
{
    const struct run_info *info = &context->digest->info;
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        assess_clock(context, &clocks[i]);
    assess_throttling(context);
    const char *mode = info_fact(info, FACT_POWER_MODE);
    if (mode && is_low_power_mode(mode, info_fact(info, FACT_BOARD)))
        rule_add(context, (struct finding){.variant = "power-mode",
                                           .fires = true,
                                           .cost_ns = NAN,
                                           .subject = FACT_POWER_MODE,
                                           .values = {TEXT_VALUE("mode", mode)}});
}

const struct rule rule_clock_limit = {
    .name = "clock-limit", .cost = RECOVERABLE_NONE, .assess = assess};
