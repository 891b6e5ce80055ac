#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/launch/caller.h"
#include "cli/launch/child.h"
#include "cli/launch/claim.h"
#include "cli/launch/outcome.h"
#include "cli/launch/probe.h"
#include "cli/launch/settings.h"
#include "cli/launch/tracer.h"
#include "cli/notice.h"
#include "cli/options.h"
#include "common/array.h"
#include "common/gpu_access.h"
#include "common/text.h"

static const char help[] =
    "Usage: cudelta record [OPTIONS] [--] COMMAND...\n\n"
    "Runs COMMAND unchanged, and records its GPU work and that of its children.\n"
    "Exits with COMMAND's status.\n\n"
    "  -o, --output FILE   the trace; %p is the process ID, %h the host name and %t\n"
    "                      the time (default: run-%t-%p.cudelta)\n"
    "  -f, --force         replace FILE if it exists\n"
    "      --repeat N      run N times, into NAME.1.cudelta onwards\n"
    "      --delay TIME    begin this long after the process starts, such as 30s\n"
    "      --duration TIME stop recording after this long; the program runs on\n"
    "      --max-size SIZE stop recording before the file passes SIZE, such as 100M\n"
    "      --on-demand     record nothing, at no cost, until `cudelta capture` asks\n"
    "                      (needs CUPTI 12.2)\n"
    "      --keep AMOUNT   hold only the latest 30s, or 50M, in memory; write it at\n"
    "                      exit, and for `cudelta capture`\n"
    "      --on-stall TIME with --keep: also write it when no GPU work finishes for\n"
    "                      this long\n"
    "      --graphs HOW    nodes (default) records each kernel of a CUDA graph; whole\n"
    "                      records the graph as one unit, which costs less\n"
    "      --deep          also measure kernels' operands and hardware counters, in a\n"
    "                      few steps that are left out of the timings\n"
    "      --no-code       do not read the kernels' machine code\n"
    "      --no-python     note no Python lines, and take no host samples\n"
    "      --anonymous     leave out the host's name and folders, to post in public\n\n"
    "Examples:\n"
    "  cudelta record -o old.cudelta -- python infer.py\n"
    "  cudelta record -o new.cudelta --repeat 3 -- ./app\n"
    "  cudelta record --keep 30s --on-stall 2s -- ./service\n"
    "  sudo cudelta record --delay 1m --duration 10s -- ./service    # on a Jetson\n";

struct request {
    char **command;
    char tracer[PATH_MAX];
    unsigned repeats; /* 0 without --repeat */
    bool force;
};

enum { OPTION_REPEAT = 256, OPTION_SETTING };

static int next_option(int argc, char **argv)
{
    enum { OTHERS = 4 };
    struct option options[OTHERS + MOST_SETTINGS + 1] = {
        {"output", required_argument, NULL, 'o'},
        {"force", no_argument, NULL, 'f'},
        {"repeat", required_argument, NULL, OPTION_REPEAT},
        {"help", no_argument, NULL, 'h'},
    };
    list_settings(options + OTHERS, OPTION_SETTING);
    return getopt_long(argc, argv, "+:o:fh", options, NULL);
}

/* NULL for an option that sets none. */
static const char *variable_of(int option)
{
    if (option >= OPTION_SETTING)
        return recording_settings[option - OPTION_SETTING].variable;
    return option == 'o' ? VARIABLE_OUTPUT : option == 'f' ? VARIABLE_FORCE : NULL;
}

static int execute(void *context)
{
    char **command = context;
    execvp(command[0], command);
    int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
    notice("cannot run %s: %s", command[0], strerror(errno));
    return status;
}

/* Started without a driver, the tracer records the machine and that CUDA was not used. */
static int record_machine_alone(void *tracer)
{
    void *library = dlopen(tracer, RTLD_NOW);
    int (*initialize)(void) = library ? dlsym(library, "InitializeInjection") : NULL;
    if (!initialize)
        notice("cannot load the tracer: %s", dlerror());
    return !initialize || !initialize();
}

/* The command began no trace. Tells why, and sets `has_trace` where one now says so. */
static bool explain_absence(struct request *request, const char *path, enum claim_content content,
                            const struct child_result *result, bool *has_trace, struct error *err)
{
    struct child_result ignored;
    bool has_run = result->status != EXIT_NOT_FOUND && result->status != EXIT_NOT_EXECUTABLE;
    bool is_ignored = has_run && probe_injection_is_ignored(request->tracer);
    if (is_ignored)
        notice("NOTHING was recorded: " RECORDING_NOT_INJECTED);
    else if (result->signal)
        notice("the command died (%s) before anything was recorded", strsignal(result->signal));
    *has_trace = has_run && !is_ignored && (content == CLAIM_EMPTY || result->status == 0);
    if (*has_trace)
        return child_call(record_machine_alone, request->tracer, 0, &ignored, err);
    if (content == CLAIM_OLD)
        notice("%s is kept, and still holds the earlier recording", path);
    return content == CLAIM_OLD || unlink(path) == 0 || FAIL_ERRNO(err, "cannot remove %s", path);
}

