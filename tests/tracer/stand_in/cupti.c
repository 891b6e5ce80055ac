/* The stand-in CUPTI's switches, and the callbacks and records that it makes of the driver's calls.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>

#include "tests/tracer/stand_in/activity.h"
#include "tests/tracer/stand_in/counters.h"
#include "tests/tracer/stand_in/stand_in.h"

enum { DOMAINS = 4, ID_LIMIT = 1024, MULTIPLE_SUBSCRIBERS = 39 };

#define DRIVER(name) [CUPTI_DRIVER_TRACE_CBID_##name] = #name
#define RUNTIME(name) [CUPTI_RUNTIME_TRACE_CBID_##name] = #name

/* It knows only these calls. */
static const char *names[DOMAINS][ID_LIMIT] = {
    [STAND_IN_DRIVER_API] =
        {DRIVER(cuLaunchKernel), DRIVER(cuGraphLaunch), DRIVER(cuMemcpyHtoD_v2),
         DRIVER(cuCtxSynchronize), DRIVER(cuCtxGetCurrent), DRIVER(cuMemAlloc_v2),
         DRIVER(cuMemAllocManaged), DRIVER(cuMemHostAlloc), DRIVER(cuMemFree_v2),
         DRIVER(cuCtxDestroy_v2), DRIVER(cuDevicePrimaryCtxReset), DRIVER(cuMemGetInfo_v2),
         DRIVER(cuModuleLoadData), [STAND_IN_LOAD_LIBRARY_DATA] = "cuLibraryLoadData",
         [STAND_IN_LOAD_LIBRARY_FILE] = "cuLibraryLoadFromFile"},
    [STAND_IN_RUNTIME_API] = {RUNTIME(cudaLaunchKernel_v7000), RUNTIME(cudaGraphLaunch_v10000),
                              RUNTIME(cudaMemcpy_v3020), RUNTIME(cudaDeviceSynchronize_v3020),
                              RUNTIME(cudaDeviceReset_v3020), RUNTIME(cudaGetDevice_v3020),
                              RUNTIME(cudaMalloc_v3020), RUNTIME(cudaMallocManaged_v6000),
                              RUNTIME(cudaHostAlloc_v3020), RUNTIME(cudaFree_v3020),
                              RUNTIME(cudaMemset_v3020), RUNTIME(cudaMemGetInfo_v3020)},
};

static atomic_bool kinds[KIND_LIMIT], recorded[DOMAINS][ID_LIMIT], called_back[DOMAINS][ID_LIMIT];
static _Atomic CUpti_CallbackFunc subscribed;
static uint64_t (*_Atomic client_clock)(void);
static atomic_bool has_system_thread_ids;
static atomic_bool is_late; /* every graph was then made before it came */
static atomic_bool has_subscribed;
static atomic_int graph_launches; /* that are under way */

uint64_t stand_in_timestamp(void)
{
    struct timespec now;
    uint64_t (*clock)(void) = client_clock;
    if (clock)
        return clock();
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t timestamp_of(int64_t steady)
{
    enum { CLOSE_NS = 2000, TRIES = 100 };
    for (int try = 0;; try++) {
        int64_t before = stand_in_now();
        uint64_t now = stand_in_timestamp();
        if (stand_in_now() - before < CLOSE_NS || try == TRIES)
            return now + (uint64_t)(steady - before);
    }
}

static void add_work(int kind, const struct stand_in_call *call, int64_t start, int64_t end)
{
    if (!kinds[kind] || stand_in_has_fault("no kernels"))
        return;
    struct record record = records_first(kind);
    bool is_timed = !stand_in_has_fault("untimed") || call->correlation % 10;
    uint64_t *times = record_times(&record);
    times[0] = is_timed ? timestamp_of(start) : 0;
    times[1] = is_timed ? times[0] + (uint64_t)(end - start) : 0;
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && stand_in_kernel.name) {
        record.kernel.name = stand_in_kernel.name;
        record.kernel.registersPerThread = (uint16_t)stand_in_kernel.registers;
        counters_add_kernel(times[0], times[1]);
    }
    record_set_correlation(&record, call->correlation);
    activity_add(record, end);
}

