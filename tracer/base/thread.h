/* The tracer's own threads, and how they are woken. */
#ifndef TRACER_BASE_THREAD_H
#define TRACER_BASE_THREAD_H

#include <stdatomic.h>
#include <stdint.h>

#include "common/error.h"

/* Detached, and with every signal blocked, so that the program's signals reach its own threads. */
MUST_CHECK bool thread_start(const char *name, void *(*run)(void *), struct error *err);

/* How many of those are running. */
int thread_own_count(void);

/* The kernel's ID for the calling thread. */
uint32_t thread_id(void);

/*
 * Wakes waiting threads. Unlike a condition variable it may be used in a signal handler, and unlike
 * a semaphore its deadlines do not move with the wall clock. To miss no ring, listen, then look at
 * the state, then wait. All zeroes is a bell.
 */
struct bell {
    atomic_uint rings;
};

unsigned bell_listen(struct bell *bell);
void bell_ring(struct bell *bell);
/* False once the deadline, which is on the steady clock, has passed. It may return early. */
bool bell_wait(struct bell *bell, unsigned heard, int64_t deadline);

#endif
