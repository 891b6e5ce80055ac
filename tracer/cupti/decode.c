#include "tracer/cupti/decode.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tracer/code/code.h"
#include "tracer/cupti/calls.h"
#include "tracer/cupti/layout.h"
#include "tracer/cupti/library.h"

struct decoder {
    int64_t clock_offset;
    event_sink *sink;
    void *context;
};

/* 0 stays 0: CUPTI could not time the record. */
static int64_t time_of(const struct decoder *decoder, uint64_t timestamp)
{
    return timestamp ? (int64_t)(timestamp - (uint64_t)decoder->clock_offset) : 0;
}

static void emit(const struct decoder *decoder, struct event event, uint64_t start, uint64_t end)
{
    event.start = time_of(decoder, start);
    event.end = time_of(decoder, end);
    decoder->sink(decoder->context, &event);
}

static void emit_op(const struct decoder *decoder, struct trace_op op, uint64_t start, uint64_t end)
{
    op.start = time_of(decoder, start);
    op.end = time_of(decoder, end);
    emit(decoder, (struct event){.kind = EVENT_OP, .op = &op}, start, end);
}

static enum trace_memory memory_of(unsigned kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE:
        return TRACE_PAGEABLE;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
        return TRACE_PINNED;
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC:
        return TRACE_DEVICE;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC:
        return TRACE_MANAGED;
    default:
        return TRACE_MEMORY_UNKNOWN;
    }
}

static enum trace_direction direction_of(unsigned kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return TRACE_HOST_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return TRACE_DEVICE_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
        return TRACE_DEVICE_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return TRACE_HOST_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return TRACE_PEER_TO_PEER;
    default:
        return TRACE_DIRECTION_UNKNOWN;
    }
}

/* The fields that all records of GPU work have, under the same names. */
#define PLACED_LIKE(record)                                                                        \
    .correlation = (record)->correlationId, .device = (record)->deviceId,                          \
    .stream = (record)->streamId
#define COPIED_LIKE(record)                                                                        \
    .kind = TRACE_COPY, .bytes = (int64_t)(record)->bytes,                                         \
    .direction = direction_of((record)->copyKind), .source = memory_of((record)->srcKind),         \
    .destination = memory_of((record)->dstKind)

static void decode_kernel(const struct decoder *decoder, const CUpti_ActivityKernel4 *kernel)
{
    struct trace_op op = {
        PLACED_LIKE(kernel),
        .kind = TRACE_KERNEL,
        .name = kernel->name,
        .grid = {(uint32_t)kernel->gridX, (uint32_t)kernel->gridY, (uint32_t)kernel->gridZ},
        .block = {(uint32_t)kernel->blockX, (uint32_t)kernel->blockY, (uint32_t)kernel->blockZ},
        .registers = kernel->registersPerThread,
        .shared_bytes =
            (uint32_t)kernel->staticSharedMemory + (uint32_t)kernel->dynamicSharedMemory,
    };
    emit_op(decoder, op, kernel->start, kernel->end);
}

static void decode_copy(const struct decoder *decoder, const CUpti_ActivityMemcpy *copy)
{
    emit_op(decoder, (struct trace_op){PLACED_LIKE(copy), COPIED_LIKE(copy)}, copy->start,
            copy->end);
}

static void decode_peer_copy(const struct decoder *decoder, const struct peer_copy *copy)
{
    emit_op(decoder, (struct trace_op){PLACED_LIKE(copy), COPIED_LIKE(copy)}, copy->start,
            copy->end);
}

static void decode_memset(const struct decoder *decoder, const CUpti_ActivityMemset *set)
{
    struct trace_op op = {PLACED_LIKE(set), .kind = TRACE_MEMSET, .bytes = (int64_t)set->bytes,
                          .destination = memory_of(set->memoryKind)};
    emit_op(decoder, op, set->start, set->end);
}

static void decode_graph(const struct decoder *decoder, const struct later_graph_trace *graph)
{
    char name[32];
    snprintf(name, sizeof name, "graph %u", graph->graphId);
    emit_op(decoder, (struct trace_op){PLACED_LIKE(graph), .kind = TRACE_GRAPH, .name = name},
            graph->start, graph->end);
}

static void decode_migration(const struct decoder *decoder,
                             const CUpti_ActivityUnifiedMemoryCounter2 *counter)
{
    struct trace_op op = {.kind = TRACE_MIGRATION,
                          .bytes = (int64_t)counter->value,
                          .source = TRACE_MANAGED,
                          .destination = TRACE_MANAGED};
    if (counter->counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD) {
        op.direction = TRACE_HOST_TO_DEVICE;
        op.device = counter->dstId;
    } else if (counter->counterKind ==
               CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH) {
        op.direction = TRACE_DEVICE_TO_HOST;
        op.device = counter->srcId;
    } else {
        return;
    }
    emit_op(decoder, op, counter->start, counter->end);
}