/* `path` is claimed. */
static bool record_once(struct request *request, const char *path, struct child_result *result,
                        struct error *err)
{
    struct recording_run run;
    recording_run_begin(&run);
    if (!tracer_set_run(&run, path, err) || !child_call(execute, request->command, 0, result, err))
        return false;
    enum claim_content content = claim_content(path, run.id);
    bool has_trace = content == CLAIM_RECORDED;
    if (!has_trace && !explain_absence(request, path, content, result, &has_trace, err))
        return false;
    if (has_trace)
        outcome_tell(path, recording_relative_path(&run, path));
    return true;
}

static bool path_of_repeat(const char *base, unsigned number, char path[PATH_MAX],
                           struct error *err)
{
    char tag[16];
    snprintf(tag, sizeof tag, "%u", number);
    return recording_tag_path(base, tag, path, err);
}

/* NAME.*.cudelta would mix these with the new ones. */
static void warn_of_stale_repeats(const char *base, unsigned first, const struct recording_run *run)
{
    enum { MOST_NAMED = 8, MOST_MISSING = 100 };
    char path[PATH_MAX];
    struct error ignored;
    unsigned count = 0;
    for (unsigned number = first, missing = 0;
         missing < MOST_MISSING && path_of_repeat(base, number, path, &ignored); number++) {
        missing = access(path, F_OK) == 0 ? 0 : missing + 1;
        if (missing == 0 && ++count <= MOST_NAMED)
            notice("%s is left from an earlier recording: remove it before you compare",
                   recording_relative_path(run, path));
    }
    if (count > MOST_NAMED)
        notice("so are %u more", count - MOST_NAMED);
}

/* The claim on the first file lasts throughout, and stands for the name. */
static bool record_repeats(struct request *request, const struct recording_run *first,
                           const char *base, struct child_result *result, struct error *err)
{
    char path[PATH_MAX], series[24];
    snprintf(series, sizeof series, "%016" PRIx64, first->id);
    for (unsigned i = 0; i < request->repeats; i++)
        if (!path_of_repeat(base, i + 1, path, err) || !claim_check(path, request->force, err))
            return false;
    bool ok = set_variable(VARIABLE_SERIES, series, err);
    int first_claim = -1;
    unsigned done = 0;
    while (ok && done < request->repeats && !result->status && !result->was_interrupted) {
        int claim =
            path_of_repeat(base, ++done, path, err) ? claim_file(path, request->force, err) : -1;
        ok = claim >= 0 && record_once(request, path, result, err);
        if (done == 1)
            first_claim = claim;
        else if (claim >= 0)
            close(claim);
    }
    if (first_claim >= 0) {
        warn_of_stale_repeats(base, done + 1, first);
        close(first_claim);
    }
    return ok;
}

static bool record_all(struct request *request, struct child_result *result, struct error *err)
{
    struct recording_run first;
    char path[PATH_MAX];
    recording_run_begin(&first);
    if (!recording_path(&first, getenv(VARIABLE_OUTPUT), path, err))
        return false;
    if (request->repeats > 0)
        return record_repeats(request, &first, path, result, err);
    int claim = claim_file(path, request->force, err);
    if (claim < 0)
        return false;
    bool ok = record_once(request, path, result, err);
    close(claim);
    return ok;
}

/* The tracer says the same, but only once the program gets to CUDA, which can be minutes away. */
static void warn_without_access(void)
{
    struct error err;
    if (geteuid() != 0 && !gpu_access_check(getenv(VARIABLE_SYSTEM_ROOT), GPU_ANY_DRIVER, &err))
        notice("tracing will probably fail: %s", err.message);
}

static int run(int argc, char **argv)
{
    struct request request = {0};
    struct recording_options options;
    bool names_output = false;
    struct child_result result = {0};
    struct error err;
    for (int option; (option = next_option(argc, argv)) != -1;) {
        names_output |= option == 'o' || option == OPTION_REPEAT;
        if (option == 'h')
            return fputs(help, stdout) < 0 ? EXIT_BAD_INPUT : EXIT_DONE;
        if (option == OPTION_REPEAT) {
            if (!parse_positive(optarg, &request.repeats))
                return notice_bad_usage("record", "--repeat takes a count, not '%s'", optarg);
        } else if (!variable_of(option)) {
            return notice_bad_option("record", option, argv);
        } else if (!set_variable(variable_of(option), optarg ? optarg : "1", &err)) {
            return notice_failure(&err);
        }
    }
    request.command = argv + optind;
    if (!request.command[0])
        return notice_bad_usage("record", "no command to record");
    if (!caller_restore_variables(&err) || !recording_read_options(&options, &err) ||
        !tracer_locate(request.tracer, &err) || !tracer_preload(request.tracer, &err))
        return notice_failure(&err);
    if (options.on_demand && names_output)
        return notice_bad_usage("record", "--on-demand writes only what `cudelta capture -o FILE` "
                                          "asks for, so it takes no -o or --repeat");
    request.force = options.force;
    warn_without_access();
    bool ok = options.on_demand ? child_call(execute, request.command, 0, &result, &err)
                                : record_all(&request, &result, &err);
    return ok ? result.status : notice_failure(&err);
}

const struct command record_command = {"record", "run a program and record its GPU work", run};
