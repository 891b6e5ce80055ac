/*
 * One binary reads the records of CUDA 10.2 to 13.x, whichever headers built it. No field has ever
 * moved, so records are read through the structs of 10.2, which every later header keeps. What old
 * headers lack is declared here; tests/tracer/layout_check.c compares both with each header set.
 */
#ifndef TRACER_CUPTI_LAYOUT_H
#define TRACER_CUPTI_LAYOUT_H

#include <cupti_activity.h>

/* What cuptiGetVersion gives at least, from the release that has the feature. */
enum {
    VERSION_OLDEST = 12,             /* 10.2 */
    VERSION_TIMESTAMP_CALLBACK = 17, /* 11.6; older ones export the function, undocumented */
    VERSION_VISIBLE_DEVICES = 18,    /* 11.8 */
    VERSION_GRAPH_TRACE = 18,        /* 11.8 */
    VERSION_OVERHEAD_DATA = 22,      /* 12.4 */
    VERSION_OWN_DEVICE_NAME = 130000,
};

enum {
    LATER_KIND_GRAPH_TRACE = 51,
    LATER_KIND_JIT = 52,
    LATER_OVERHEAD_MODULE_LOADING = 4 << 16,
    LATER_OVERHEAD_FUNCTION_LOADING = 5 << 16,
    LATER_OVERHEAD_COMMAND_BUFFER_FULL = 6 << 16,
    LATER_OVERHEAD_UNIFIED_MEMORY_INIT = 8 << 16,
    LATER_ERROR_MULTIPLE_SUBSCRIBERS = 39,
};

struct later_graph_trace {
    uint32_t kind, correlationId;
    uint64_t start, end;
    uint32_t deviceId, graphId, contextId, streamId;
};

struct later_jit {
    uint32_t kind, jitEntryType, jitOperationType, deviceId;
    uint64_t start, end;
};

struct later_device {
    CUpti_ActivityDevice2 base;
    uint8_t isCudaVisible;
};

struct later_overhead {
    CUpti_ActivityOverhead base;
    uint32_t correlationId, reserved;
    void *overheadData;
};

/* The headers renamed this one. */
struct peer_copy {
    uint32_t kind;
    uint8_t copyKind, srcKind, dstKind, flags;
    uint64_t bytes, start, end;
    uint32_t deviceId, contextId, streamId;
    uint32_t srcDeviceId, srcContextId, dstDeviceId, dstContextId;
    uint32_t correlationId;
};

#endif
