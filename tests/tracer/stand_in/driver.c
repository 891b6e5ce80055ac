#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cupti_driver_cbid.h>

#include "tests/tracer/stand_in/stand_in.h"

enum { SECOND = 1000000000, LATENCY_NS = 3000, NOT_INITIALIZED = 3, NO_DEVICE = 100 };

struct stand_in_kernel stand_in_kernel;

static const struct stand_in_tool *_Atomic tool;
static _Atomic int64_t busy_until;
static const char *fault;
static atomic_bool has_started;

__attribute__((constructor)) static void read_fault(void)
{
    fault = getenv("STAND_IN_FAULT");
}

bool stand_in_has_fault(const char *name)
{
    return fault && strcmp(fault, name) == 0;
}

bool stand_in_has_started(void)
{
    return has_started;
}

int stand_in_driver_version(void)
{
    const char *version = getenv("STAND_IN_DRIVER");
    return version ? (int)strtol(version, NULL, 10) : 13000;
}

void stand_in_attach(const struct stand_in_tool *attached)
{
    tool = attached;
}

int64_t stand_in_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t stand_in_busy_until(void)
{
    return busy_until;
}

static void inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path && !stand_in_has_fault("no injection") ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) = library ? dlsym(library, "InitializeInjection") : NULL;
    if (initialize && !initialize())
        abort();
}

int cuInit(unsigned flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, inject);
    has_started = true;
    return flags || stand_in_has_fault("no gpu") ? NO_DEVICE : 0;
}

static void schedule(struct stand_in_call *call, int64_t ns)
{
    int64_t free_at = busy_until;
    do {
        int64_t earliest = stand_in_now() + LATENCY_NS;
        call->work_start = free_at > earliest ? free_at : earliest;
        call->work_end = call->work_start + ns;
    } while (!atomic_compare_exchange_weak(&busy_until, &free_at, call->work_end));
}

static void wait_for_gpu(void)
{
    int64_t until = busy_until;
    struct timespec time = {until / SECOND, until % SECOND};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) != 0)
        continue;
}

int stand_in_serve(struct stand_in_request request)
{
    int result = cuInit(0);
    const struct stand_in_tool *told = tool;
    struct stand_in_call outer = {
        .domain = STAND_IN_RUNTIME_API, .id = request.runtime_id, .arguments = request.arguments};
    struct stand_in_call inner = {.domain = STAND_IN_DRIVER_API,
                                  .id = request.driver_id,
                                  .arguments = request.arguments,
                                  .is_nested = outer.id != 0,
                                  .work = request.work};
    if (told && outer.id)
        told->enter(&outer);
    inner.correlation = outer.correlation;
    if (told)
        told->enter(&inner);
    if (request.work_ns)
        schedule(&inner, request.work_ns);
    if (request.waits)
        wait_for_gpu();
    if (told)
        told->leave(&inner);
    if (told && outer.id)
        told->leave(&outer);
    return result;
}

/* 0 past the last. */
static int architecture_of(int device)
{
    const char *gpus = getenv("STAND_IN_GPUS");
    char *rest = (char *)(gpus ? gpus : "90");
    long sm = 0;
    for (int i = 0; i <= device; i++)
        sm = strtol(rest, &rest, 10);
    return (int)sm;
}

int cuDeviceGetCount(int *count)
{
    for (*count = 0; architecture_of(*count);)
        ++*count;
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    enum { MAJOR = 75 };
    *value = attribute == MAJOR ? architecture_of(device) / 10 : architecture_of(device) % 10;
    return 0;
}

/* The rest is what `cudelta doctor` calls. Arguments that mean nothing here are left off. */

int cuLaunchKernel(void)
{
    return stand_in_serve(
        (struct stand_in_request){.driver_id = CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                  .work = STAND_IN_KERNEL,
                                  .work_ns = 1000});
}

int cuCtxSynchronize(void)
{
    return stand_in_serve((struct stand_in_request){
        .driver_id = CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, .waits = true});
}

int cuDriverGetVersion(int *version)
{
    *version = stand_in_driver_version();
    return 0;
}

int cuCtxGetCurrent(void)
{
    return has_started ? 0 : NOT_INITIALIZED;
}

int cuGetErrorName(int result, const char **name)
{
    *name = result == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : NULL;
    return 0;
}

int cuDeviceGetName(char *name, int size)
{
    snprintf(name, (size_t)size, "Stand-in GPU");
    return 0;
}

static int succeed(void)
{
    return 0;
}

#define SUCCEEDS(name) int name(void) __attribute__((alias("succeed")))
SUCCEEDS(cuDeviceGet);
SUCCEEDS(cuDevicePrimaryCtxRetain);
SUCCEEDS(cuCtxSetCurrent);
SUCCEEDS(cuModuleLoadData);
SUCCEEDS(cuModuleGetFunction);
