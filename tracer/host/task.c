#include "tracer/host/task.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/array.h"
#include "common/text.h"
#include "tracer/base/clock.h"

enum { ARGUMENTS = 6, MAX_OWED_READINGS = 4 };

int64_t task_cpu_time(pid_t id)
{
    struct timespec time;
    if (clock_gettime(task_clock(id, TASK_ALL_TIME), &time) != 0)
        return -1;
    return time.tv_sec * SECOND + time.tv_nsec;
}

/* No descriptor is kept, since the host might close it. */
void task_read_file(const struct task *task, const char *name, char *text, size_t size)
{
    char path[64];
    if (task->child)
        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", (int)task->child, (int)task->id, name);
    else
        snprintf(path, sizeof path, "/proc/self/task/%d/%s", (int)task->id, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = file >= 0 ? read(file, text, size - 1) : 0;
    text[count > 0 ? count : 0] = '\0';
    if (file >= 0)
        close(file);
}

/*
 * A thread that is ready but has no core may have lost it to this very reading. So it counts as
 * waiting only in as many readings as its time in the run queue, which the kernel adds up, fills.
 */
static enum thread_state judge_ready(struct task *task, int64_t interval)
{
    char text[80], *rest;
    task_read_file(task, "schedstat", text, sizeof text);
    (void)strtoll(text, &rest, 10);
    int64_t queued = strtoll(rest, NULL, 10);
    task->owed += task->queued ? queued - task->queued : 0;
    task->queued = queued;
    if (task->owed > MAX_OWED_READINGS * interval)
        task->owed = MAX_OWED_READINGS * interval;
    if (task->owed < interval / 2)
        return THREAD_RUNNING;
    task->owed -= interval;
    return THREAD_WAITING_FOR_CORE;
}

static enum thread_state judge_descriptor(const struct task *task, int descriptor)
{
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)task->id, descriptor);
    if (stat(path, &file) != 0)
        return THREAD_UNKNOWN;
    if (S_ISFIFO(file.st_mode))
        return THREAD_BLOCKED_ON_CHILD;
    bool is_stored = S_ISREG(file.st_mode) || S_ISDIR(file.st_mode) || S_ISBLK(file.st_mode);
    return is_stored ? THREAD_BLOCKED_ON_FILE : THREAD_BLOCKED_ON_DEVICE;
}

static enum thread_state judge_poll(const struct task *task, const uintptr_t *arguments)
{
    int first;
    const char *list = (const char *)arguments[0]; /* NOLINT(performance-no-int-to-ptr) */
    if (arguments[1] == 0)
        return THREAD_SLEEPING;
    return peek(&(struct memory){.child = task->child}, &first, list, sizeof first)
               ? judge_descriptor(task, first)
               : THREAD_UNKNOWN;
}

static enum thread_state judge_call(const struct task *task, long number,
                                    const uintptr_t *arguments, const struct object *python)
{
    /* clang-format off */
    switch (number) {
    case SYS_futex: /* every other lock of Python's is on the heap */
        return python && arguments[0] >= python->start && arguments[0] < python->end
                   ? THREAD_WAITING_FOR_GIL : THREAD_BLOCKED_ON_LOCK;
    case SYS_flock: case SYS_fcntl: case SYS_semop: case SYS_semtimedop:
        return THREAD_BLOCKED_ON_LOCK;
    case SYS_nanosleep: case SYS_clock_nanosleep: case SYS_rt_sigsuspend: case SYS_rt_sigtimedwait:
        return THREAD_SLEEPING;
    case SYS_wait4: case SYS_waitid:
        return THREAD_BLOCKED_ON_CHILD;
    case SYS_read: case SYS_readv: case SYS_pread64: case SYS_preadv: case SYS_ioctl:
    case SYS_write: case SYS_writev: case SYS_pwrite64: case SYS_pwritev:
        return judge_descriptor(task, (int)arguments[0]);
    case SYS_openat: case SYS_close: case SYS_fsync: case SYS_fdatasync: case SYS_getdents64:
    case SYS_newfstatat: case SYS_msync:
    case -1: /* a page fault */
        return THREAD_BLOCKED_ON_FILE;
#ifdef SYS_poll
    case SYS_poll:
#endif
    case SYS_ppoll:
        return judge_poll(task, arguments);
#ifdef SYS_select
    case SYS_select:
#endif
    case SYS_pselect6:
        return (int)arguments[0] == 0 ? THREAD_SLEEPING : THREAD_BLOCKED_ON_DEVICE;
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait: case SYS_accept: case SYS_accept4: case SYS_connect:
    case SYS_recvfrom: case SYS_recvmsg: case SYS_recvmmsg: case SYS_sendto: case SYS_sendmsg:
        return THREAD_BLOCKED_ON_DEVICE;
    default:
        return THREAD_UNKNOWN;
    }
    /* clang-format on */
}

/* For kernels without the `syscall` file. The state follows the name, which is in brackets. */
static bool is_ready(const struct task *task)
{
    char text[64];
    task_read_file(task, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end && text_starts_with(name_end, ") R");
}

/* The file reads "running", or "NUMBER ARGUMENTS... SP PC", or in a page fault "-1 SP PC". */
struct task_status task_read(struct task *task, int64_t interval, const struct object *python)
{
    char text[200], *at;
    task_read_file(task, "syscall", text, sizeof text);
    if (text[0] ? text[0] == 'r' : is_ready(task))
        return (struct task_status){.state = judge_ready(task, interval)};
    long number = strtol(text, &at, 10);
    if (at == text)
        return (struct task_status){.state = THREAD_UNKNOWN};
    uintptr_t arguments[ARGUMENTS] = {0};
    for (int i = 0; number >= 0 && i < ARGUMENTS; i++)
        arguments[i] = strtoumax(at, &at, 16);
    struct task_status status = {.state = judge_call(task, number, arguments, python)};
    status.sp = strtoumax(at, &at, 16);
    status.pc = strtoumax(at, &at, 16);
    return status;
}
