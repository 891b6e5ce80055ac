#include "tracer/session/setup.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/facts.h"
#include "common/gpu_access.h"
#include "common/text.h"
#include "tracer/base/clock.h"
#include "tracer/base/loaded.h"
#include "tracer/base/say.h"
#include "tracer/cupti/lending.h"
#include "tracer/output/journal.h"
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

void setup_note_capture(const struct setup *setup)
{
    add_version(FACT_CUPTI, cupti.release);
    journal_add_fact(FACT_CAPTURE_MODE, "%s%s", capture_mode(),
                     capture_has_whole_graphs() ? ", whole graphs" : "");
    if (setup->capture.whole_graphs && !capture_has_whole_graphs())
        journal_warn("--graphs whole needs CUPTI 11.8 or later; graphs are traced by node");
}

/* The reason can quote a library's path, of which an anonymous trace keeps only the name. */
void setup_warn_untraced(const struct setup *setup, const char *reason)
{
    const char *folders =
        setup->plan.options.anonymous && setup->may_trace ? strchr(reason, '/') : NULL;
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

/* A window can open long after the program has changed its variables. */
static const char *copy_variable(const char *name, char copy[PATH_MAX])
{
    const char *value = variable(name);
    return value && snprintf(copy, PATH_MAX, "%s", value) > 0 ? copy : NULL;
}

static void prepare_capture(struct setup *setup, const char *root)
{
    static char library[PATH_MAX];
    setup->capture = (struct capture_options){
        .library = copy_variable(VARIABLE_CUPTI, library),
        .driver_version = version_from("libcuda.so", "cuDriverGetVersion"),
        .is_jetson = gpu_is_jetson(root),
        .whole_graphs = setup->plan.options.whole_graphs,
        .risks_late = setup->plan.options.late_attach,
        .request = lending_request,
        .complete = lending_complete,
    };
    setup->has_driver = setup->capture.driver_version != 0;
    if (!setup->has_driver) {
        /* `cudelta record` starts a session by hand after a command that began none. */
        const char *reason = setup->plan.options.delay_ns
                                 ? "the program never used CUDA, or died before --delay had passed"
                                 : "the program never used CUDA";
        journal_add(&(struct event){.kind = EVENT_WARNING, .text = reason});
        return;
    }
    add_version(FACT_CUDA_DRIVER, setup->capture.driver_version);
    setup->may_trace = gpu_access_check(root, setup->capture.driver_version, &setup->refusal);
    /* An old driver has no new CUPTI, so its user need not wait for a capture to learn this. */
    if (setup->may_trace && setup->plan.options.on_demand &&
        setup->capture.driver_version < CAPTURE_FIRST_TO_COME_LATE && !setup->capture.risks_late)
        setup->may_trace = FAIL(&setup->refusal, CAPTURE_TOO_OLD_TO_COME_LATE);
    if (setup->may_trace)
        sources_prepare(&setup->plan.options);
}

/* Without the preload nothing was handed down, and the process is a run of its own. */
static bool locate(struct writer_plan *plan, struct error *err)
{
    static struct recording_run run;
    static char path[PATH_MAX];
    if (!recording_run_parse(getenv(VARIABLE_RUN), &run))
        recording_run_begin(&run);
    plan->origin = identity_origin(run.id);
    plan->path = path;
    return recording_path(&run, getenv(VARIABLE_OUTPUT), path, err);
}

bool setup_run(struct setup *setup, struct error *err)
{
    struct writer_plan *plan = &setup->plan;
    const char *root = variable(VARIABLE_SYSTEM_ROOT);
    if (!locate(plan, err))
        return false;
    journal_set_state(JOURNAL_WAITING);
    journal_add_fact(FACT_TOOL, "cudelta");
    journal_add_fact(FACT_TOOL_VERSION, CUDELTA_VERSION);
    if (variable(VARIABLE_SERIES))
        journal_add_fact(FACT_SERIES, "%s", variable(VARIABLE_SERIES));
    if (!recording_read_options(&plan->options, err))
        journal_warn("%s; it is ignored", err->message);
    setup->started = identity_start_time();
    prepare_capture(setup, root);
    plan->process = identity_process(plan->options.anonymous);
    plan->machine = machine_open(&(struct machine_options){root, plan->options.anonymous}, err);
    return plan->machine != NULL;
}