static void add_graph(const struct stand_in_call *call)
{
    int64_t each = (call->work_end - call->work_start) / STAND_IN_NODES;
    if (RELEASE < 12020 && is_late)
        return;
    add_work(KIND_GRAPH_TRACE, call, call->work_start, call->work_end);
    for (int node = 0; !kinds[KIND_GRAPH_TRACE] && node < STAND_IN_NODES; node++)
        add_work(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, call, call->work_start + node * each,
                 call->work_start + (node + 1) * each);
}

/* They are moved in time, so that the first kernel starts with the call's work. */
static void replay(const struct stand_in_call *call)
{
    uint64_t shift = timestamp_of(call->work_start) -
                     records_first(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL).kernel.start;
    for (size_t i = 0; records_at(i); i++) {
        struct record record = *records_at(i);
        uint64_t *times = record_times(&record);
        if (!times)
            continue;
        times[0] += shift;
        times[1] += shift;
        activity_add(record, 0);
    }
}

static int kind_of(const struct stand_in_call *call)
{
    return call->domain == STAND_IN_DRIVER_API ? CUPTI_ACTIVITY_KIND_DRIVER
                                               : CUPTI_ACTIVITY_KIND_RUNTIME;
}

static void add_call(const struct stand_in_call *call)
{
    struct record record = records_first(kind_of(call));
    record.call.cbid = call->id;
    record.call.start = call->entered;
    record.call.end = stand_in_timestamp();
    record.call.threadId = has_system_thread_ids ? (uint32_t)syscall(SYS_gettid) : 1;
    record.call.correlationId = call->correlation;
    activity_add(record, 0);
}

static void call_back(const struct stand_in_call *call, CUpti_ApiCallbackSite site)
{
    int result = call->id == STAND_IN_LOAD_LIBRARY_DATA && stand_in_has_fault("bad library");
    CUpti_CallbackFunc callback = subscribed;
    if (!callback || !called_back[call->domain][call->id])
        return;
    if (RELEASE < 12000 && call->work == STAND_IN_KERNEL && stand_in_driver_version() >= 12000)
        abort(); /* the real one takes the kernel's handle for a function's */
    callback(NULL, (CUpti_CallbackDomain)call->domain, call->id,
             &(CUpti_CallbackData){.callbackSite = site,
                                   .functionParams = call->arguments,
                                   .functionReturnValue = &result,
                                   .symbolName = stand_in_kernel.name,
                                   .correlationId = call->correlation});
}

static void load_module(const struct stand_in_module *module)
{
    CUpti_CallbackFunc callback = subscribed;
    CUpti_ModuleResourceData data = {.cubinSize = module->size, .pCubin = module->bytes};
    if (module->is_compiled && kinds[KIND_JIT]) {
        struct record record = records_first(KIND_JIT);
        record_times(&record)[0] = stand_in_timestamp() - 1000;
        record_times(&record)[1] = stand_in_timestamp();
        activity_add(record, 0);
    }
    if (callback && called_back[CUPTI_CB_DOMAIN_RESOURCE][CUPTI_CBID_RESOURCE_MODULE_LOADED])
        callback(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                 &(CUpti_ResourceData){.resourceDescriptor = &data});
}

static void enter(struct stand_in_call *call)
{
    static atomic_uint last_correlation = 100; /* above those of the captured records */
    if (!call->is_nested)
        call->correlation = ++last_correlation;
    call_back(call, CUPTI_API_ENTER);
    call->entered = stand_in_timestamp();
    graph_launches += call->work == STAND_IN_GRAPH;
    if (call->work == STAND_IN_GRAPH && stand_in_has_fault("slow graphs"))
        usleep(2000);
}

