#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/launch/caller.h"
#include "cli/launch/outcome.h"
#include "cli/launch/probe.h"
#include "cli/launch/tracer.h"
#include "cli/notice.h"
#include "common/facts.h"
#include "common/gpu_access.h"
#include "common/temporary.h"
#include "common/text.h"
#include "parser/load.h"

static const char help[] =
    "Usage: cudelta doctor\n\n"
    "Checks the driver, the GPU, permissions, CUPTI and the clocks, and traces one\n"
    "kernel. Each problem comes with its fix. Exits with 0 if this machine can\n"
    "record, and with 2 if it cannot. Reading traces needs none of this.\n\n"
    "Examples:\n"
    "  cudelta doctor\n"
    "  sudo cudelta doctor    # on a Jetson\n";

enum { COLUMNS = 80, INDENT = 19, LINGER_US = 900000 };

struct machine_kind {
    const char *root;
    bool is_jetson, is_container;
};

/* One row, wrapped at spaces. Returns whether it is no failure. */
static PRINTF_LIKE(3, 4) bool row(const char *verdict, const char *check, const char *format, ...)
{
    char text[1500];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    int column = printf("%-5s %-*s", verdict, INDENT - 7, check);
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column > INDENT && column + 1 + length > COLUMNS)
            column = printf("\n%*s", INDENT - 1, "") - 1;
        column += printf(" %.*s", length, word);
        word += length;
    }
    putchar('\n');
    return !text_equals(verdict, "FAIL");
}

static bool exists(const struct machine_kind *kind, const char *path)
{
    char whole[PATH_MAX];
    snprintf(whole, sizeof whole, "%s%s", kind->root ? kind->root : "", path);
    return access(whole, F_OK) == 0;
}

static const char *driver_fix(const struct machine_kind *kind)
{
    if (kind->is_container)
        return "Start the container with `--gpus all`, or on a Jetson `--runtime nvidia`.";
    return kind->is_jetson ? "Run `sudo apt install nvidia-jetpack`, and join the group video."
                           : "Install NVIDIA's driver, and check that `nvidia-smi` lists a GPU and "
                             "that CUDA_VISIBLE_DEVICES does not hide it.";
}

static bool check_gpu(const struct machine_kind *kind, const struct probe *probe)
{
    struct error err;
    if (probe->stage < PROBE_HAS_DRIVER)
        return row("FAIL", "driver", "%s. %s", probe->failure.message, driver_fix(kind));
    row("ok", "driver", "for CUDA %d.%d", probe->driver_version / 1000,
        probe->driver_version % 1000 / 10);
    if (probe->stage < PROBE_RAN_KERNEL)
        return row("FAIL", "GPU", "%s. %s", probe->failure.message, driver_fix(kind));
    row("ok", "GPU", "%s", probe->gpu);
    if (!gpu_access_check(kind->root, probe->driver_version, &err))
        return row("FAIL", "access", "%s", err.message);
    return true;
}

/* The facts tell the clocks under load, of which one kernel makes none. */
static int64_t last_reading(const struct run *run, enum gauge gauge)
{
    return run->samples.count ? run->samples.items[run->samples.count - 1].reading.values[gauge]
                              : UNKNOWN;
}

static void check_clock(const struct run *run, const char *check, enum gauge gauge, const char *key,
                        const char *max_key)
{
    char unread[64];
    snprintf(unread, sizeof unread, FACT_PREFIX_NOT_CHECKED "%s", key);
    int64_t hz = last_reading(run, gauge), max_hz = run_fact_number(run, max_key);
    if (hz == UNKNOWN)
        row("note", check, "not checked%s%s", run_fact(run, unread) ? ": " : "",
            run_fact(run, unread) ? run_fact(run, unread) : "");
    else if (max_hz == UNKNOWN)
        row("ok", check, "%.0f MHz", hz / 1e6);
    else if (hz >= max_hz / 2)
        row("ok", check, "%.0f of %.0f MHz", hz / 1e6, max_hz / 1e6);
    else if (text_equals(key, FACT_EMC_HZ) && run_fact_number(run, FACT_EMC_OVERRIDE) == 1)
        row("note", check,
            "%.0f of %.0f MHz although it is pinned: check that the device tree is this board's",
            hz / 1e6, max_hz / 1e6);
    else
        row("note", check, "%.0f of %.0f MHz, which is normal when idle%s", hz / 1e6, max_hz / 1e6,
            run_fact(run, FACT_SOC) ? "; `sudo jetson_clocks` holds it at its maximum" : "");
}