static void decode_call(const struct decoder *decoder, const CUpti_ActivityAPI *record)
{
    const struct call *call =
        calls_find(record->kind == CUPTI_ACTIVITY_KIND_RUNTIME ? CUPTI_CB_DOMAIN_RUNTIME_API
                                                               : CUPTI_CB_DOMAIN_DRIVER_API,
                   record->cbid);
    /* A forced flush also brings the calls that other threads are still in. */
    if (!call || record->end == 0)
        return;
    struct event event = {.kind = EVENT_CALL,
                          .call = {call->name, record->threadId, record->correlationId,
                                   call->launches_kernel && record->returnValue == 0}};
    emit(decoder, event, record->start, record->end);
}

static void decode_overhead(const struct decoder *decoder, const struct later_overhead *record)
{
    struct event event = {.kind = EVENT_PAUSE};
    switch ((int)record->base.overheadKind) {
    case CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER:
        event.pause = TRACE_PAUSE_JIT;
        code_on_jit(time_of(decoder, record->base.end));
        break;
    case LATER_OVERHEAD_MODULE_LOADING:
    case LATER_OVERHEAD_FUNCTION_LOADING:
        event.pause = TRACE_PAUSE_LOADING;
        break;
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION:
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE:
    case LATER_OVERHEAD_UNIFIED_MEMORY_INIT:
        event.pause = TRACE_PAUSE_TRACER;
        break;
    case LATER_OVERHEAD_COMMAND_BUFFER_FULL:
        if (cupti.version >= VERSION_OVERHEAD_DATA)
            free(record->overheadData); /* it is the client's */
        return;
    default: /* flushes, which happen on other threads than the program's */
        return;
    }
    if (record->base.end != 0)
        emit(decoder, event, record->base.start, record->base.end);
}

static void decode_device(const struct decoder *decoder, const struct later_device *later)
{
    const CUpti_ActivityDevice2 *record = &later->base;
    struct device_event device = {.properties = {
                                      .name = record->name,
                                      .number = record->id,
                                      .capability_major = record->computeCapabilityMajor,
                                      .capability_minor = record->computeCapabilityMinor,
                                      .multiprocessors = record->numMultiprocessors,
                                      .max_warps = record->maxWarpsPerMultiprocessor,
                                      .max_blocks = record->maxBlocksPerMultiprocessor,
                                      .max_registers = record->maxRegistersPerMultiprocessor,
                                      .max_shared_bytes = record->maxSharedMemoryPerMultiprocessor,
                                      .memory_bytes = (int64_t)record->globalMemorySize,
                                  }};
    memcpy(device.uuid, &record->uuid, sizeof device.uuid);
    if (cupti.version < VERSION_VISIBLE_DEVICES || later->isCudaVisible)
        emit(decoder, (struct event){.kind = EVENT_DEVICE, .device = &device}, 0, 0);
    if (cupti.version >= VERSION_OWN_DEVICE_NAME)
        free((void *)record->name); /* it is the client's */
}

static void decode_record(const struct decoder *decoder, int kind, const void *record)
{
    switch (kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    case CUPTI_ACTIVITY_KIND_KERNEL:
        decode_kernel(decoder, record);
        break;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
        decode_call(decoder, record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        decode_copy(decoder, record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        decode_peer_copy(decoder, record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        decode_memset(decoder, record);
        break;
    case LATER_KIND_GRAPH_TRACE:
        decode_graph(decoder, record);
        break;
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
        decode_migration(decoder, record);
        break;
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        decode_overhead(decoder, record);
        break;
    case LATER_KIND_JIT:
        code_on_jit(time_of(decoder, ((const struct later_jit *)record)->end));
        break;
    case CUPTI_ACTIVITY_KIND_DEVICE:
        decode_device(decoder, record);
        break;
    default:
        break;
    }
}

static atomic_bool is_forbidden;

void decode_forbid(void)
{
    is_forbidden = true;
}

bool decode_records(uint8_t *bytes, size_t size, int64_t clock_offset, event_sink *sink,
                    void *context)
{
    struct decoder decoder = {clock_offset, sink, context};
    CUpti_Activity *record = NULL;
    /* Records do not say how long they are; only the library that wrote them knows. */
    while (size > 0 && !is_forbidden &&
           cupti.ActivityGetNextRecord(bytes, size, &record) == CUPTI_SUCCESS)
        decode_record(&decoder, (int)record->kind, record);
    return !is_forbidden;
}
