/*
 * A reading costs as little as the thread allows:
 *
 * 1. A blocked thread whose CPU clock has not moved is where it was, and the readings are joined.
 * 2. A thread whose clock moves between two looks is running. Only for the others is /proc read.
 * 3. Python frames are copied while the thread goes on.
 * 4. Native frames of a running thread need a snapshot, which comes some milliseconds later. It is
 *    asked for where there are no Python frames, or where they have not changed since the last
 *    reading, so a program that is busy in Python gets no signals.
 */
#include "tracer/host/watch.h"

#include <string.h>

#include "common/array.h"
#include "tracer/base/clock.h"
#include "tracer/host/readings.h"

#define LONGEST_JOINED (500 * MILLISECOND)     /* so that a chunk says what happened in its time */
#define UNDER_PYTHON_PERIOD (12 * MILLISECOND) /* there native frames are only a detail */
#define LONGEST_WAIT (100 * MILLISECOND)       /* of running time, for a snapshot */

static bool is_ready(enum thread_state state)
{
    return state == THREAD_RUNNING || state == THREAD_WAITING_FOR_CORE;
}

static void copy_stack(struct stack *to, const struct stack *from)
{
    to->size = from->size;
    memcpy(to->bytes, from->bytes, from->size);
}

static size_t unwind_image(struct watch_tools *tools, const struct thread_image *image,
                           uintptr_t functions[STACK_MAX_NATIVE])
{
    const struct python_process *python = tools->python;
    size_t count = unwind(&tools->unwinder, image, python ? python->evaluator : 0, functions);
    /* How the interpreter got to a native function tells the user nothing. */
    while (python && count > 0 && functions[count - 1] >= python->binary.start &&
           functions[count - 1] < python->binary.end)
        count--;
    return count;
}

static void set_native_stack(struct stack *stack, const uintptr_t *functions, size_t count)
{
    stack->size = 0;
    for (size_t i = 0; i < count; i++)
        stack_add_address(stack, functions[i]);
}

static void ask_for_snapshot(struct watch *watch, int64_t now)
{
    if (watch->snapshot)
        return;
    if (now - watch->signal_checked > LONGEST_WAIT) {
        watch->takes_signal = snapshot_is_possible(watch->task.id);
        watch->signal_checked = now;
    }
    watch->asked = now;
    watch->snapshot = watch->takes_signal ? snapshot_ask(watch->task.id) : NULL;
}

static void drop_snapshot(struct watch *watch)
{
    snapshot_release(watch->snapshot);
    watch->snapshot = NULL;
}

/* Keeps the frames of a snapshot that has come, and gives its time; else 0. */
static int64_t take_snapshot(struct watch *watch, struct watch_tools *tools)
{
    int64_t time;
    const struct thread_image *image = snapshot_image(watch->snapshot, &time);
    if (!image)
        return 0;
    watch->native_count = unwind_image(tools, image, watch->native);
    drop_snapshot(watch);
    return time;
}

static bool is_waiting(const struct watch *watch)
{
    return watch->on_core.count > 0 || watch->off_core.count > 0;
}

/* The readings that waited take the snapshot's time with its stack, since the two go together. */
static void settle_waiting(struct watch *watch, struct watch_tools *tools, bool must)
{
    if (!is_waiting(watch))
        return;
    int64_t time = take_snapshot(watch, tools);
    if (!time && watch->snapshot && !must &&
        watch->on_core.duration + watch->off_core.duration < LONGEST_WAIT)
        return;
    drop_snapshot(watch);
    set_native_stack(&tools->joined, watch->native, time ? watch->native_count : 0);
    struct trace_reading *readings[] = {&watch->on_core, &watch->off_core};
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        readings[i]->time = time ? time : readings[i]->time;
        if (readings[i]->count > 0)
            readings_add(readings[i], &tools->joined);
        *readings[i] = (struct trace_reading){0};
    }
    watch->native_count = 0;
}

static void close_reading(struct watch *watch, struct watch_tools *tools, int64_t now)
{
    struct trace_reading *open = &watch->open;
    if (open->count == 0)
        return;
    open->duration = now - open->time;
    struct trace_reading *waiting =
        open->state == THREAD_RUNNING ? &watch->on_core : &watch->off_core;
    if (!is_ready(open->state) || watch->stack.size > 0) {
        struct stack *joined = &tools->joined;
        set_native_stack(joined, watch->native, watch->native_count);
        memcpy(joined->bytes + joined->size, watch->stack.bytes, watch->stack.size);
        joined->size += watch->stack.size;
        readings_add(open, joined);
    } else if (waiting->count == 0) {
        *waiting = *open;
    } else {
        waiting->count++;
        waiting->duration += open->duration;
    }
    open->count = 0;
}