static void leave(struct stand_in_call *call)
{
    if (call->work == STAND_IN_KERNEL)
        add_work(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, call, call->work_start, call->work_end);
    else if (call->work == STAND_IN_COPY)
        add_work(CUPTI_ACTIVITY_KIND_MEMCPY, call, call->work_start, call->work_end);
    else if (call->work == STAND_IN_GRAPH)
        add_graph(call);
    else if (call->work == STAND_IN_REPLAY)
        replay(call);
    else if (call->work == STAND_IN_MODULE)
        load_module(call->arguments);
    else if (call->work == STAND_IN_RESET)
        activity_discard();
    if (!call->is_nested && (kinds[kind_of(call)] || recorded[call->domain][call->id]))
        add_call(call);
    graph_launches -= call->work == STAND_IN_GRAPH;
    call_back(call, CUPTI_API_EXIT);
}

__attribute__((constructor)) static void start(void)
{
    static const struct stand_in_tool tool = {enter, leave};
    records_load();
    stand_in_attach(&tool);
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = stand_in_has_fault("too old") ? 10 : VERSION;
    return stand_in_has_fault("no version") ? CUPTI_ERROR_UNKNOWN : CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result == CUPTI_ERROR_NOT_INITIALIZED ? "CUPTI_ERROR_NOT_INITIALIZED" : NULL;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    *name = cbid < ID_LIMIT ? names[domain][cbid] : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    if (stand_in_has_fault("crash"))
        raise(SIGKILL);
    if (stand_in_has_fault("no permission"))
        return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    if (stand_in_driver_version() / 1000 < RELEASE / 1000 ||
        (RELEASE >= 13000 && stand_in_has_fault("13 fails")))
        return CUPTI_ERROR_NOT_INITIALIZED;
    if (RELEASE >= 13000 && stand_in_has_fault("13 lacks the device"))
        return CUPTI_ERROR_INVALID_DEVICE;
    if (subscribed || stand_in_has_fault("taken"))
        return (CUptiResult)MULTIPLE_SUBSCRIBERS;
    if (!atomic_exchange(&has_subscribed, true))
        is_late = stand_in_has_started();
    *subscriber = userdata;
    subscribed = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    (void)subscriber;
    subscribed = NULL;
    for (size_t domain = 0; domain < DOMAINS; domain++)
        for (size_t id = 0; id < ID_LIMIT; id++)
            called_back[domain][id] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    (void)subscriber;
    called_back[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type)
{
    has_system_thread_ids = type == CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    if (stand_in_has_fault(kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? "refuses kernels"
                                                                         : "only kernels"))
        return CUPTI_ERROR_NOT_COMPATIBLE;
    kinds[kind] = true;
    if (kind == CUPTI_ACTIVITY_KIND_DEVICE) {
        struct record record = records_first(kind);
        if (RELEASE >= 13000)
            record.device.name = strdup(record.device.name);
        activity_add(record, 0);
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && graph_launches > 0)
        abort(); /* the real one can deadlock with them */
    kinds[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig *config,
                                           uint32_t count)
{
    return config && count ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

/* Every release exports it, and it may be used from 11.6. */
CUptiResult cuptiActivityRegisterTimestampCallback(uint64_t (*funcTimestamp)(void))
{
    if (RELEASE < 11060 || atomic_exchange(&client_clock, funcTimestamp))
        abort();
    return CUPTI_SUCCESS;
}

#if RELEASE >= 12050
/* The real one reports success, yet records nothing if it came after CUDA had started. */
static CUptiResult enable_call(enum stand_in_domain domain, CUpti_CallbackId id, bool enable)
{
    recorded[domain][id] = enable && !is_late;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId cbid, uint8_t enable)
{
    return enable_call(STAND_IN_RUNTIME_API, cbid, enable);
}

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId cbid, uint8_t enable)
{
    return enable_call(STAND_IN_DRIVER_API, cbid, enable);
}
#endif

CUptiResult cuptiFinalize(void)
{
    records_free_names();
    return CUPTI_SUCCESS;
}

/* For the tests: how many kinds of record and callback are still switched on. */
int stand_in_count_enabled(void)
{
    int count = subscribed != NULL;
    for (size_t kind = 0; kind < KIND_LIMIT; kind++)
        count += kinds[kind];
    for (size_t domain = 0; domain < DOMAINS; domain++)
        for (size_t id = 0; id < ID_LIMIT; id++)
            count += recorded[domain][id] + called_back[domain][id];
    return count;
}
