/*
 * The registers and stack of a running thread, which only a signal can get. It comes from a timer
 * on the thread's own CPU clock, so it never interrupts a thread that waits. For the sampler's
 * thread.
 */
#ifndef TRACER_HOST_SNAPSHOTS_H
#define TRACER_HOST_SNAPSHOTS_H

#include <sys/types.h>

#include "tracer/sites/unwind.h"

enum { SNAPSHOT_BYTES = 64 << 10 };

struct snapshot;

/* Whether the thread lets the signal through. One that blocks it might take it later, in a wait. */
bool snapshot_is_possible(pid_t thread);

/* NULL where the program uses the signal itself, or too many are asked for already. */
struct snapshot *snapshot_ask(pid_t thread);

/* NULL until the thread has run for a tick of the kernel. `time` is on the steady clock. */
const struct thread_image *snapshot_image(const struct snapshot *snapshot, int64_t *time);

/* Whether it has come or not. It takes NULL too. */
void snapshot_release(struct snapshot *snapshot);

#endif
