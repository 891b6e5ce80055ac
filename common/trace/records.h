/* What a trace records. Traces store the numbers of these enums: only append. */
#ifndef COMMON_TRACE_RECORDS_H
#define COMMON_TRACE_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/thread_state.h"

/* Whose chunks these are. */
struct trace_origin {
    uint64_t run;   /* the same in every process of one run */
    uint64_t host;  /* the same in every process that shares a CLOCK_MONOTONIC */
    uint64_t image; /* random, and drawn again after fork or exec */
};

/* Two clocks, read one straight after the other. */
struct trace_clocks {
    int64_t wall;   /* CLOCK_REALTIME */
    int64_t steady; /* CLOCK_MONOTONIC */
};

/* The clock that all times of a process are on, in nanoseconds. */
enum trace_clock { TRACE_CLOCK_STEADY, TRACE_CLOCK_WALL };

/* What was switched on. With the bit set, finding none means that none happened. */
enum trace_holds {
    TRACE_HOLDS_KERNELS = 1 << 0,
    TRACE_HOLDS_COPIES = 1 << 1,
    TRACE_HOLDS_CALLS = 1 << 2,
    TRACE_HOLDS_ALLOCATIONS = 1 << 3,
    TRACE_HOLDS_STARTUP = 1 << 4, /* unset for a planned window that begins later */
};

struct trace_process {
    int64_t pid;
    int64_t rank;  /* or UNKNOWN */
    int64_t start; /* when the process began; or UNKNOWN */
    const char *name;
    const char *host;
    enum trace_clock clock;
    unsigned holds; /* bits of enum trace_holds */
};

/* Numbers are 0 where unknown. */
struct trace_device {
    const char *name;
    uint32_t number; /* as trace_op has it */
    uint32_t capability_major, capability_minor;
    uint32_t multiprocessors;
    uint32_t max_warps, max_blocks, max_registers, max_shared_bytes; /* per multiprocessor */
    int64_t memory_bytes;
};

enum trace_work_kind {
    TRACE_KERNEL, /* a graph's kernel nodes too, with the correlation ID of the graph's launch */
    TRACE_COPY,
    TRACE_MEMSET,
    TRACE_MIGRATION,
    TRACE_GRAPH, /* a whole graph as one unit */
};

enum trace_direction {
    TRACE_DIRECTION_UNKNOWN,
    TRACE_HOST_TO_DEVICE,
    TRACE_DEVICE_TO_HOST,
    TRACE_DEVICE_TO_DEVICE,
    TRACE_HOST_TO_HOST,
    TRACE_PEER_TO_PEER,
};

enum trace_memory {
    TRACE_MEMORY_UNKNOWN,
    TRACE_PAGEABLE,
    TRACE_PINNED,
    TRACE_DEVICE,
    TRACE_MANAGED,
    TRACE_MAPPED,
};

/* A piece of GPU work. What does not apply to its kind is 0 or NULL. */
struct trace_op {
    int64_t start, end;
    uint32_t correlation; /* 0 for none */
    uint32_t device, stream;
    enum trace_work_kind kind;
    const char *name; /* of a kernel or a graph */
    uint32_t grid[3], block[3];
    uint32_t registers;    /* per thread */
    uint32_t shared_bytes; /* per block, static and dynamic together */
    int64_t bytes;         /* of a copy, memset or migration */
    enum trace_direction direction;
    enum trace_memory source, destination;
};

struct trace_call {
    int64_t start, end;
    const char *name;
    uint32_t thread;
    uint32_t correlation; /* 0 for none */
};

/*
 * An NVTX range. One that outlasts a chunk is added with is_open set, once or in every chunk, and
 * again when it closes; its thread, name and start tell a reader that these are one range.
 */
struct trace_range {
    int64_t start, end; /* an open range has no end */
    const char *name;
    uint32_t thread;
    bool is_open;
};

/* Whose code a frame runs. A trace says so only where the file's path cannot. */
enum trace_owner { TRACE_OWNER_BY_PATH, TRACE_OWNER_USER, TRACE_OWNER_LIBRARY };

struct trace_frame {
    const char *file; /* the source file, or for native code the library */
    const char *function;
    uint32_t line; /* 0 for native code */
    enum trace_owner owner;
    const char *module;  /* on the `forward` of an nn.Module, its class */
    const char *package; /* by the name that imports it; goes with `owner` */
};

/* What a thread of the program was doing, from `time` until its next reading. */
struct trace_reading {
    int64_t time, duration;
    uint32_t count; /* of the equal readings that this one stands for */
    uint32_t thread;
    enum thread_state state;
    enum thread_activity activity;
    bool is_worker; /* the thread is of a child process, read while this one waited for it */
};

struct trace_allocation {
    int64_t time;
    int64_t bytes; /* or UNKNOWN */
    enum trace_memory memory;
    bool is_release;
};

enum trace_pause_kind {
    TRACE_PAUSE_JIT,
    TRACE_PAUSE_LOADING,
    TRACE_PAUSE_TRACER,
};

#endif
