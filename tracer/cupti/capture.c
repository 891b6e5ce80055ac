#include "tracer/cupti/capture.h"

#include <unistd.h>

#include "common/array.h"
#include "common/text.h"
#include "tracer/base/clock.h"
#include "tracer/cupti/callbacks.h"
#include "tracer/cupti/calls.h"
#include "tracer/cupti/gate.h"
#include "tracer/cupti/layout.h"
#include "tracer/cupti/search.h"
#include "tracer/machine/nvml.h"
#include "tracer/output/journal.h"

/* A platform may refuse any of these, and the trace is still of use. */
static const CUpti_ActivityKind optional_kinds[] = {
    CUPTI_ACTIVITY_KIND_MEMCPY,   CUPTI_ACTIVITY_KIND_MEMCPY2,        CUPTI_ACTIVITY_KIND_MEMSET,
    CUPTI_ACTIVITY_KIND_OVERHEAD, (CUpti_ActivityKind)LATER_KIND_JIT,
};

/* Time for the calls that other threads are in to end. */
enum { CALL_TIME_US = 20000 };

static bool is_loaded, is_late, whole_graphs;
static enum call_timing timing;

static int64_t clock_offset;

/*
 * The steady clock, so that a step of the wall clock distorts nothing. It is shifted to read like
 * the wall clock, which is what a profiler that takes CUPTI over from us will expect.
 */
static uint64_t read_cupti_clock(void)
{
    return (uint64_t)(clock_steady() + clock_offset);
}

static void set_clock(void)
{
    clock_offset = clock_read(CLOCK_REALTIME) - clock_steady();
    if (cupti.ActivityRegisterTimestampCallback &&
        cupti.ActivityRegisterTimestampCallback(read_cupti_clock) == CUPTI_SUCCESS)
        return;
    clock_offset = 0;
    clock_use_for_events(TRACE_CLOCK_WALL);
}

int64_t capture_clock_offset(void)
{
    return clock_offset;
}

/* On a GPU that it does not know, CUPTI reports success and then crashes or records nothing. */
static bool check_knows_gpu(int driver_version, struct error *err)
{
    static const struct {
        int first, last, release; /* compute capabilities, and the CUDA that brought them */
    } generations[] = {{110, 119, 13000},
                       {121, INT_MAX, 12090},
                       {100, INT_MAX, 12080},
                       {89, INT_MAX, 11080},
                       {80, INT_MAX, 11000}};
    int capability = -1;
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        int needed = generations[i].release;
        if (cupti.release >= needed || driver_version < needed)
            continue;
        capability = capability < 0 ? nvml_lowest_capability() : capability;
        if (capability >= generations[i].first && capability <= generations[i].last)
            return FAIL(err,
                        "%s is too old for this GPU: set " VARIABLE_CUPTI
                        " to the libcupti of CUDA %d.%d or later",
                        text_base_name(cupti.path), needed / 1000, needed % 1000 / 10);
    }
    return true;
}

/* The files of all CUDA 12 releases can have one name, so those are asked. */
static bool note_release(const char *file, void *release)
{
    long major = cupti_major_in_name(file);
    *(long *)release = major == 12 ? cupti_peek_release(file) : major < 100 ? major * 1000 : 0;
    return true;
}

bool capture_may_come_late(const struct capture_options *options)
{
    long release = 0;
    if (options->risks_late || options->driver_version < CAPTURE_FIRST_TO_COME_LATE)
        return options->risks_late;
    if (options->library)
        note_release(options->library, &release);
    else
        cupti_search(options->driver_version, options->is_jetson, note_release, &release);
    return release >= CAPTURE_FIRST_TO_COME_LATE &&
           release / 1000 <= options->driver_version / 1000;
}

struct attempt {
    const struct capture_options *options;
    struct error *err; /* why the first library failed, which was the likeliest to be meant */
    bool has_failed, has_subscribed;
};

/* True where the search is over: it has worked, or no other library would. */
static bool try_library(const char *file, void *context)
{
    struct attempt *attempt = context;
    struct error later;
    struct error *err = attempt->has_failed ? &later : attempt->err;
    attempt->has_failed = true;
    if (!cupti_load(file, err) || !check_knows_gpu(attempt->options->driver_version, err))
        return false;
    if (is_late && !attempt->options->risks_late && cupti.release < CAPTURE_FIRST_TO_COME_LATE)
        return !FAIL(err, CAPTURE_TOO_OLD_TO_COME_LATE);
    if (attempt->options->on_load)
        attempt->options->on_load();
    CUptiResult result = callbacks_subscribe();
    attempt->has_subscribed = cupti_check(result, err);
    return attempt->has_subscribed || result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
           cupti_is_taken(result);
}

