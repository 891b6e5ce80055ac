#include "parser/model/derive.h"

#include <inttypes.h>

#include "common/facts.h"
#include "common/text.h"

/* As jetson-stats lists them. A last part of 0 is left off. */
static const struct {
    const char *l4t, *jetpack;
} releases[] = {
    {"28.1", "3.1"},      {"28.2", "3.2"},     {"28.2.1", "3.2.1 or 3.3"},
    {"28.4", "3.3.3"},    {"31.0.1", "4.0"},   {"31.0.2", "4.1"},
    {"31.1", "4.1.1"},    {"32.1", "4.2"},     {"32.2", "4.2.1"},
    {"32.2.1", "4.2.2"},  {"32.2.3", "4.2.3"}, {"32.3.1", "4.3"},
    {"32.4.2", "4.4 DP"}, {"32.4.3", "4.4"},   {"32.4.4", "4.4.1"},
    {"32.5", "4.5"},      {"32.5.1", "4.5.1"}, {"32.5.2", "4.5.1"},
    {"32.6.1", "4.6"},    {"32.7.1", "4.6.1"}, {"32.7.2", "4.6.2"},
    {"32.7.3", "4.6.3"},  {"32.7.4", "4.6.4"}, {"32.7.5", "4.6.5"},
    {"32.7.6", "4.6.6"},  {"34.1", "5.0 DP"},  {"34.1.1", "5.0.1 DP"},
    {"35.1", "5.0.2"},    {"35.2.1", "5.1"},   {"35.3.1", "5.1.1"},
    {"35.4.1", "5.1.2"},  {"35.5", "5.1.3"},   {"35.6", "5.1.4"},
    {"35.6.1", "5.1.5"},  {"35.6.2", "5.1.5"}, {"35.6.3", "5.1.5"},
    {"35.6.4", "5.1.6"},  {"36.0", "6.0 EA"},  {"36.2", "6.0 DP"},
    {"36.3", "6.0"},      {"36.4", "6.1"},     {"36.4.2", "6.1"},
    {"36.4.3", "6.2"},    {"36.4.4", "6.2.1"}, {"36.4.7", "6.2.1"},
    {"36.5", "6.2.2"},    {"38.2", "7.0"},     {"38.2.1", "7.0"},
    {"38.2.2", "7.0"},    {"38.4", "7.1"},     {"39.0", "7.2 EA"},
    {"39.2", "7.2"},
};

static bool set_if_absent(struct run *run, const char *key, const char *value, struct error *err)
{
    return run_fact(run, key) || run_set_fact(run, err, key, "%s", value);
}

/* A release that is not listed still tells the major version, by its own. */
static bool derive_jetpack(struct run *run, struct error *err)
{
    const char *l4t = run_fact(run, FACT_L4T);
    if (!l4t || run_fact(run, FACT_JETPACK))
        return true;
    const char *relative = NULL;
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        const char *known = releases[i].l4t;
        if (text_starts_with(l4t, known) &&
            (!l4t[strlen(known)] || text_equals(l4t + strlen(known), ".0")))
            return run_set_fact(run, err, FACT_JETPACK, "%s", releases[i].jetpack);
        if (strncmp(l4t, known, strlen("35.")) == 0)
            relative = releases[i].jetpack;
    }
    return !relative || run_set_fact(run, err, FACT_JETPACK, "%c.x", relative[0]);
}

/* A Jetson's GPU is named after its chip. */
static bool derive_soc(struct run *run, struct error *err)
{
    static const struct {
        const char *gpu, *soc;
    } chips[] = {{"Tegra X1", "tegra210"},
                 {"Tegra X2", "tegra186"},
                 {"Xavier", "tegra194"},
                 {"Orin", "tegra234"},
                 {"Thor", "tegra264"}};
    const char *gpu = run_fact(run, FACT_GPU), *soc = run_fact(run, FACT_SOC);
    for (size_t i = 0; gpu && (!soc || text_equals(soc, "tegra")) && i < COUNT_OF(chips); i++)
        if (text_contains(gpu, chips[i].gpu))
            return run_set_fact(run, err, FACT_SOC, "%s", chips[i].soc);
    return !run_fact(run, FACT_L4T) || set_if_absent(run, FACT_SOC, "tegra", err);
}

static bool derive_gpu(struct run *run, struct error *err)
{
    size_t device = run->ops.count ? run_stream(run, run->ops.stream[0])->device : 0;
    return device >= run->devices.count || !run->devices.items[device].name ||
           set_if_absent(run, FACT_GPU, run_string(run, run->devices.items[device].name), err);
}

static int64_t peak_of(const struct run *run, enum gauge gauge)
{
    int64_t peak = UNKNOWN;
    for (size_t i = 0; i < run->samples.count; i++)
        if (run->samples.items[i].reading.values[gauge] > peak)
            peak = run->samples.items[i].reading.values[gauge];
    return peak;
}

/* Governors lower the clocks of an idle chip, so only samples under load say what a run got. */
static bool is_under_load(const struct run *run, const struct sample *sample, enum gauge load,
                          int64_t peak_load)
{
    enum { IDLE_LOAD = 100 };
    if (peak_load != UNKNOWN)
        return peak_load >= IDLE_LOAD && sample->reading.values[load] >= peak_load / 2;
    const struct gpu_ops *ops = &run->ops;
    return sample->time == UNKNOWN || (ops->count > 0 && sample->time >= ops->start[0] &&
                                       sample->time <= ops->end[ops->count - 1]);
}

static const struct clock {
    const char *fact, *max_fact;
    enum gauge rate, max_rate, load;
} clocks[] = {
    {FACT_GPU_HZ, FACT_GPU_MAX_HZ, GAUGE_GPU_HZ, GAUGE_GPU_MAX_HZ, GAUGE_GPU_LOAD},
    {FACT_EMC_HZ, FACT_EMC_MAX_HZ, GAUGE_EMC_HZ, GAUGE_EMC_MAX_HZ, GAUGE_GPU_LOAD},
    {FACT_CPU_HZ, FACT_CPU_MAX_HZ, GAUGE_CPU_HZ, GAUGE_CPU_MAX_HZ, GAUGE_CPU_PEAK_LOAD},
};

/* The rate is the median under load. The fastest rate seen is no maximum: it may be stuck. */
static bool derive_clock(struct run *run, const struct clock *clock, int64_t *rates,
                         struct error *err)
{
    int64_t peak_load = peak_of(run, clock->load);
    size_t count = 0;
    for (size_t i = 0; i < run->samples.count; i++) {
        const struct sample *sample = &run->samples.items[i];
        if (sample->reading.values[clock->rate] > 0 &&
            is_under_load(run, sample, clock->load, peak_load))
            rates[count++] = sample->reading.values[clock->rate];
    }
    array_sort(rates, count, sizeof *rates, array_compare_int64);
    int64_t max_rate = peak_of(run, clock->max_rate);
    return (count == 0 || run_fact(run, clock->fact) ||
            run_set_fact(run, err, clock->fact, "%" PRId64, rates[count / 2])) &&
           (max_rate <= 0 || run_fact(run, clock->max_fact) ||
            run_set_fact(run, err, clock->max_fact, "%" PRId64, max_rate));
}

bool derive_facts(struct run *run, struct error *err)
{
    int64_t *rates = array_new(run->samples.count, sizeof *rates, err);
    bool ok = rates && derive_jetpack(run, err) && derive_gpu(run, err) && derive_soc(run, err);
    for (size_t i = 0; ok && i < COUNT_OF(clocks); i++)
        ok = derive_clock(run, &clocks[i], rates, err);
    free(rates);
    return ok;
}
