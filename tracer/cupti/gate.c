#include "tracer/cupti/gate.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_S = 1, RETRY_US = 10000 };

/* Graph calls share it. A waiting closer holds new ones back, or busy threads would starve it. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static atomic_bool is_on, was_used;
static _Thread_local uint32_t entered; /* the call for which this thread has the lock, or 0 */

static struct timespec in_seconds(int seconds)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += seconds;
    return time;
}

void gate_begin(void)
{
    was_used = false;
    is_on = true;
}

/* A call that had the lock when its callbacks ended would keep it for ever. */
void gate_end(void)
{
    is_on = false;
    gate_close();
    gate_open();
}

/* The wait has a limit, in case CUPTI should itself be waiting for this callback to return. */
void gate_enter(uint32_t call)
{
    if (!is_on || entered)
        return;
    struct timespec deadline = in_seconds(2 * PATIENCE_S);
    if (pthread_rwlock_timedrdlock(&lock, &deadline) != 0)
        return;
    entered = call;
    was_used = true;
    if (!is_on)
        gate_leave(call);
}

void gate_leave(uint32_t call)
{
    if (entered != call)
        return;
    entered = 0;
    pthread_rwlock_unlock(&lock);
}

bool gate_was_used(void)
{
    return was_used;
}

/* A call that lasts may depend on one that is held back, so those are let through now and then. */
void gate_close(void)
{
    for (;; usleep(RETRY_US)) {
        struct timespec deadline = in_seconds(PATIENCE_S);
        if (pthread_rwlock_timedwrlock(&lock, &deadline) == 0)
            return;
    }
}

void gate_open(void)
{
    pthread_rwlock_unlock(&lock);
}
