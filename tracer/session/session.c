#include "tracer/session/session.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tracer/base/say.h"
#include "tracer/base/thread.h"
#include "tracer/cupti/callbacks.h"
#include "tracer/cupti/decode.h"
#include "tracer/output/journal.h"
#include "tracer/output/mailbox.h"
#include "tracer/session/identity.h"
#include "tracer/session/requests.h"
#include "tracer/session/window.h"

#define TICK (100 * MILLISECOND)
#define NEVER INT64_MAX

/* The control thread alone uses this, once it has started. */
static struct {
    struct setup setup;
    struct session_hooks hooks;
    int64_t opens, closes; /* the window of the process's own trace */
    int64_t delay_ends;
    int64_t next_tick, next_thread_count;
    bool has_cupti, is_over;
} session = {.opens = NEVER, .closes = NEVER};

static _Atomic pid_t owner; /* 0 without a session, and after its end */
static atomic_bool cupti_is_wanted;

/*
 * The thread that drives CUPTI, whose calls can come back through the wrappers in entry/. It is no
 * thread-local variable, since reading one of those can call malloc, even in a signal handler.
 */
static _Atomic pid_t driving_thread;

/* A request is served once its count here has caught up with the count asked. */
static atomic_uint asked[SESSION_YIELD + 1], served[SESSION_YIELD + 1];
static struct bell new_request, progress;

static pid_t this_thread(void)
{
    return (pid_t)syscall(SYS_gettid);
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static bool open_trace(bool is_late, struct error *err)
{
    int64_t duration = session.setup.plan.options.duration_ns;
    struct window_plan plan = {.is_late = is_late, .cupti_is_taken = cupti_is_wanted};
    plan.from = clock_steady() < session.delay_ends ? session.delay_ends : 0;
    session.opens = NEVER;
    if (!window_open(&session.setup, plan, err))
        return false;
    session.closes = duration ? (plan.from ? plan.from : clock_steady()) + duration : NEVER;
    return true;
}

static void tell_of_early_end(void)
{
    static bool has_told;
    struct error err;
    struct window_plan empty = {.is_late = true, .is_empty = true};
    if (has_told || (session.opens == NEVER && clock_steady() >= session.delay_ends))
        return;
    has_told = true;
    journal_warn("the program ended before --delay had passed, so nothing was recorded");
    if (!window_is_open() && window_open(&session.setup, empty, &err))
        (void)!window_close(true, &err); /* the writer has said why */
}

static void save(void)
{
    requests_finish(true);
    tell_of_early_end();
    if (window_is_open())
        window_save();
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

static void tick(void)
{
    const struct recording_options *options = &session.setup.plan.options;
    struct error err;
    int64_t now = clock_steady();
    session.next_tick = now + TICK;
    if (now >= session.opens && !open_trace(true, &err)) {
        say(RECORDING_FAILED "%s", err.message);
        session.is_over = true;
    }
    if (options->on_demand || (options->keep_bytes && session.setup.has_driver))
        session.next_tick =
            earlier(session.next_tick, requests_tick(&session.setup, cupti_is_wanted));
    if (!session.has_cupti && cupti.version) {
        session.has_cupti = true;
        session.hooks.on_late_load();
    }
    if (window_is_open())
        window_tick();
    session.hooks.on_tick();
    /* A process ends with its last thread, which must not be one of ours. */
    if (now >= session.next_thread_count) {
        session.is_over |= identity_program_has_no_thread();
        session.next_thread_count = now + SECOND;
    }
}

static bool goes_on(void)
{
    return !asked[SESSION_END] && !session.is_over && clock_steady() < session.closes &&
           (session.setup.plan.options.on_demand || !writer_has_given_up());
}

static void *control(void *unused)
{
    struct error err;
    driving_thread = this_thread();
    for (unsigned heard; heard = bell_listen(&new_request), goes_on();) {
        serve(SESSION_YIELD, window_yield);
        serve(SESSION_SAVE, save);
        int64_t edge = earlier(session.opens, session.closes);
        if (!bell_wait(&new_request, heard, earlier(session.next_tick, edge)))
            tick();
    }
    bool lives_on = !asked[SESSION_END];
    requests_finish(lives_on);
    mailbox_close();
    if (!writer_has_given_up())
        tell_of_early_end();
    if (window_is_open())
        (void)!window_close(lives_on, &err); /* the writer has said why */
    journal_set_state(JOURNAL_CLOSED);
    if (lives_on)
        machine_close(session.setup.plan.machine);
    owner = 0;
    bell_ring(&progress);
    return unused;
}

/* The child has none of our threads, and calling the CUPTI that it inherited would hang it. */
static void disown_in_child(void)
{
    owner = 0;
    callbacks_mute();
    journal_set_state(JOURNAL_CLOSED);
    mailbox_close();
}

static bool start(struct error *err)
{
    const struct recording_options *options = &session.setup.plan.options;
    if (!setup_run(&session.setup, err))
        return false;
    session.delay_ends = session.setup.started + (session.setup.may_trace ? options->delay_ns : 0);
    /* A CUPTI that cannot come late records from the start, and the writer leaves that out. */
    if (!options->on_demand)
        session.opens =
            session.delay_ends > clock_steady() && capture_may_come_late(&session.setup.capture)
                ? session.delay_ends
                : 0;
    if (session.opens <= clock_steady() && !open_trace(false, err))
        return false;
    session.has_cupti = cupti.version != 0;
    session.setup.capture.on_load = session.hooks.on_late_load;
    pthread_atfork(NULL, NULL, disown_in_child);
    owner = getpid();
    if (thread_start("cudelta", control, err))
        return true;
    owner = 0;
    struct error ignored;
    if (window_is_open())
        (void)!window_close(true, &ignored);
    return false;
}

bool session_start(struct session_hooks hooks)
{
    struct error err;
    pid_t starter = this_thread();
    session.hooks = hooks;
    driving_thread = starter;
    bool has_started = start(&err);
    atomic_compare_exchange_strong(&driving_thread, &starter, 0);
    if (has_started)
        return true;
    say(RECORDING_FAILED "%s", err.message);
    journal_set_state(JOURNAL_CLOSED);
    return false;
}

bool session_ask(enum session_request request, int64_t deadline)
{
    if (driving_thread == this_thread())
        return true;
    if (request == SESSION_YIELD)
        cupti_is_wanted = true;
    /* The pid is for vfork and clone, which run no fork handlers. */
    if (!owner || owner != getpid())
        return true;
    unsigned count = ++asked[request];
    bell_ring(&new_request);
    for (;;) {
        unsigned heard = bell_listen(&progress);
        if (!owner || served[request] >= count)
            return true;
        if (!bell_wait(&progress, heard, deadline))
            break;
    }
    if (request == SESSION_YIELD)
        decode_forbid();
    return false;
}
