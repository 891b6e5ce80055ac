#include "tracer/session/setup.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/facts.h"
#include "common/gpu_access.h"
#include "common/text.h"
#include "tracer/base/clock.h"
#include "tracer/base/loaded.h"
#include "tracer/base/say.h"
#include "tracer/cupti/capture.h"
#include "tracer/cupti/lending.h"
#include "tracer/output/journal.h"
#include "tracer/output/writer.h"
#include "tracer/session/identity.h"
#include "tracer/session/sources.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* 0 where the library is not loaded. */
static int version_from(const char *library, const char *function)
{
    int (*get_version)(int *) = loaded_symbol(library, function);
    int version = 0;
    return get_version && get_version(&version) == 0 ? version : 0;
}

static void add_version(const char *key, int version)
{
    if (version > 0)
        journal_add_fact(key, "%d.%d", version / 1000, version % 1000 / 10);
}

void setup_note_runtime(void)
{
    add_version(FACT_CUDA_RUNTIME, version_from("libcudart", "cudaRuntimeGetVersion"));
}

static void describe_capture(const struct recording_options *options)
{
    add_version(FACT_CUPTI, cupti.release);
    journal_add_fact(FACT_CAPTURE_MODE, "%s%s", capture_mode(),
                     capture_has_whole_graphs() ? ", whole graphs" : "");
    if (options->whole_graphs && !capture_has_whole_graphs())
        journal_warn("--graphs whole needs CUPTI 11.8 or later; graphs are traced by node");
    sources_prepare(options);
}

/* The reason can quote a library's path, of which an anonymous trace keeps only the name. */
static void warn_of_cupti(const char *reason, bool anonymous)
{
    const char *folders = anonymous ? strchr(reason, '/') : NULL;
    if (!folders) {
        journal_warn(RECORDING_FAILED "%s", reason);
        return;
    }
    say(RECORDING_FAILED "%s", reason);
    while (folders > reason && folders[-1] != ' ')
        folders--;
    struct error kept;
    error_set(&kept, RECORDING_FAILED "%.*s%s", (int)(folders - reason), reason,
              text_base_name(reason));
    journal_add(&(struct event){.kind = EVENT_WARNING, .text = kept.message});
}

static bool attach(const struct recording_options *options, const char *root, bool cupti_is_taken)
{
    struct capture_options capture = {
        .library = variable(VARIABLE_CUPTI),
        .driver_version = version_from("libcuda.so", "cuDriverGetVersion"),
        .is_jetson = gpu_is_jetson(root),
        .whole_graphs = options->whole_graphs,
        .request = lending_request,
        .complete = lending_complete,
    };
    if (capture.driver_version == 0) {
        /* `cudelta record` starts a session by hand after a command that began none. */
        journal_add(&(struct event){.kind = EVENT_WARNING, .text = "the program never used CUDA"});
        return false;
    }
    add_version(FACT_CUDA_DRIVER, capture.driver_version);
    struct error err = {CUPTI_IS_TAKEN};
    if (cupti_is_taken || !gpu_access_check(root, capture.driver_version, &err)) {
        journal_warn(RECORDING_FAILED "%s", err.message);
        return false;
    }
    if (!capture_attach(&capture, &err)) {
        warn_of_cupti(err.message, options->anonymous);
        return false;
    }
    describe_capture(options);
    return true;
}

/* Without the preload nothing was handed down, and the process is a run of its own. */
static bool locate(struct writer_plan *plan, struct error *err)
{
    static struct recording_run run;
    static char path[PATH_MAX], root[PATH_MAX];
    if (!recording_run_parse(getenv(VARIABLE_RUN), &run))
        recording_run_begin(&run);
    plan->origin = identity_origin(run.id);
    plan->path = path;
    if (variable(VARIABLE_SYSTEM_ROOT)) {
        snprintf(root, sizeof root, "%s", variable(VARIABLE_SYSTEM_ROOT));
        plan->machine.root = root;
    }
    return recording_path(&run, getenv(VARIABLE_OUTPUT), path, err);
}

static unsigned holdings(const struct setup *setup)
{
    unsigned events =
        TRACE_HOLDS_KERNELS | TRACE_HOLDS_COPIES | TRACE_HOLDS_CALLS | TRACE_HOLDS_ALLOCATIONS;
    bool never_used_cuda = !loaded_symbol("libcuda.so", "cuDriverGetVersion");
    return (setup->is_attached || never_used_cuda ? events : 0) |
           (setup->window_opens <= clock_steady() ? TRACE_HOLDS_STARTUP : 0);
}

bool setup_run(bool cupti_is_taken, struct setup *setup, struct error *err)
{
    struct writer_plan plan = {0};
    if (!locate(&plan, err))
        return false;
    journal_set_open(true);
    journal_add_fact(FACT_TOOL, "cudelta");
    journal_add_fact(FACT_TOOL_VERSION, CUDELTA_VERSION);
    if (variable(VARIABLE_SERIES))
        journal_add_fact(FACT_SERIES, "%s", variable(VARIABLE_SERIES));
    if (!recording_read_options(&setup->options, err))
        journal_warn("%s; it is ignored", err->message);
    int64_t started = identity_start_time();
    setup->is_attached = attach(&setup->options, plan.machine.root, cupti_is_taken);
    setup->window_opens = started + (setup->is_attached ? setup->options.delay_ns : 0);

    plan.options = setup->options;
    plan.machine.anonymous = setup->options.anonymous;
    plan.process = identity_process(setup->options.anonymous);
    plan.process.clock = clock_of_events();
    plan.process.start = clock_event_from_steady(started);
    plan.process.holds = holdings(setup);
    journal_flush();
    return writer_start(&plan, err);
}
