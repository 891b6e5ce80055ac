/*
 * What an Nsight Systems export says of the machine and the capture. Its clock rates are left out:
 * they are the nominal ones, whatever the clocks did.
 */
#include <ctype.h>
#include <stdio.h>

#include "common/facts.h"
#include "common/text.h"
#include "parser/formats/events.h"
#include "parser/formats/sqlite/tools.h"

enum { VALUE_LIMIT = 256 };

struct capture {
    struct activity *activity;
    struct run *run;
    bool lists_event_types, traced_cuda;
    bool starts_late;
    int64_t rank; /* from the environment, or UNKNOWN */
};

static const struct {
    const char *name;
    const char *fact;
} plain_facts[] = {
    {"EXPORT_PRODUCT_VERSION", FACT_TOOL_VERSION},
    {"CpuDescription", FACT_CPU},
    {"CpuCores", FACT_CPUS_ONLINE},
    {"OsDescription", FACT_OS},
    {"SoftwareReleaseVersion", FACT_LINUX},
    {"L4TVersion", FACT_L4T},
};

static bool is_rank_variable(const char *name)
{
    return text_equals(name, "RANK") || text_equals(name, "OMPI_COMM_WORLD_RANK") ||
           text_equals(name, "PMI_RANK") || text_equals(name, "SLURM_PROCID");
}

/* Takes NAME=VALUE. Nothing of a variable is kept unless it is on the allow-list. */
static bool read_variable(struct capture *capture, const char *text, size_t length,
                          struct error *err)
{
    const char *equals = memchr(text, '=', length);
    if (!equals || length > VALUE_LIMIT)
        return true;
    char key[sizeof FACT_PREFIX_VARIABLE + VALUE_LIMIT];
    snprintf(key, sizeof key, FACT_PREFIX_VARIABLE "%.*s", (int)(equals - text), text);
    const char *name = key + strlen(FACT_PREFIX_VARIABLE);
    const char *value = equals + 1, *end = text + length;
    /* nsys 2025.3 and later quote every value. */
    if (end - value >= 2 && *value == '"' && end[-1] == '"') {
        value++;
        end--;
    }
    /* Launchers nest, and the innermost, which counts the most ranks, is the one that matters. */
    if (is_rank_variable(name) && isdigit((unsigned char)*value) &&
        strtoll(value, NULL, 10) > capture->rank)
        capture->rank = strtoll(value, NULL, 10);
    return !fact_variable_is_allowed(name) ||
           run_set_fact(capture->run, err, key, "%.*s", (int)(end - value), value);
}

/* Older exports part the variables with NULs, newer ones with semicolons. */
static bool read_environment(struct capture *capture, const char *text, size_t size,
                             struct error *err)
{
    const char *separators = strlen(text) < size ? "" : ";";
    for (size_t at = 0; at < size;) {
        size_t length = strcspn(text + at, separators);
        if (!read_variable(capture, text + at, length, err))
            return false;
        at += length + 1;
    }
    return true;
}

/* Older exports write 515.105.01 as 51510501, where the parts cannot be told apart. */
static bool read_driver(struct run *run, const char *version, struct error *err)
{
    return !strchr(version, '.') || run_set_fact(run, err, FACT_DRIVER, "%s", version);
}

static bool visit_setting(void *context, const struct database_row *row, struct error *err)
{
    struct capture *capture = context;
    struct run *run = capture->run;
    size_t size;
    const char *name = database_text(row, 0, NULL);
    const char *value = database_text(row, 1, &size);
    int64_t number = row->numbers[1];
    if (text_equals(name, "DeviceEnvironment"))
        return read_environment(capture, value, size, err);
    if (size == 0 || size > VALUE_LIMIT)
        return true;
    if (text_ends_with(name, ":ENVIRONMENT_VARIABLE"))
        return read_variable(capture, value, size, err);
    for (size_t i = 0; i < COUNT_OF(plain_facts); i++)
        if (text_equals(name, plain_facts[i].name))
            return run_set_fact(run, err, plain_facts[i].fact, "%s", value);
    if (text_equals(name, "NvDriverVersion"))
        return read_driver(run, value, err);
    if (text_equals(name, "CudaDriverVersion"))
        return events_set_cuda_version(run, FACT_CUDA_DRIVER, number, err);
    if (text_equals(name, "IsTegraBasedDevice") && number == 1)
        return run_set_fact(run, err, FACT_SOC, "tegra");
    if (text_equals(name, "CAPTURE_EVENT_TYPE")) {
        capture->lists_event_types = true;
        capture->traced_cuda |= text_starts_with(value, "Cuda");
    }
    capture->starts_late |=
        (text_equals(name, "START_DELAY_MS") && number > 0) ||
        (text_equals(name, "START_TRIGGER") && !text_equals(value, "Immediate"));
    return true;
}

