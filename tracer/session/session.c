#include "tracer/session/session.h"

#include <pthread.h>
#include <unistd.h>

#include "tracer/base/say.h"
#include "tracer/base/thread.h"
#include "tracer/cupti/callbacks.h"
#include "tracer/cupti/capture.h"
#include "tracer/cupti/lending.h"
#include "tracer/output/journal.h"
#include "tracer/output/writer.h"
#include "tracer/session/setup.h"
#include "tracer/session/sources.h"

#define TICK (100 * MILLISECOND)
#define FLUSH_PERIOD (300 * MILLISECOND)
#define DRAIN_TIME (2 * SECOND) /* for launched work to finish, once the capture has stopped */
#define NEVER INT64_MAX

/* The control thread alone uses this, once it has started. */
static struct {
    struct setup setup;
    void (*on_tick)(void);
    bool is_open; /* the window */
    bool has_sources;
    bool knows_runtime;
    int64_t window_closes, next_flush;
    int64_t yielded_at; /* where the next gap begins, on the event clock; 0 if CUPTI is ours */
} session = {.window_closes = NEVER};

static _Atomic pid_t owner; /* 0 without a session, and after its end */
static atomic_bool cupti_is_wanted;
static _Thread_local bool is_starting;

/* A request is served once its count here has caught up with the count asked. */
static atomic_uint asked[SESSION_YIELD + 1], served[SESSION_YIELD + 1];
static struct bell new_request, progress;

static bool has_buffers_out(void)
{
    return lending_oldest_out() != NEVER;
}

/* A flush before CUPTI has asked for any buffer has been seen to deadlock. */
static void flush(bool forced)
{
    if (session.setup.is_attached && (has_buffers_out() || lending_last_return()))
        capture_flush(forced);
    journal_flush();
}

static void detach(void)
{
    if (!session.setup.is_attached)
        return;
    capture_detach();
    int64_t deadline = clock_steady() + DRAIN_TIME;
    for (flush(false); has_buffers_out() && clock_steady() < deadline; flush(false))
        usleep(1000);
    flush(true);
    session.setup.is_attached = false;
}

static void open_window(int64_t admit_from)
{
    struct error err;
    session.is_open = true;
    writer_admit_from(admit_from);
    if (session.setup.is_attached && !capture_begin(&err)) {
        journal_warn(RECORDING_FAILED "%s", err.message);
        detach();
    }
    session.has_sources = session.setup.is_attached;
    if (session.has_sources)
        sources_begin();
    if (session.setup.options.duration_ns)
        session.window_closes = clock_steady() + session.setup.options.duration_ns;
}

static void yield(void)
{
    if (!session.setup.is_attached)
        return;
    session.yielded_at = clock_event_now();
    detach();
    journal_warn(
        "the program started a profiler of its own, and cudelta cannot share CUPTI: the trace "
        "lacks the GPU's work from there on. Turn that profiler off to record all of it");
    journal_flush();
}

/* A profiler that reached CUPTI unseen now gets our buffers, so they never come back. */
static void flush_everything(void)
{
    int64_t before = clock_steady();
    flush(true);
    if (!session.setup.is_attached || lending_oldest_out() > before - FLUSH_PERIOD)
        return;
    session.yielded_at = clock_event_from_steady(lending_oldest_out());
    session.setup.is_attached = false;
    journal_warn("another profiler took CUPTI's records, and the trace lacks the GPU's work from "
                 "there on. Turn that profiler off to record all of it");
}

static void finish(bool for_good)
{
    flush_everything();
    if (session.yielded_at) {
        int64_t now = clock_event_now();
        journal_add_gap(session.yielded_at, now, "another profiler was using CUPTI");
        session.yielded_at = now;
    }
    if (!session.is_open && for_good)
        journal_warn("the program ended before --delay had passed, so nothing was recorded");
    journal_flush();
    writer_finish(for_good);
}

static void tick(void)
{
    int64_t now = clock_steady();
    if (!session.is_open && now >= session.setup.window_opens)
        open_window(clock_event_now());
    if (!session.knows_runtime && lending_last_return()) {
        session.knows_runtime = true;
        setup_note_runtime();
    }
    if (now >= session.next_flush) {
        flush(false);
        session.next_flush = now + FLUSH_PERIOD;
    }
    callbacks_follow_sites();
    session.on_tick();
}

static void serve(enum session_request request, void (*action)(void))
{
    unsigned count = asked[request];
    if (count == served[request])
        return;
    action();
    served[request] = count;
    bell_ring(&progress);
}

static void save(void)
{
    finish(false);
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void *control(void *unused)
{
    int64_t next_tick = clock_steady() + TICK;
    for (;;) {
        unsigned heard = bell_listen(&new_request);
        if (asked[SESSION_END] || writer_has_given_up() || clock_steady() >= session.window_closes)
            break;
        serve(SESSION_YIELD, yield);
        serve(SESSION_SAVE, save);
        int64_t edge = session.is_open ? session.window_closes : session.setup.window_opens;
        if (!bell_wait(&new_request, heard, earlier(next_tick, edge))) {
            tick();
            next_tick = clock_steady() + TICK;
        }
    }
    /* An ending process is spared all but the flush: CUDA may already be coming down. */
    bool lives_on = !asked[SESSION_END];
    if (session.has_sources)
        sources_end();
    if (lives_on)
        detach();
    callbacks_mute();
    finish(true);
    journal_set_open(false);
    if (lives_on)
        writer_free();
    owner = 0;
    bell_ring(&progress);
    return unused;
}

/* The child has none of our threads, and calling the CUPTI that it inherited would hang it. */
static void disown_in_child(void)
{
    owner = 0;
    callbacks_mute();
    journal_set_open(false);
}

static bool start(struct error *err)
{
    if (!setup_run(cupti_is_wanted, &session.setup, err))
        return false;
    if (session.setup.window_opens <= clock_steady())
        open_window(0);
    pthread_atfork(NULL, NULL, disown_in_child);
    owner = getpid();
    if (thread_start("cudelta", control, err))
        return true;
    owner = 0;
    writer_finish(true);
    return false;
}

bool session_start(void (*on_tick)(void))
{
    struct error err;
    session.on_tick = on_tick;
    is_starting = true;
    bool has_started = start(&err);
    is_starting = false;
    if (has_started)
        return true;
    say(RECORDING_FAILED "%s", err.message);
    journal_set_open(false);
    if (session.setup.is_attached)
        capture_detach();
    return false;
}

bool session_ask(enum session_request request, int64_t deadline)
{
    if (request == SESSION_YIELD && !is_starting)
        cupti_is_wanted = true;
    /* The pid is for vfork and clone, which run no fork handlers. */
    if (!owner || owner != getpid() || is_starting)
        return true;
    unsigned count = ++asked[request];
    bell_ring(&new_request);
    for (;;) {
        unsigned heard = bell_listen(&progress);
        if (!owner || served[request] >= count)
            return true;
        if (!bell_wait(&progress, heard, deadline))
            return false;
    }
}
