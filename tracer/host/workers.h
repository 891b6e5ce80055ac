/*
 * Reads the processes that the program has forked, such as a DataLoader's, while it waits for them.
 * They have the interpreter at the same addresses. Nothing of the tracer runs in them.
 */
#ifndef TRACER_HOST_WORKERS_H
#define TRACER_HOST_WORKERS_H

#include "tracer/host/watch.h"

enum { MAX_WORKERS = 64 };

/* All zeroes is empty. */
struct workers {
    struct worker {
        struct task task;
        struct python_view python;
    } items[MAX_WORKERS];
    size_t count, turn;
    int64_t listed; /* when */
    struct python_reader reader;
};

/* Reads the main thread of one worker, in turn, so the readings add up to the time waited. */
void workers_read(struct workers *workers, struct watch_tools *tools, pid_t waiting_thread,
                  int64_t interval);

#endif