/* The kernel shows two registers of a blocked thread, which is enough for code without others. */
static void read_blocked_stack(struct watch_tools *tools, struct task_status status)
{
    const char *top = (const char *)status.sp; /* NOLINT(performance-no-int-to-ptr) */
    struct thread_image image = {.pc = status.pc, .sp = status.sp, .bytes = (char *)tools->words};
    image.size = peek_prefix(tools->words, top, sizeof tools->words);
    uintptr_t functions[STACK_MAX_NATIVE];
    set_native_stack(&tools->stack, functions, unwind_image(tools, &image, functions));
}

/* False where it has Python frames that could not be read. */
static bool read_python_stack(struct watch *watch, struct watch_tools *tools)
{
    tools->stack.size = 0;
    watch->python.is_collecting = false;
    return !tools->python || !watch->python.thread ||
           python_thread_read(tools->python, &tools->reader, 0, &watch->python, &tools->stack);
}

/* A wait on a queue or a socket is one for workers, where it is part of these. */
static bool waits_for_workers(const struct stack *stack)
{
    static const char *const files[] = {"/torch/utils/data/dataloader.py",
                                        "/multiprocessing/pool.py"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (memmem(stack->bytes, stack->size, files[i], strlen(files[i])))
            return true;
    return false;
}

static void read_anew(struct watch *watch, struct watch_tools *tools, int64_t now, int64_t interval,
                      bool is_on_core)
{
    struct task_status status = {.state = THREAD_RUNNING};
    if (!is_on_core)
        status = task_read(&watch->task, interval, tools->python ? &tools->python->binary : NULL);
    bool is_sound = read_python_stack(watch, tools);
    struct stack *stack = &tools->stack;
    bool has_python = stack->size > 0;
    bool stays = has_python && is_ready(status.state) && is_ready(watch->open.state) &&
                 stack->size == watch->stack.size &&
                 memcmp(stack->bytes, watch->stack.bytes, stack->size) == 0;
    if (stays && !is_waiting(watch))
        take_snapshot(watch, tools);
    close_reading(watch, tools, now);
    settle_waiting(watch, tools, has_python);
    if (!stays && !is_waiting(watch)) {
        drop_snapshot(watch);
        watch->native_count = 0;
    }
    if ((stays && now - watch->asked > UNDER_PYTHON_PERIOD) ||
        (is_sound && !has_python && is_ready(status.state)))
        ask_for_snapshot(watch, now);
    if (is_sound && !has_python && status.pc)
        read_blocked_stack(tools, status);
    if ((status.state == THREAD_BLOCKED_ON_LOCK || status.state == THREAD_BLOCKED_ON_DEVICE) &&
        waits_for_workers(stack))
        status.state = THREAD_BLOCKED_ON_CHILD;
    copy_stack(&watch->stack, stack);
    watch->open = (struct trace_reading){
        .time = now,
        .count = 1,
        .thread = (uint32_t)watch->task.id,
        .state = status.state,
        .activity = watch->python.is_collecting ? ACTIVITY_GARBAGE_COLLECTION : ACTIVITY_NONE,
    };
}

bool watch_read(struct watch *watch, struct watch_tools *tools, int64_t interval)
{
    int64_t now = clock_steady();
    int64_t before = watch->cpu_time;
    watch->cpu_time = task_cpu_time(watch->task.id);
    if (watch->cpu_time < 0)
        return false;
    struct trace_reading *open = &watch->open;
    if (watch->cpu_time != before || open->count == 0 || is_ready(open->state)) {
        read_anew(watch, tools, now, interval, task_cpu_time(watch->task.id) > watch->cpu_time);
    } else if (now - open->time < LONGEST_JOINED) {
        open->count++;
    } else {
        close_reading(watch, tools, now);
        settle_waiting(watch, tools, true);
        open->time = now;
        open->count = 1;
    }
    return true;
}

void watch_close(struct watch *watch, struct watch_tools *tools)
{
    close_reading(watch, tools, clock_steady());
    settle_waiting(watch, tools, true);
    drop_snapshot(watch);
}
