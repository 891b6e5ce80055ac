#include "tests/tracer/profiler.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include <cupti_activity.h>
#include <cupti_callbacks.h>

#define CUPTI(scope, name) ((__typeof__(name) *)dlsym(scope, #name))

static void *library;
static _Alignas(8) uint8_t buffer[1 << 20];
static atomic_int kernels, foreign_buffers;
static CUptiResult subscribed;

static void request(uint8_t **bytes, size_t *size, size_t *max_records)
{
    *bytes = buffer;
    *size = sizeof buffer;
    *max_records = 0;
}

static void complete(CUcontext context, uint32_t stream, uint8_t *bytes, size_t size, size_t used)
{
    (void)context, (void)stream, (void)size;
    CUpti_Activity *record = NULL;
    foreign_buffers += bytes != buffer;
    while (bytes == buffer && CUPTI(library, cuptiActivityGetNextRecord)(bytes, used, &record) == 0)
        kernels += record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
}

static void ignore(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    (void)unused, (void)domain, (void)id, (void)data;
}

static void open_library(void)
{
    library = dlopen(getenv("CUDELTA_CUPTI"), RTLD_NOW | RTLD_GLOBAL);
    if (!library)
        abort();
}

/* It carries on without the subscription, as the real one does. */
static void start_through(void *scope)
{
    CUpti_SubscriberHandle handle;
    subscribed = CUPTI(scope, cuptiSubscribe)(&handle, ignore, NULL);
    CUPTI(scope, cuptiActivityRegisterCallbacks)(request, complete);
    CUPTI(scope, cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

void profiler_start(void)
{
    open_library();
    start_through(RTLD_DEFAULT);
}

void profiler_start_unseen(void)
{
    open_library();
    start_through(library);
}

void profiler_stop(void)
{
    CUPTI(library, cuptiActivityDisable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    CUPTI(library, cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    printf("%s, %d kernels, %d foreign buffers\n",
           subscribed == CUPTI_SUCCESS ? "subscribed" : "refused", kernels, foreign_buffers);
}

void profiler_finalize(void)
{
    CUPTI(library, cuptiFinalize)();
}

void profiler_print_enabled(void)
{
    open_library();
    int (*count)(void) = dlsym(library, "stand_in_count_enabled");
    printf("%d\n", count());
}
