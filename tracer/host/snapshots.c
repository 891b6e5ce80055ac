#include "tracer/host/snapshots.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/array.h"
#include "tracer/base/clock.h"
#include "tracer/host/task.h"

/* Programs seldom use it, and it is ignored by default, so a late one harms nothing after exec. */
enum { SIGNAL = SIGURG, SOON_NS = 100000 };

enum stage { FREE, ASKED, FILLING, FULL };

struct snapshot {
    atomic_int stage;
    _Atomic pid_t thread;
    bool is_lent; /* one that is given back may still be filling */
    int timer;
    int64_t time;
    struct thread_image image;
    uintptr_t words[SNAPSHOT_BYTES / sizeof(uintptr_t)];
};

static struct snapshot snapshots[16];

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    int saved_errno = errno;
    struct snapshot *snapshot =
        &snapshots[(unsigned)info->si_value.sival_int % COUNT_OF(snapshots)];
    int expected = ASKED;
    if (info->si_code == SI_TIMER && snapshot->thread == syscall(SYS_gettid) &&
        atomic_compare_exchange_strong(&snapshot->stage, &expected, FILLING)) {
        struct thread_image image = thread_image_of(context);
        const char *top = (const char *)image.sp; /* NOLINT(performance-no-int-to-ptr) */
        image.bytes = (const char *)snapshot->words;
        image.size = peek_prefix(snapshot->words, top, sizeof snapshot->words);
        snapshot->image = image;
        snapshot->time = clock_steady();
        snapshot->stage = FULL;
    }
    errno = saved_errno;
}

/* The program may take the signal for itself at any time, so this is asked anew. */
static bool has_signal(void)
{
    struct sigaction found, ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (sigaction(SIGNAL, NULL, &found) != 0 || found.sa_handler != SIG_DFL)
        return found.sa_sigaction == on_signal;
    /* A handler of the program's that ran within ours could jump out of it. */
    sigfillset(&ours.sa_mask);
    if (sigaction(SIGNAL, &ours, &found) == 0 && found.sa_handler == SIG_DFL)
        return true;
    sigaction(SIGNAL, &found, NULL);
    return false;
}

bool snapshot_is_possible(pid_t thread)
{
    char status[4096];
    task_read_file(&(struct task){.id = thread}, "status", status, sizeof status);
    const char *blocked = strstr(status, "SigBlk:");
    return blocked && !(strtoull(blocked + strlen("SigBlk:"), NULL, 16) >> (SIGNAL - 1) & 1);
}

/*
 * Before Linux 5.16, a timer can send its signal in the middle of a system call, which may then
 * fail with EINTR. One that counts only user time cannot, but it is blind to the time in such
 * calls.
 */
static enum task_time safe_time(void)
{
    struct utsname system;
    if (uname(&system) != 0)
        return TASK_USER_TIME;
    char *rest;
    long major = strtol(system.release, &rest, 10);
    long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    return major > 5 || (major == 5 && minor >= 16) ? TASK_ALL_TIME : TASK_USER_TIME;
}

struct snapshot *snapshot_ask(pid_t thread)
{
    static enum task_time time;
    time = time ? time : safe_time();
    size_t index = 0;
    while (index < COUNT_OF(snapshots) &&
           (snapshots[index].is_lent || snapshots[index].stage == FILLING))
        index++;
    if (index == COUNT_OF(snapshots) || !has_signal())
        return NULL;
    struct snapshot *snapshot = &snapshots[index];
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGNAL,
                             .sigev_value.sival_int = (int)index,
                             ._sigev_un._tid = thread};
    if (syscall(SYS_timer_create, task_clock(thread, time), &event, &snapshot->timer) != 0)
        return NULL;
    snapshot->is_lent = true;
    snapshot->thread = thread;
    snapshot->stage = ASKED;
    struct itimerspec soon = {.it_value.tv_nsec = SOON_NS};
    if (syscall(SYS_timer_settime, snapshot->timer, 0, &soon, NULL) == 0)
        return snapshot;
    snapshot_release(snapshot);
    return NULL;
}

const struct thread_image *snapshot_image(const struct snapshot *snapshot, int64_t *time)
{
    if (!snapshot || snapshot->stage != FULL)
        return NULL;
    *time = snapshot->time;
    return &snapshot->image;
}

void snapshot_release(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    syscall(SYS_timer_delete, snapshot->timer);
    int expected = ASKED;
    atomic_compare_exchange_strong(&snapshot->stage, &expected, FREE);
    snapshot->is_lent = false;
}
