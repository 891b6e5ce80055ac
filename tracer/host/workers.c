#include "tracer/host/workers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tracer/base/clock.h"
#include "tracer/host/readings.h"

#define LIST_PERIOD (100 * MILLISECOND)

enum { MAX_THREADS = 64 };

/* NULL for a child that has become another program, where these addresses hold nothing. */
static const char *find_main_thread(const struct python_process *python, pid_t child)
{
    const struct memory memory = {.child = child};
    const char *thread = python_first_thread(python, &memory);
    for (int i = 0; thread && i < MAX_THREADS; i++, thread = python_next_thread(&memory, thread))
        if (python_thread_id(python, &memory, thread) == child)
            return thread;
    return NULL;
}

static void add_children(struct workers *workers, const struct python_process *python, pid_t parent)
{
    char list[MAX_WORKERS * 8], *at = list;
    task_read_file(&(struct task){.id = parent}, "children", list, sizeof list);
    /* A number with no space after it was cut off. */
    for (pid_t child; (child = (pid_t)strtol(at, &at, 10)) > 0 && *at == ' ';) {
        const char *thread = workers->count < MAX_WORKERS ? find_main_thread(python, child) : NULL;
        if (!thread)
            continue;
        struct worker *worker = &workers->items[workers->count++];
        if (worker->task.id != child)
            *worker = (struct worker){.task = {.child = child, .id = child}};
        worker->python.thread = thread;
    }
}

void workers_read(struct workers *workers, struct watch_tools *tools, pid_t waiting_thread,
                  int64_t interval)
{
    const struct python_process *python = tools->python;
    int64_t now = clock_steady();
    if (now - workers->listed > LIST_PERIOD) {
        workers->count = 0;
        workers->listed = now;
        add_children(workers, python, waiting_thread);
        if (waiting_thread != getpid())
            add_children(workers, python, getpid());
    }
    if (workers->count == 0)
        return;
    struct worker *worker = &workers->items[workers->turn++ % workers->count];
    struct trace_reading reading = {
        .time = now,
        .duration = interval,
        .count = 1,
        .thread = (uint32_t)worker->task.id,
        .state =
            task_read(&worker->task, interval * (int64_t)workers->count, &python->binary).state,
        .is_worker = true,
    };
    python_thread_read(python, &workers->reader, worker->task.child, &worker->python,
                       &tools->stack);
    reading.activity = worker->python.is_collecting ? ACTIVITY_GARBAGE_COLLECTION : ACTIVITY_NONE;
    if (tools->stack.size > 0)
        readings_add(&reading, &tools->stack);
}
