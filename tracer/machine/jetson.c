#include "tracer/machine/jetson.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "common/text.h"

#define DEBUG "/sys/kernel/debug"
#define BPMP_EMC DEBUG "/bpmp/debug/clk/emc"
#define THOR_EMC "/sys/class/devfreq/bwmgr"

struct path jetson_find_gpu(const char *root)
{
    return PATH_FIND(root, "/sys/class/devfreq/*.gpu", "/sys/class/devfreq/*.g[apv]1[01]b",
                     "/sys/class/devfreq/gpu-gpc-0");
}

static int64_t clock_in(struct path path)
{
    int64_t hz = file_number(path);
    return hz > 0 ? hz : UNKNOWN;
}

void jetson_probe_gpu(struct jetson *jetson, const char *root, struct fact_book *book)
{
    struct path folder = jetson_find_gpu(root);
    if (folder.text[0])
        jetson->gpu_load = PATH_FIND(folder.text, "/device/load");
    if (!jetson->gpu_load.text[0])
        jetson->gpu_load =
            PATH_FIND(root, "/sys/devices/gpu.0/load", "/sys/devices/17000000.g*/load",
                      "/sys/devices/platform/bus@0/17000000.gpu/load");
    if (!folder.text[0] || jetson->gpu_clock.text[0])
        return;
    jetson->gpu_clock = PATH_FIND(folder.text, "/cur_freq");
    jetson->gpu_max = PATH_FIND(folder.text, "/max_freq");
    fact_book_add_number(book, FACT_GPU_MIN_HZ, clock_in(path_join(folder.text, "/min_freq")));
    fact_book_add_number(book, FACT_GPU_MAX_HZ, clock_in(jetson->gpu_max));
}

/* As jetson_clocks shows it: the chip's maximum, or the power mode's cap where that is lower. */
static int64_t emc_limit(const struct jetson *jetson)
{
    int64_t most = clock_in(jetson->emc_max);
    int64_t cap = clock_in(jetson->emc_cap);
    return cap != UNKNOWN && cap < most ? cap : most;
}

/* On Thor the clock can also be pinned by raising its lower limit to its upper one. */
static int64_t emc_override(const char *root)
{
    int64_t least = clock_in(path_join(root, THOR_EMC "/min_freq"));
    if (least != UNKNOWN && least == clock_in(path_join(root, THOR_EMC "/max_freq")))
        return 1;
    return file_number(
        PATH_FIND(root, BPMP_EMC "/mrq_rate_locked", DEBUG "/clk/override.emc/clk_state"));
}

static void probe_emc(struct jetson *jetson, const char *root, struct fact_book *book)
{
    jetson->emc_clock =
        PATH_FIND(root, BPMP_EMC "/rate", DEBUG "/clk/emc/clk_rate", THOR_EMC "/cur_freq");
    jetson->emc_max = PATH_FIND(root, THOR_EMC "/max_freq", BPMP_EMC "/max_rate",
                                DEBUG "/tegra_bwmgr/emc_max_rate");
    jetson->emc_cap = PATH_FIND(root, "/sys/kernel/nvpmodel_emc_cap/emc_iso_cap",
                                "/sys/kernel/nvpmodel_clk_cap/emc");
    jetson->emc_activity =
        PATH_FIND(root, "/sys/kernel/actmon_avg_activity/mc_all", DEBUG "/cactmon/mc_all",
                  DEBUG "/bpmp/debug/actmon/mc_all_avg_activity");
    fact_book_add_number(book, FACT_EMC_OVERRIDE, emc_override(root));
    fact_book_add_number(book, FACT_EMC_MAX_HZ, emc_limit(jetson));
    if (clock_in(jetson->emc_clock) != UNKNOWN)
        return;
    bool is_denied = euidaccess(path_join(root, DEBUG).text, X_OK) != 0 && errno == EACCES;
    fact_book_excuse(book, FACT_EMC_HZ,
                     is_denied ? "needs root" : "needs root, and " DEBUG " mounted");
}

/* Adds the file `leaf` of each match; with `type`, only of those whose type file matches that. */
static void gather(struct path_set *set, const char *root, const char *pattern, const char *type,
                   const char *leaf)
{
    glob_t matches = path_list(root, pattern);
    for (size_t i = 0; i < matches.gl_pathc && set->count < COUNT_OF(set->items); i++) {
        const char *match = matches.gl_pathv[i];
        if (!type || fnmatch(type, file_line(path_join(match, "/type")).text, FNM_CASEFOLD) == 0)
            set->items[set->count++] = path_join(match, leaf);
    }
    globfree(&matches);
}

