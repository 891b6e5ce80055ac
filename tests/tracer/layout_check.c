/* It compiles only if the tracer's view of CUPTI's records agrees with the headers at hand. */
#include <stddef.h>

#include <cupti_version.h>

#include "tracer/cupti/layout.h"
#include "tracer/deep/profiler_api.h"

#define SAME_AS(ours, our_field, theirs, field)                                                    \
    _Static_assert(offsetof(ours, our_field) == offsetof(theirs, field) &&                         \
                       sizeof(((ours *)0)->our_field) == sizeof(((theirs *)0)->field),             \
                   #theirs "." #field " has moved");
#define SAME(ours, theirs, field) SAME_AS(ours, field, theirs, field)
#define EQUAL(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #theirs " has changed");

/* clang-format off */
#define TIMES(ours, theirs) SAME(ours, theirs, start) SAME(ours, theirs, end)
#define WORK(ours, theirs) TIMES(ours, theirs) \
    SAME(ours, theirs, correlationId) SAME(ours, theirs, deviceId) SAME(ours, theirs, streamId)
#define KERNEL_FIELDS(ours, theirs) WORK(ours, theirs) SAME(ours, theirs, name) \
    SAME(ours, theirs, gridX) SAME(ours, theirs, gridY) SAME(ours, theirs, gridZ) \
    SAME(ours, theirs, blockX) SAME(ours, theirs, blockY) SAME(ours, theirs, blockZ) \
    SAME(ours, theirs, staticSharedMemory) SAME(ours, theirs, dynamicSharedMemory) \
    SAME(ours, theirs, registersPerThread)
#define COPY_FIELDS(ours, theirs) WORK(ours, theirs) SAME(ours, theirs, bytes) \
    SAME(ours, theirs, copyKind) SAME(ours, theirs, srcKind) SAME(ours, theirs, dstKind)
#define MEMSET_FIELDS(ours, theirs) WORK(ours, theirs) \
    SAME(ours, theirs, bytes) SAME(ours, theirs, memoryKind)
#define MIGRATION_FIELDS(ours, theirs) TIMES(ours, theirs) SAME(ours, theirs, counterKind) \
    SAME(ours, theirs, value) SAME(ours, theirs, srcId) SAME(ours, theirs, dstId)
#define DEVICE_FIELDS(ours, theirs) \
    SAME(ours, theirs, name) SAME(ours, theirs, id) SAME(ours, theirs, uuid) \
    SAME(ours, theirs, computeCapabilityMajor) SAME(ours, theirs, computeCapabilityMinor) \
    SAME(ours, theirs, numMultiprocessors) SAME(ours, theirs, globalMemorySize) \
    SAME(ours, theirs, maxWarpsPerMultiprocessor) SAME(ours, theirs, maxBlocksPerMultiprocessor) \
    SAME(ours, theirs, maxRegistersPerMultiprocessor) \
    SAME(ours, theirs, maxSharedMemoryPerMultiprocessor)

#define KERNEL(theirs) KERNEL_FIELDS(CUpti_ActivityKernel4, theirs)
#define COPY(theirs) COPY_FIELDS(CUpti_ActivityMemcpy, theirs)
#define PEER_COPY(theirs) COPY_FIELDS(struct peer_copy, theirs)
#define MEMSET(theirs) MEMSET_FIELDS(CUpti_ActivityMemset, theirs)
#define GRAPH(theirs) WORK(struct later_graph_trace, theirs) \
    SAME(struct later_graph_trace, theirs, graphId)
#define DEVICE(theirs) DEVICE_FIELDS(CUpti_ActivityDevice2, theirs) \
    SAME(struct later_device, theirs, isCudaVisible)

#if CUPTI_API_VERSION >= 14 /* 11.1 */
KERNEL(CUpti_ActivityKernel5)
COPY(CUpti_ActivityMemcpy4)
PEER_COPY(CUpti_ActivityMemcpyPtoP)
PEER_COPY(CUpti_ActivityMemcpyPtoP3)
MEMSET(CUpti_ActivityMemset3)
EQUAL(LATER_ERROR_MULTIPLE_SUBSCRIBERS, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
#endif

#if CUPTI_API_VERSION >= 18 /* 11.8 */
KERNEL(CUpti_ActivityKernel6)
KERNEL(CUpti_ActivityKernel7)
KERNEL(CUpti_ActivityKernel8)
COPY(CUpti_ActivityMemcpy5)
PEER_COPY(CUpti_ActivityMemcpyPtoP4)
MEMSET(CUpti_ActivityMemset4)
DEVICE(CUpti_ActivityDevice4)
GRAPH(CUpti_ActivityGraphTrace)
TIMES(struct later_jit, CUpti_ActivityJit)
EQUAL(LATER_KIND_JIT, CUPTI_ACTIVITY_KIND_JIT)
EQUAL(LATER_KIND_GRAPH_TRACE, CUPTI_ACTIVITY_KIND_GRAPH_TRACE)
#endif

#if CUPTI_API_VERSION >= 22 /* 12.4 */
KERNEL(CUpti_ActivityKernel9)
DEVICE(CUpti_ActivityDevice5)
GRAPH(CUpti_ActivityGraphTrace2)
TIMES(CUpti_ActivityOverhead, CUpti_ActivityOverhead3)
SAME(CUpti_ActivityOverhead, CUpti_ActivityOverhead3, overheadKind)
SAME(struct later_overhead, CUpti_ActivityOverhead3, overheadData)
EQUAL(LATER_OVERHEAD_MODULE_LOADING, CUPTI_ACTIVITY_OVERHEAD_RUNTIME_TRIGGERED_MODULE_LOADING)
EQUAL(LATER_OVERHEAD_FUNCTION_LOADING, CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING)
EQUAL(LATER_OVERHEAD_COMMAND_BUFFER_FULL, CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL)
#endif

#if CUPTI_API_VERSION >= 26 /* 12.8 */
COPY(CUpti_ActivityMemcpy6)
MIGRATION_FIELDS(CUpti_ActivityUnifiedMemoryCounter2, CUpti_ActivityUnifiedMemoryCounter3)
EQUAL(LATER_OVERHEAD_UNIFIED_MEMORY_INIT, CUPTI_ACTIVITY_OVERHEAD_UVM_ACTIVITY_INIT)
#endif

#if CUPTI_API_VERSION >= 130000
KERNEL(CUpti_ActivityKernel10)
#endif

#if CUPTI_API_VERSION >= 130100
KERNEL(CUpti_ActivityKernel11)
#endif

#if CUPTI_API_VERSION >= 130200
DEVICE(CUpti_ActivityDevice6)
#endif

#if CUPTI_API_VERSION >= 26
#include <cupti_pmsampling.h>
#define PM(ours, our_field, theirs, field) SAME_AS(struct ours, our_field, CUpti_PmSampling_##theirs##_Params, field)
PM(pm_availability, image, GetCounterAvailability, pCounterAvailabilityImage)
PM(pm_enable, sampler, Enable, pPmSamplingObject)
PM(pm_configure, trigger, SetConfig, triggerMode)
PM(pm_object, object, Start, pPmSamplingObject)
PM(pm_data_size, size, GetCounterDataSize, counterDataSize)
PM(pm_image, image, CounterDataImage_Initialize, pCounterData)
PM(pm_decode, overflow, DecodeData, overflow)
PM(pm_data_info, completed, GetCounterDataInfo, numCompletedSamples)
PM(pm_sample_info, end, CounterData_GetSampleInfo, endTimestamp)
EQUAL(PM_TRIGGER_TIME, CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL)
#endif
/* clang-format on */
