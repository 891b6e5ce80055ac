#include "tracer/cupti/callbacks.h"

#include <errno.h>
#include <pthread.h>

#include "common/array.h"
#include "tracer/base/clock.h"
#include "tracer/base/thread.h"
#include "tracer/cupti/calls.h"
#include "tracer/cupti/gate.h"
#include "tracer/cupti/modules.h"
#include "tracer/deep/deep.h"
#include "tracer/output/journal.h"
#include "tracer/sites/sites.h"

static CUpti_SubscriberHandle subscriber;
static atomic_bool is_active;
static atomic_flag has_managed_memory = ATOMIC_FLAG_INIT;

/* The lock is for changing which callbacks are enabled. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint enabled_kinds;
static unsigned changed_kinds;

/* The runtime call and the driver call that this thread last entered. */
static _Thread_local struct entered {
    uint32_t correlation;
    int64_t time;
} in_runtime, in_driver;

/* Setting this up takes a while, so a program without managed memory is spared it. */
static void trace_migrations(void)
{
    CUpti_ActivityUnifiedMemoryCounterConfig counters[] = {
        {.kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD},
        {.kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH},
    };
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        counters[i].scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES;
        counters[i].enable = 1;
    }
    if (cupti.ActivityConfigureUnifiedMemoryCounter(counters, COUNT_OF(counters)) !=
            CUPTI_SUCCESS ||
        cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) != CUPTI_SUCCESS)
        journal_add_fact("not_checked.migrations", "CUPTI cannot trace them on this platform");
}

static void enter(const struct call *call, const CUpti_CallbackData *data, struct entered *entered)
{
    if (call->allocator && allocator_is_managed(call->allocator) &&
        !atomic_flag_test_and_set(&has_managed_memory))
        trace_migrations();
    if (call->ends_context) {
        deep_hurry();
        cupti.ActivityFlushAll(0);
    }
    if (call->kind == API_LAUNCH && deep_wants_launches()) {
        deep_on_launch(call->launches_kernel && data->symbolName ? data->symbolName : call->name,
                       data->correlationId, data->context);
        callbacks_follow_sites();
    }
    if (sites_wanted() & 1U << call->kind) {
        sites_note(call->kind, data->correlationId);
        callbacks_follow_sites();
    }
    *entered =
        (struct entered){data->correlationId, call->is_timed_by_callback ? clock_event_now() : 0};
}

static void leave(const struct call *call, const CUpti_CallbackData *data,
                  const struct entered *entered)
{
    if ((!call->is_timed_by_callback && !call->allocator) ||
        entered->correlation != data->correlationId)
        return;
    int64_t now = clock_event_now();
    bool succeeded = call_succeeded(data);
    if (call->is_timed_by_callback)
        journal_add(&(struct event){.kind = EVENT_CALL,
                                    .start = entered->time,
                                    .end = now,
                                    .call = {call->name, thread_id(), data->correlationId,
                                             call->launches_kernel && succeeded}});
    struct event event = {
        .kind = EVENT_ALLOCATION, .start = now, .end = now, .allocation.time = now};
    if (call->allocator && succeeded &&
        allocator_read(call->allocator, data->functionParams, &event.allocation))
        journal_add(&event);
}

static void follow_modules(void)
{
    pthread_mutex_lock(&lock);
    if (is_active)
        cupti.EnableCallback(modules_should_show(), subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                             CUPTI_CBID_RESOURCE_MODULE_LOADED);
    pthread_mutex_unlock(&lock);
}

static void follow_call(const struct call *call, bool is_driver, const CUpti_CallbackData *data)
{
    /* The driver calls that a runtime call makes have its ID, and are part of it. */
    if (!is_active || (is_driver && data->correlationId == in_runtime.correlation))
        return;
    struct entered *entered = is_driver ? &in_driver : &in_runtime;
    if (data->callbackSite == CUPTI_API_ENTER)
        enter(call, data, entered);
    else
        leave(call, data, entered);
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *callback_data)
{
    (void)unused;
    int saved_errno = errno;
    const CUpti_CallbackData *data = callback_data;
    const struct call *call = calls_find(domain, id);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && is_active)
        modules_on_shown(callback_data);
    if (call && call->loads) {
        modules_on_call(call, data);
        follow_modules();
    }
    if (call && call->is_gated)
        (data->callbackSite == CUPTI_API_ENTER ? gate_enter : gate_leave)(id);
    if (call)
        follow_call(call, domain == CUPTI_CB_DOMAIN_DRIVER_API, data);
    errno = saved_errno;
}

CUptiResult callbacks_subscribe(void)
{
    return cupti.Subscribe(&subscriber, on_callback, NULL);
}

void callbacks_unsubscribe(void)
{
    pthread_mutex_lock(&lock);
    callbacks_mute();
    enabled_kinds = 0;
    pthread_mutex_unlock(&lock);
    gate_end();
    cupti.Unsubscribe(subscriber);
}

static bool is_always_needed(const struct call *call)
{
    return call->is_timed_by_callback || call->allocator || call->ends_context || call->is_gated ||
           call->loads;
}

static void enable_if_needed(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const struct call *call)
{
    if (is_always_needed(call))
        cupti.EnableCallback(1, subscriber, domain, id);
}

static void switch_if_changed(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const struct call *call)
{
    if (!is_always_needed(call) && !call->forbids_callback && (changed_kinds & 1U << call->kind))
        cupti.EnableCallback(enabled_kinds >> call->kind & 1, subscriber, domain, id);
}

void callbacks_begin(void)
{
    atomic_flag_clear(&has_managed_memory);
    is_active = true;
    calls_each(enable_if_needed);
    gate_begin();
    follow_modules();
    callbacks_follow_sites();
}

void callbacks_follow_sites(void)
{
    /* A thread that finds the lock taken leaves the change to the next caller. */
    unsigned wanted = sites_wanted() | (unsigned)deep_wants_launches() << API_LAUNCH;
    if (wanted == enabled_kinds || pthread_mutex_trylock(&lock) != 0)
        return;
    if (is_active) {
        changed_kinds = atomic_exchange(&enabled_kinds, wanted) ^ wanted;
        calls_each(switch_if_changed);
    }
    pthread_mutex_unlock(&lock);
}

void callbacks_mute(void)
{
    is_active = false;
}
