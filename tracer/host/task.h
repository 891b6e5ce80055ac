/* What the kernel says that a thread is doing. None of this disturbs the thread. */
#ifndef TRACER_HOST_TASK_H
#define TRACER_HOST_TASK_H

#include <time.h>

#include "common/thread_state.h"
#include "tracer/sites/objects.h"
#include "tracer/sites/peek.h"

struct task {
    pid_t child; /* its process, or 0 for this one */
    pid_t id;
    int64_t queued; /* the time that it had spent waiting for a core, when that was last read */
    int64_t owed;   /* of that time, what no reading has stood for yet */
};

struct task_status {
    enum thread_state state;
    uintptr_t sp, pc; /* of a blocked thread; else 0 */
};

enum task_time { TASK_USER_TIME = 1, TASK_ALL_TIME = 2 };

/* The kernel's name for a thread's CPU clock. */
static inline clockid_t task_clock(pid_t id, enum task_time time)
{
    enum { OF_THREAD = 4 };
    return (clockid_t)(~(unsigned)id << 3 | OF_THREAD | time);
}

/* For a thread of this process. Negative once it has ended. */
int64_t task_cpu_time(pid_t id);

/*
 * For a thread that is not on a core now. `interval` is the time that a reading stands for. A wait
 * on a variable of `python`, which may be NULL, is a wait for the GIL.
 */
struct task_status task_read(struct task *task, int64_t interval, const struct object *python);

/* Reads /proc/PID/task/ID/NAME as text, which is empty on failure. */
void task_read_file(const struct task *task, const char *name, char *text, size_t size);

#endif
