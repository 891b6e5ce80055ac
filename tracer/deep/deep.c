#include "tracer/deep/deep.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "tracer/base/clock.h"
#include "tracer/base/thread.h"
#include "tracer/code/hash.h"
#include "tracer/cupti/callbacks.h"
#include "tracer/cupti/library.h"
#include "tracer/deep/pm_sampler.h"
#include "tracer/deep/schedule.h"
#include "tracer/output/journal.h"
#include "tracer/pytorch/operands.h"

/* A host can launch many steps in the time that the GPU takes for one. */
#define SHORTEST_STRETCH (10 * MILLISECOND)
#define LONGEST_STRETCH (5 * SECOND)
#define SHORTEST_INTERVAL INT64_C(10000)
#define PATIENCE (2 * SECOND)

static bool is_asked_for;
static atomic_bool is_on, has_thread, is_measuring, is_hurried, wants_launches;
static _Atomic pid_t owner;
static struct bell changed;

/* The lock guards these. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct schedule schedule;
static struct request {
    int64_t start, ns;
    uint32_t device;
} request;
static ARRAY(struct trace_count) counts;

/* While a stretch is being set up: until when launches wait for it. Else 0. */
static _Atomic int64_t held_until;

/* Each is given up after its first failure. Only the thread uses these. */
static bool lacks_counters, lacks_operands;

static void give_up_counters(const struct error *err)
{
    lacks_counters = true;
    journal_warn("--deep has no counters: %s", err->message);
}

/* A count that finds no room is one sample fewer. */
static void keep_count(const struct trace_count *count)
{
    struct error ignored;
    pthread_mutex_lock(&lock);
    (void)ARRAY_PUSH(&counts, &ignored, *count);
    pthread_mutex_unlock(&lock);
}

static bool has_launches_left(void)
{
    pthread_mutex_lock(&lock);
    bool has_left = schedule.launches_left > 0;
    pthread_mutex_unlock(&lock);
    return has_left;
}

static void wait_for_stretch(int64_t earliest, int64_t latest)
{
    for (;;) {
        unsigned heard = bell_listen(&changed);
        int64_t until = has_launches_left() || latest < earliest ? latest : earliest;
        if (!is_on || is_hurried || clock_steady() >= until)
            return;
        bell_wait(&changed, heard, until);
    }
}

static void close_stretch(int64_t start, bool is_last)
{
    int64_t now = clock_event_now();
    journal_add_gap(start, now, GAP_REASON_DEEP);
    pthread_mutex_lock(&lock);
    schedule_close(&schedule, now);
    if (is_last)
        is_on = false;
    wants_launches = is_on && schedule_wants_launches(&schedule);
    pthread_mutex_unlock(&lock);
}

static void measure(struct request asked)
{
    struct pm_sampler sampler = {0};
    struct error err;
    /* Long steps get coarser samples, and only half of the stretch. */
    int64_t interval = asked.ns / 2 / PM_MAX_SAMPLES;
    interval = interval < SHORTEST_INTERVAL ? SHORTEST_INTERVAL : interval;
    callbacks_follow_sites();
    if (!lacks_counters && !pm_sampler_start(&sampler, asked.device, interval, &err))
        give_up_counters(&err);
    /* On any thread, exit() now calls this before it destroys the libraries just loaded. */
    if (!lacks_counters && atexit(deep_end) != 0)
        journal_warn("--deep may disturb an exit() from another thread than the main one");
    if (!lacks_operands && !operands_start(&err)) {
        lacks_operands = true;
        journal_warn("--deep has no operands: %s", err.message);
    }
    bool has_any = !lacks_counters || operands_are_followed();
    int64_t start = clock_steady();
    held_until = 0;
    bell_ring(&changed);

    if (!lacks_counters) {
        wait_for_stretch(start + asked.ns, start + interval * PM_MAX_SAMPLES);
        if (!pm_sampler_stop(&sampler, &err))
            give_up_counters(&err);
    }
    if (operands_are_followed())
        wait_for_stretch(start + asked.ns, start + LONGEST_STRETCH);
    operands_stop();
    close_stretch(asked.start, !has_any);
    if (!lacks_counters && !pm_sampler_read(&sampler, keep_count, &err))
        give_up_counters(&err);
    pm_sampler_close(&sampler);
}

static void *serve(void *unused)
{
    for (;;) {
        unsigned heard = bell_listen(&changed);
        pthread_mutex_lock(&lock);
        struct request asked = request;
        is_measuring = is_on && held_until;
        pthread_mutex_unlock(&lock);
        if (is_measuring) {
            measure(asked);
            is_measuring = held_until;
            bell_ring(&changed);
        } else if (is_on) {
            bell_wait(&changed, heard, clock_steady() + 60 * SECOND);
        } else {
            break;
        }
    }
    has_thread = false;
    bell_ring(&changed);
    return unused;
}