static bool visit_diagnostic(void *context, const struct database_row *row, struct error *err)
{
    enum { TEXT, TIME, GLOBAL_PID };
    static const char library[] = "libcupti", suffix[] = ".so.";
    struct capture *capture = context;
    struct run *run = capture->run;
    const char *text = database_text(row, TEXT, NULL);
    int64_t time = row->numbers[TIME];
    uint32_t process = activity_find_process(capture->activity, row->numbers[GLOBAL_PID]);
    if (text_starts_with(text, "Process was launched by the profiler") && !capture->starts_late &&
        time >= 0 && time < TIME_LIMIT) {
        run->holds |= HOLDS_STARTUP;
        if (process != NO_ID)
            run->processes.items[process].start = time;
    }
    if (text_starts_with(text, "Not all CUDA events might have been collected"))
        return run_warn(run, err, "nsys says that it may not have collected every CUDA event");
    const char *file = text_base_name(text);
    const char *version = text_contains(file, library) ? strstr(file, suffix) : NULL;
    if (text_starts_with(text, "Loaded CUPTI library") && version)
        return run_set_fact(run, err, FACT_CUPTI, "%.16s", version + strlen(suffix));
    return true;
}

static bool visit_process(void *context, const struct database_row *row, struct error *err)
{
    struct capture *capture = context;
    uint32_t process = activity_find_process(capture->activity, row->numbers[0]);
    const char *name = text_base_name(database_text(row, 1, NULL));
    return process == NO_ID || run_intern_string(capture->run, name, strnlen(name, VALUE_LIMIT),
                                                 &capture->run->processes.items[process].name, err);
}

static bool visit_rank(void *context, const struct database_row *row, struct error *err)
{
    (void)err;
    struct capture *capture = context;
    uint32_t process = activity_find_process(capture->activity, row->numbers[0]);
    if (process != NO_ID && row->numbers[1] >= 0)
        capture->run->processes.items[process].rank = row->numbers[1];
    return true;
}

static bool visit_session(void *context, const struct database_row *row, struct error *err)
{
    (void)err;
    struct capture *capture = context;
    if (row->numbers[0] > 0 && row->numbers[0] < TIME_LIMIT)
        capture->run->epoch = row->numbers[0];
    return true;
}

static bool read_tables(struct capture *capture, struct error *err)
{
    static const struct database_scan settings = {visit_setting, 0, {"name", "value"}};
    static const struct database_scan diagnostics = {
        visit_diagnostic, 0, {"text", "timestamp", "globalPid"}};
    static const struct database_scan processes = {visit_process, 0, {"globalPid", "name"}};
    static const struct database_scan ranks = {visit_rank, 0, {"globalTid", "rank"}};
    static const struct database_scan session = {visit_session, 0, {"utcEpochNs"}};
    static const struct {
        const char *table;
        const struct database_scan *scan;
    } tables[] = {
        {"TARGET_INFO_SYSTEM_ENV", &settings},
        {"EXPORT_META_DATA", &settings},
        {"META_DATA_EXPORT", &settings},
        {"META_DATA_CAPTURE", &settings},
        {"DIAGNOSTIC_EVENT", &diagnostics},
        {"PROCESSES", &processes},
        {"MPI_RANKS", &ranks},
        {"TARGET_INFO_SESSION_START_TIME", &session},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (!database_scan(capture->activity->database, tables[i].table, tables[i].scan, capture,
                           err))
            return false;
    return true;
}

/* Each of these slows the host, so a diff must know when only one side has it. */
static bool set_capture_mode(const struct activity *activity, struct error *err)
{
    bool samples = false, traces_os = false;
    return database_find_row(activity->database, "COMPOSITE_EVENTS", &samples, err) &&
           database_find_row(activity->database, "OSRT_API", &traces_os, err) &&
           run_set_fact(activity->run, err, FACT_CAPTURE_MODE, "cuda%s%s",
                        traces_os ? ", osrt" : "", samples ? ", sampling" : "");
}

bool nsys_read_facts(struct activity *activity, struct error *err)
{
    struct run *run = activity->run;
    struct capture capture = {.activity = activity, .run = run, .rank = UNKNOWN};
    if (!run_set_fact(run, err, FACT_TOOL, "nsys") || !read_tables(&capture, err))
        return false;
    if (capture.lists_event_types && !capture.traced_cuda && !run->ops.count && !run->calls.count)
        return FAIL(err, "nsys recorded it without CUDA tracing: profile with -t cuda,nvtx");
    if (run->processes.count == 1 && run->processes.items[0].rank == UNKNOWN)
        run->processes.items[0].rank = capture.rank;
    return set_capture_mode(activity, err);
}
