/* tegrastats: one sample of a Jetson's loads, clocks and temperatures a line. */
#include <math.h>

#include "common/facts.h"
#include "parser/formats/text/reader.h"
#include "parser/formats/text/scan.h"

enum { MEGAHERTZ = 1000 * 1000, MEGAHERTZ_LIMIT = 100 * 1000 };

struct unit_state {
    int64_t load, hz; /* UNKNOWN where not printed */
};

/* "@1300" or "@[305,0]": the fastest counts. 0 means powered down, which is no clock to judge by.
 */
static int64_t scan_clock(const char **cursor)
{
    int64_t fastest = 0, megahertz;
    if (!scan_text(cursor, "@"))
        return UNKNOWN;
    bool is_list = scan_text(cursor, "[");
    do {
        if (scan_whole(cursor, &megahertz) && megahertz > fastest && megahertz < MEGAHERTZ_LIMIT)
            fastest = megahertz;
    } while (is_list && scan_text(cursor, ","));
    return fastest ? fastest * MEGAHERTZ : UNKNOWN;
}

/* "43%@1300", "43%", "@1300" or "off". */
static struct unit_state scan_unit_state(const char **cursor)
{
    struct unit_state state = {UNKNOWN, UNKNOWN};
    int64_t percent;
    if (scan_whole(cursor, &percent) && scan_text(cursor, "%"))
        state.load = (percent < 100 ? percent : 100) * 10;
    state.hz = scan_clock(cursor);
    return state;
}

static void raise_to(int64_t *value, int64_t other)
{
    *value = other > *value ? other : *value;
}

/* "3%@102,off]", with old releases' one clock after the bracket. Returns the cores online. */
static int64_t read_cpus(const char *at, int64_t *values)
{
    int64_t online = 0, sum = 0;
    do {
        at = skip_blanks(at);
        struct unit_state core = scan_unit_state(&at);
        online += core.load != UNKNOWN;
        sum += core.load != UNKNOWN ? core.load : 0;
        raise_to(&values[GAUGE_CPU_PEAK_LOAD], core.load);
        raise_to(&values[GAUGE_CPU_HZ], core.hz);
        at += strcspn(at, ",]");
    } while (scan_text(&at, ","));
    if (scan_text(&at, "]"))
        raise_to(&values[GAUGE_CPU_HZ], scan_clock(&at));
    if (online > 0)
        values[GAUGE_CPU_LOAD] = (sum + online / 2) / online;
    return online;
}

/* "NVDLA0 off", "NVDLA0 1369" (a clock), "NVDLA0 37%@700" or "NVDLA0_LOAD 0%". */
static void read_dla(const char *at, int64_t *active)
{
    int64_t first;
    scan_text(&at, "@");
    raise_to(active, 0);
    *active += scan_whole(&at, &first) && first > 0;
}

static void read_field(const char *word, const char *value, int64_t *values)
{
    long double degrees;
    const struct unit *unit;
    if (text_starts_with(word, "GR3D_FREQ ") || text_starts_with(word, "GR3D ")) {
        struct unit_state gpu = scan_unit_state(&value);
        values[GAUGE_GPU_LOAD] = gpu.load;
        values[GAUGE_GPU_HZ] = gpu.hz;
    } else if (text_starts_with(word, "EMC_FREQ ") || text_starts_with(word, "EMC ")) {
        struct unit_state emc = scan_unit_state(&value);
        /* Without root the clock is hidden, and the load that is worked out from it reads 0%. */
        values[GAUGE_EMC_LOAD] = emc.hz == UNKNOWN && emc.load == 0 ? UNKNOWN : emc.load;
        values[GAUGE_EMC_HZ] = emc.hz;
    } else if (text_starts_with(word, "NVDLA")) {
        read_dla(value, &values[GAUGE_DLA_ACTIVE]);
    } else if ((scan_text(&word, "GPU@") || scan_text(&word, "gpu@")) &&
               number_scan(&word, &degrees, &unit) && degrees < 250) {
        values[GAUGE_TEMPERATURE] = llroundl(degrees * 1000);
    }
}

/* Temperatures follow the GPU's load. The first releases have none, and call it GR3D. */
static bool reaches_gpu(const char *line)
{
    const char *load = find_after(line, "GR3D_FREQ ");
    if (load)
        return *skip_word(load) || strpbrk(load, "%]");
    return text_contains(line, "GR3D ") || strcasestr(line, "cpu@");
}

static bool read_line(struct reader *reader, const char *line, struct error *err)
{
    const char *at = find_after(line, "RAM ");
    int64_t used;
    if (!at || !scan_whole(&at, &used) || *at != '/')
        return true;
    const char *cpus = find_after(at, " CPU [");
    if (!cpus && !(cpus = find_after(at, " cpu [")) && !text_contains(at, "(lfb "))
        return true;
    struct run *run = reader->draft.run;
    if (!reader_begin(reader, "tegrastats", 0, 0, err))
        return false;
    if (!cpus || !strchr(cpus, ']') || (reader->line->is_ended && !reaches_gpu(cpus))) {
        reader_may_lack(reader, "this tegrastats line is cut short or wrapped; save the log with "
                                "`tegrastats --logfile FILE`");
        return run_warn(run, err, "tegrastats lines that were cut short are left out");
    }
    struct sample sample = {.time = UNKNOWN, .process = NO_ID, .reading = reading_unknown()};
    int64_t online = read_cpus(cpus, sample.reading.values);
    /* tegrastats is usually killed, perhaps in the middle of a number; that is never last. */
    for (const char *next; *(next = skip_blanks(skip_word(at))); at = next)
        if (reader->line->is_ended || *skip_word(next) || strchr("%]C", next[strlen(next) - 1]))
            read_field(at, next, sample.reading.values);
    if (text_ends_with(at, "C"))
        read_field(at, "", sample.reading.values);
    const char *gpu = find_after(cpus, "GR3D_FREQ ");
    if (gpu && !*skip_word(gpu) && is_digit(gpu[strlen(gpu) - 1]) &&
        reader_line_may_be_cut(reader)) {
        sample.reading.values[GAUGE_GPU_HZ] = UNKNOWN;
        if (!run_warn(run, err,
                      "GPU clocks at the end of lines that look cut or wrapped are left out"))
            return false;
    }
    reader->draft.has_context = true;
    if (online > run_fact_number(run, FACT_CPUS_ONLINE) && online > 0 &&
        !run_set_fact(run, err, FACT_CPUS_ONLINE, "%d", (int)online))
        return false;
    return ARRAY_PUSH(&run->samples, err, sample) &&
           (run_fact(run, FACT_SOC) || run_set_fact(run, err, FACT_SOC, "tegra"));
}

const struct text_format tegrastats_format = {.read_line = read_line};