/* With the lock. */
static void ask(struct stretch_plan plan, uint32_t device)
{
    int64_t ns = plan.ns < SHORTEST_STRETCH ? SHORTEST_STRETCH : plan.ns;
    request =
        (struct request){clock_event_now(), ns < LONGEST_STRETCH ? ns : LONGEST_STRETCH, device};
    schedule_open(&schedule, plan, request.start);
    held_until = clock_steady() + PATIENCE;
    is_measuring = wants_launches = true;
    bell_ring(&changed);
}

static uint32_t device_of(void *context)
{
    CUptiResult (*get_device)(void *, uint32_t *) = dlsym(cupti.library, "cuptiGetDeviceId");
    uint32_t device = 0;
    return get_device && get_device(context, &device) == CUPTI_SUCCESS ? device : 0;
}

bool deep_wants_launches(void)
{
    return atomic_load_explicit(&wants_launches, memory_order_relaxed);
}

void deep_on_launch(const char *name, uint32_t correlation, void *context)
{
    uint64_t key = hash_bytes(name, strlen(name));
    struct stretch_plan plan;
    int64_t now = clock_event_now();
    pthread_mutex_lock(&lock);
    bool was_last = schedule.launches_left == 1;
    if (is_on && schedule_launch(&schedule, key, now, &plan))
        ask(plan, device_of(context));
    wants_launches = is_on && schedule_wants_launches(&schedule);
    pthread_mutex_unlock(&lock);
    if (was_last)
        bell_ring(&changed);
    operands_note(correlation);
    /* A short program would be over before the counters were ready. */
    for (unsigned heard; heard = bell_listen(&changed), is_on && clock_steady() < held_until;)
        bell_wait(&changed, heard, held_until);
}

void deep_on_op(struct trace_encoder *encoder, const struct trace_op *op)
{
    (void)encoder;
    if (!is_on || op->kind != TRACE_KERNEL || !op->name || op->start == 0)
        return;
    uint64_t key = hash_bytes(op->name, strlen(op->name));
    struct stretch_plan plan;
    pthread_mutex_lock(&lock);
    if (is_on && schedule_record(&schedule, key, op->start, op->end, &plan))
        ask(plan, op->device);
    pthread_mutex_unlock(&lock);
}

void deep_drain(struct trace_encoder *encoder)
{
    if (!is_asked_for)
        return;
    operands_drain(encoder);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < counts.count; i++)
        trace_add_count(encoder, &counts.items[i]);
    ARRAY_FREE(&counts);
    pthread_mutex_unlock(&lock);
}

void deep_prepare(const struct recording_options *options)
{
    is_asked_for = options->deep;
}

void deep_begin(void)
{
    struct error err;
    if (!is_asked_for || has_thread)
        return;
    pthread_mutex_lock(&lock);
    memset(&schedule, 0, sizeof schedule);
    held_until = 0;
    owner = getpid();
    is_on = has_thread = wants_launches = true;
    pthread_mutex_unlock(&lock);
    callbacks_follow_sites();
    if (thread_start("cudelta-deep", serve, &err))
        return;
    is_on = has_thread = wants_launches = false;
    journal_warn("--deep is off: %s", err.message);
}

static void wait_while(const atomic_bool *condition)
{
    int64_t deadline = clock_steady() + PATIENCE;
    bell_ring(&changed);
    for (unsigned heard; heard = bell_listen(&changed), *condition;)
        if (!bell_wait(&changed, heard, deadline))
            break;
}

void deep_hurry(void)
{
    if (!is_measuring)
        return;
    is_hurried = true;
    wait_while(&is_measuring);
    is_hurried = false;
}

void deep_end(void)
{
    /* A forked child has neither the thread nor a usable lock. */
    if (owner != getpid())
        return;
    pthread_mutex_lock(&lock);
    bool has_measured = !is_on || schedule.stretch_count > 0 || schedule.launches == 0;
    is_on = wants_launches = false;
    pthread_mutex_unlock(&lock);
    wait_while(&has_thread);
    if (!has_measured)
        journal_warn("--deep measured nothing: it needs a loop of five steps and 32 launches");
}

static void end_before_exit(void *unused)
{
    (void)unused;
    deep_end();
}

/*
 * Sampling loads libraries late, so exit() destroys them before it calls the tracer's handler. Only
 * the exiting thread's own destructors come earlier than those of libraries that are yet to load.
 */
__attribute__((constructor)) static void watch_main_thread(void)
{
    int (*at_thread_exit)(void (*)(void *), void *, void *) =
        getenv(VARIABLE_DEEP) ? dlsym(RTLD_DEFAULT, "__cxa_thread_atexit_impl") : NULL;
    if (at_thread_exit && thread_id() == (uint32_t)getpid())
        at_thread_exit(end_before_exit, NULL, &lock);
}