static bool check_trace(const struct run *run)
{
    for (size_t i = 0; i < run->warnings.count; i++)
        if (text_starts_with(run->warnings.items[i], RECORDING_FAILED))
            return row("FAIL", "CUPTI", "%s", run->warnings.items[i] + strlen(RECORDING_FAILED));
    const char *cupti = run_fact(run, FACT_CUPTI);
    const char *path = run_fact(run, FACT_PREFIX_LIBRARY "libcupti.path");
    row("ok", "CUPTI", "%s %s", cupti ? cupti : "", path ? path : "");
    if (outcome_count(run, WORK_KERNEL) != 1)
        return row("FAIL", "tracing", "%s",
                   run->warnings.count ? run->warnings.items[0] : "the kernel was not recorded");
    row("ok", "tracing", "one kernel was launched and recorded");
    if (run_fact(run, FACT_POWER_MODE))
        row("ok", "power mode", "%s", run_fact(run, FACT_POWER_MODE));
    check_clock(run, "GPU clock", GAUGE_GPU_HZ, FACT_GPU_HZ, FACT_GPU_MAX_HZ);
    check_clock(run, "memory clock", GAUGE_EMC_HZ, FACT_EMC_HZ, FACT_EMC_MAX_HZ);
    check_clock(run, "CPU clock", GAUGE_CPU_HZ, FACT_CPU_HZ, FACT_CPU_MAX_HZ);
    return true;
}

static bool trace_a_kernel(const char *tracer, const char *path)
{
    struct recording_run id;
    struct probe probe;
    struct run_set runs = {0};
    struct error err;
    recording_run_begin(&id);
    unsetenv(VARIABLE_DELAY);
    unsetenv(VARIABLE_DURATION);
    unsetenv(VARIABLE_ON_DEMAND);
    unsetenv(VARIABLE_KEEP);
    unsetenv(VARIABLE_ON_STALL);
    if (!tracer_preload(tracer, &err) || !tracer_set_run(&id, path, &err) ||
        !probe_run(LINGER_US, &probe, &err))
        return row("FAIL", "tracing", "%s", err.message);
    if (probe.stage < PROBE_RAN_KERNEL || probe.signal)
        return row("FAIL", "CUPTI",
                   "the kernel runs untraced, but under CUPTI %s. Set " VARIABLE_CUPTI
                   " to the libcupti of this driver's CUDA, or try as root.",
                   probe.failure.message);
    bool ok = load_runs(path, &(struct load_options){0}, &runs, &err)
                  ? check_trace(runs.items[0])
                  : row("FAIL", "tracing", "the driver did not start the tracer (%s)", err.message);
    run_set_free(&runs);
    return ok;
}

static bool check_tracing(const char *tracer)
{
    char path[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/cudelta-doctor-XXXXXX",
             folder && *folder == '/' ? folder : "/tmp");
    int descriptor = temporary_file(path);
    if (descriptor < 0)
        return row("FAIL", "tracing", "cannot write %s: set TMPDIR to a writable folder", path);
    close(descriptor);
    bool ok = trace_a_kernel(tracer, path);
    temporary_remove(path);
    return ok;
}

/* A container can trace without these, but its traces then lack what most often explains a change.
 */
static void check_mounts(const struct machine_kind *kind)
{
    static const struct {
        const char *path, *sign, *gives;
    } mounts[] = {
        {"/sys/kernel/debug", "/sys/kernel/debug/clk", "the memory clock"},
        {"/etc/nv_tegra_release", "/etc/nv_tegra_release", "the L4T version"},
        {"/etc/nvpmodel.conf", "/etc/nvpmodel.conf", "the power mode's name"},
        {"/var/lib/nvpmodel", "/var/lib/nvpmodel/status", "the power mode"},
    };
    for (size_t i = 0; kind->is_container && kind->is_jetson && i < COUNT_OF(mounts); i++)
        if (!exists(kind, mounts[i].sign))
            row("note", "container", "for %s, add -v %s:%s:ro", mounts[i].gives, mounts[i].path,
                mounts[i].path);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, ":h", options, NULL);
    if (option == 'h')
        return fputs(help, stdout) < 0 ? EXIT_BAD_INPUT : EXIT_DONE;
    if (option != -1)
        return notice_bad_option("doctor", option, argv);
    if (optind < argc)
        return notice_bad_usage("doctor", "unexpected '%s'", argv[optind]);

    char tracer[PATH_MAX];
    struct probe untraced;
    struct error err;
    if (!caller_restore_variables(&err) || !probe_run(0, &untraced, &err))
        return notice_failure(&err);
    struct machine_kind kind = {.root = getenv(VARIABLE_SYSTEM_ROOT)};
    kind.is_jetson = gpu_is_jetson(kind.root);
    kind.is_container = exists(&kind, "/.dockerenv") || exists(&kind, "/run/.containerenv");
    bool has_tracer = tracer_locate(tracer, &err) ? row("ok", "tracer", "%s", tracer)
                                                  : row("FAIL", "tracer", "%s", err.message);
    bool ok = check_gpu(&kind, &untraced) && has_tracer && check_tracing(tracer);
    check_mounts(&kind);
    puts(ok ? "\nThis machine can record."
            : "\nThis machine cannot record yet. It can read and compare traces.");
    return ok ? EXIT_DONE : EXIT_BAD_INPUT;
}

const struct command doctor_command = {"doctor", "check that this machine can record", run};
