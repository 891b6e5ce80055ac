/* A governor lowers clocks when there is little to do, so a low clock counts only under load. */
#include <ctype.h>
#include <math.h>

#include "analyzer/rules/rules.h"
#include "common/facts.h"
#include "common/text.h"

enum { HEAVY_LOAD = 800, LEAST_SAMPLES = 3 }; /* the load is in thousandths */

struct clock {
    const char *name;
    const char *key, *max_key;
    enum gauge gauge, max_gauge, load;
    double low_share; /* of the maximum */
};

static const struct clock clocks[] = {
    {"memory clock (EMC)", FACT_EMC_HZ, FACT_EMC_MAX_HZ, GAUGE_EMC_HZ, GAUGE_EMC_MAX_HZ,
     GAUGE_GPU_LOAD, 0.45},
    {"GPU clock", FACT_GPU_HZ, FACT_GPU_MAX_HZ, GAUGE_GPU_HZ, GAUGE_GPU_MAX_HZ, GAUGE_GPU_LOAD,
     0.6},
    {"CPU clock", FACT_CPU_HZ, FACT_CPU_MAX_HZ, GAUGE_CPU_HZ, GAUGE_CPU_MAX_HZ, GAUGE_CPU_PEAK_LOAD,
     0.45},
};

static void add(const struct rule_context *rule_context, const char *key, const char *evidence,
                const char *fix)
{
    inquiry_add(
        rule_context,
        (struct finding){
            .fires = true, .cost_ns = NAN, .subject = key, .evidence = evidence, .fix = fix});
}

static void assess_clock(const struct rule_context *rule_context, const struct clock *clock)
{
    const struct run_info *info = &rule_context->digest->info;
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
    bool is_jetson = info_is_jetson(info);
    const char *name = clock->gauge == GAUGE_EMC_HZ && !is_jetson ? "memory clock" : clock->name;
    const char *evidence = say(rule_context->prose, "The %s is at %s of a possible %s, %s.", name,
                               figure_hertz(hertz).text, figure_hertz(most).text,
                               is_overridden ? "though jetson_clocks has pinned it" : "under load");
    const char *fix = is_jetson
                          ? "Run 'sudo jetson_clocks', and check the power supply and cooling."
                      : clock->gauge == GAUGE_CPU_HZ
                          ? "Set the CPU governor to 'performance'."
                          : "See 'nvidia-smi -q -d PERFORMANCE,CLOCK' for what holds it down.";
    if (is_overridden)
        fix = "jetson_clocks cannot raise it, which points at the device tree: check that it is "
              "the one for this module and this L4T release, or reflash with the stock one.";
    add(rule_context, clock->key, evidence, fix);
}

/* 15 W is a Xavier NX's top mode, but a low one on an AGX. */
static bool is_low_power_mode(const char *mode, const char *board)
{
    const char *digits = mode + strcspn(mode, "0123456789");
    char *unit;
    long watts = strtol(digits, &unit, 10);
    if (unit == digits || toupper((unsigned char)*unit) != 'W')
        return text_contains(mode, "MAXQ");
    return watts <= (board && text_contains(board, "AGX") ? 15 : 10);
}

/* A busy GPU often rides its power limit at nearly full speed, which is no fault. */
static void assess_throttling(const struct rule_context *rule_context)
{
    const struct run_info *info = &rule_context->digest->info;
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
    bool is_hot = reasons & THROTTLE_THERMAL;
    add(rule_context, FACT_THROTTLING,
        say(rule_context->prose, "Clocks were throttled for %s in %s of the samples.",
            is_hot                            ? "heat"
            : reasons & THROTTLE_OVER_CURRENT ? "over-current"
                                              : "power",
            figure_share((double)throttled / (double)known).text),
        is_hot ? "Check the fan and the heat sink."
               : "Check the power supply and the power limit.");
}

static void assess(const struct rule_context *rule_context)
{
    const struct run_info *info = &rule_context->digest->info;
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        assess_clock(rule_context, &clocks[i]);
    assess_throttling(rule_context);
    const char *mode = info_fact(info, FACT_POWER_MODE);
    if (mode && is_low_power_mode(mode, info_fact(info, FACT_BOARD)))
        add(rule_context, FACT_POWER_MODE,
            say(rule_context->prose, "The power mode is %s, which caps clocks and cores.", mode),
            "If the supply allows, choose a higher mode with 'sudo nvpmodel -m' "
            "(/etc/nvpmodel.conf lists them).");
}

const struct rule rule_clock_limit = {"clock-limit", RECOVERABLE_NONE, assess};