static bool subscribe(const struct capture_options *options, struct error *err)
{
    struct attempt attempt = {.options = options, .err = err};
    error_set(err,
              "no libcupti for CUDA %d or older was found: install the CUDA toolkit's CUPTI "
              "(cuda-cupti), or set " VARIABLE_CUPTI " to the library",
              options->driver_version / 1000);
    if (options->library)
        try_library(options->library, &attempt);
    else
        cupti_search(options->driver_version, options->is_jetson, try_library, &attempt);
    return attempt.has_subscribed;
}

static bool trace_kernels(struct error *err)
{
    if (whole_graphs)
        cupti.ActivityEnable((CUpti_ActivityKind)LATER_KIND_GRAPH_TRACE);
    return cupti_check(cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), err);
}

static void switch_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, bool on)
{
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        cupti.ActivityEnableRuntimeApi(id, on);
    else
        cupti.ActivityEnableDriverApi(id, on);
}

static void enable_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const struct call *call)
{
    (void)call;
    switch_call(domain, id, true);
}

static void disable_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const struct call *call)
{
    (void)call;
    switch_call(domain, id, false);
}

static void record_calls(bool on)
{
    if (timing == TIMING_ACTIVITY)
        calls_each(on ? enable_call : disable_call);
    else if (timing == TIMING_MIXED)
        (on ? cupti.ActivityEnable : cupti.ActivityDisable)(CUPTI_ACTIVITY_KIND_DRIVER);
}

static void begin_calls(void)
{
    record_calls(true);
    callbacks_begin();
}

static void end_calls(void)
{
    callbacks_mute();
    record_calls(false);
}

static bool load(const struct capture_options *options, struct error *err)
{
    if (!subscribe(options, err))
        return false;
    is_loaded = true;
    whole_graphs = options->whole_graphs && cupti.version >= VERSION_GRAPH_TRACE;
    timing = calls_choose(options->driver_version, is_late);
    set_clock();
    cupti.SetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    return true;
}

bool capture_attach(const struct capture_options *options, struct error *err)
{
    is_late = options->is_late;
    if (is_loaded ? !cupti_check(callbacks_subscribe(), err) : !load(options, err))
        return false;
    if (!cupti_check(cupti.ActivityRegisterCallbacks(options->request, options->complete), err)) {
        callbacks_unsubscribe();
        return false;
    }
    cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_DEVICE);
    if (is_late) {
        begin_calls();
        usleep(CALL_TIME_US);
    }
    return true;
}

bool capture_begin(struct error *err)
{
    gate_close();
    bool ok = trace_kernels(err);
    for (size_t i = 0; ok && i < COUNT_OF(optional_kinds); i++)
        cupti.ActivityEnable(optional_kinds[i]);
    gate_open();
    if (ok && !is_late)
        begin_calls();
    return ok;
}

bool capture_misses_graphs(void)
{
    return is_late && cupti.release < CAPTURE_FIRST_TO_COME_LATE;
}

const char *capture_mode(void)
{
    return timing == TIMING_ACTIVITY ? "activity" : timing == TIMING_MIXED ? "mixed" : "callbacks";
}

bool capture_has_whole_graphs(void)
{
    return whole_graphs;
}

void capture_flush(bool forced)
{
    size_t dropped = 0;
    cupti.ActivityFlushAll(forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    if (cupti.ActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS && dropped > 0)
        journal_add(&(struct event){.kind = EVENT_DROPPED, .dropped = dropped});
}

void capture_end(void)
{
    gate_close();
    if (!is_late)
        end_calls();
    cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    for (size_t i = 0; i < COUNT_OF(optional_kinds); i++)
        cupti.ActivityDisable(optional_kinds[i]);
    if (whole_graphs)
        cupti.ActivityDisable((CUpti_ActivityKind)LATER_KIND_GRAPH_TRACE);
    gate_open();
}

/* cuptiFinalize is never called: it crashes a program whose other thread replays a graph. */
void capture_detach(void)
{
    if (is_late) {
        usleep(CALL_TIME_US);
        end_calls();
    }
    cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
    cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_DEVICE);
    callbacks_unsubscribe();
}