void jetson_probe(struct jetson *jetson, const char *root, struct fact_book *book)
{
    /* Fans and voltage tables are cooling devices too, but only these take speed away. */
    static const char *const throttles[] = {"*-balanced", "*devfreq-*", "*cpufreq-*"};
    jetson_probe_gpu(jetson, root, book);
    probe_emc(jetson, root, book);
    struct path_set zones = {0};
    gather(&zones, root, "/sys/class/thermal/thermal_zone*", "gpu-therm*", "/temp");
    jetson->temperature = zones.items[0];
    for (size_t i = 0; i < COUNT_OF(throttles); i++)
        gather(&jetson->cooling_states, root, "/sys/class/thermal/cooling_device*", throttles[i],
               "/cur_state");
    gather(&jetson->dla_states, root, "/sys/bus/platform/devices/*.nvdla[0-9]", NULL,
           "/power/runtime_status");
    gather(&jetson->over_current_counts, root, "/sys/class/hwmon/hwmon*/oc[0-9]_event_cnt", NULL,
           "");
    jetson->over_current_events = UNKNOWN;
}

static int64_t sum_of(const struct path_set *set)
{
    int64_t sum = UNKNOWN;
    for (size_t i = 0; i < set->count; i++) {
        int64_t value = file_number(set->items[i]);
        if (value >= 0 && value <= UINT32_MAX)
            sum = sum == UNKNOWN ? value : sum + value;
    }
    return sum;
}

static int64_t read_throttle(struct jetson *jetson)
{
    int64_t cooling = sum_of(&jetson->cooling_states);
    int64_t events = sum_of(&jetson->over_current_counts);
    int64_t events_before = jetson->over_current_events;
    jetson->over_current_events = events;
    if (cooling == UNKNOWN && events == UNKNOWN)
        return UNKNOWN;
    return (cooling > 0 ? THROTTLE_THERMAL : 0) |
           (events_before != UNKNOWN && events > events_before ? THROTTLE_OVER_CURRENT : 0);
}

static int64_t count_active(const struct path_set *states)
{
    int64_t count = 0;
    for (size_t i = 0; i < states->count; i++)
        count += text_equals(file_line(states->items[i]).text, "active");
    return states->count > 0 ? count : UNKNOWN;
}

static int64_t within(int64_t value, int64_t low, int64_t high)
{
    return value >= low && value <= high ? value : UNKNOWN;
}

/*
 * The activity is the busy part of the clock, in kHz. It is an average, so it can pass a clock that
 * has just fallen. Far above the highest clock, as on L4T 39, it is a raw count of no known scale.
 */
static int64_t read_emc_load(struct jetson *jetson, int64_t hz)
{
    int64_t active_khz = within(file_number(jetson->emc_activity), 0, INT32_MAX);
    if (active_khz == UNKNOWN || hz == UNKNOWN)
        return UNKNOWN;
    int64_t most = clock_in(jetson->emc_max);
    jetson->has_raw_activity |= active_khz * 1000 / 2 > (most > hz ? most : hz);
    int64_t load = active_khz * 1000 * 1000 / hz;
    return jetson->has_raw_activity || load > 1100 ? UNKNOWN : load < 1000 ? load : 1000;
}

void jetson_read(struct jetson *jetson, struct reading *reading)
{
    /* A sensor that is powered down reads -256 degrees. */
    enum { COLDEST = -100000, HOTTEST = 200000 };
    int64_t *values = reading->values;
    values[GAUGE_GPU_LOAD] = within(file_number(jetson->gpu_load), 0, 1000);
    values[GAUGE_GPU_HZ] = clock_in(jetson->gpu_clock);
    values[GAUGE_GPU_MAX_HZ] = clock_in(jetson->gpu_max);
    values[GAUGE_EMC_HZ] = clock_in(jetson->emc_clock);
    values[GAUGE_EMC_MAX_HZ] = emc_limit(jetson);
    values[GAUGE_EMC_LOAD] = read_emc_load(jetson, values[GAUGE_EMC_HZ]);
    values[GAUGE_TEMPERATURE] = within(file_number(jetson->temperature), COLDEST, HOTTEST);
    values[GAUGE_DLA_ACTIVE] = count_active(&jetson->dla_states);
    values[GAUGE_THROTTLE] = read_throttle(jetson);
}
