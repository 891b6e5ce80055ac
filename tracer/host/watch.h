/* Reads one thread of this process again and again, and hands its readings on. */
#ifndef TRACER_HOST_WATCH_H
#define TRACER_HOST_WATCH_H

#include "tracer/host/python_threads.h"
#include "tracer/host/snapshots.h"
#include "tracer/host/task.h"

/* What all watches share. */
struct watch_tools {
    const struct python_process *python; /* NULL where there is none, or no more */
    struct python_reader reader;
    struct unwinder unwinder;
    struct stack stack, joined;
    uintptr_t words[SNAPSHOT_BYTES / sizeof(uintptr_t)];
};

/* All zeroes but for the task's ID is a new one. */
struct watch {
    struct task task;
    struct python_view python; /* its thread is NULL for one that Python does not know */
    int64_t cpu_time;
    struct trace_reading open; /* the latest, whose end is not known yet; its count is 0 if none */
    struct stack stack;        /* that reading's */

    struct snapshot *snapshot;
    int64_t asked, signal_checked; /* when */
    bool takes_signal;
    /* The readings that wait for the snapshot, of a thread with no Python frames. */
    struct trace_reading on_core, off_core;
    /* Where a thread with Python frames was last seen, in the native call that it is still in. */
    size_t native_count;
    uintptr_t native[STACK_MAX_NATIVE];
};

/* False once the thread has ended. */
bool watch_read(struct watch *watch, struct watch_tools *tools, int64_t interval);

/* Hands on what it still holds. */
void watch_close(struct watch *watch, struct watch_tools *tools);

#endif
