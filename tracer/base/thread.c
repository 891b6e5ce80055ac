#include "tracer/base/thread.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tracer/base/clock.h"

static _Thread_local uint32_t own_id;

static atomic_int own_threads;

static void *run_counted(void *run)
{
    ((void *(*)(void *))run)(NULL);
    own_threads--;
    return NULL;
}

bool thread_start(const char *name, void *(*run)(void *), struct error *err)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    own_threads++;
    errno = pthread_create(&thread, NULL, run_counted, (void *)run);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (errno != 0) {
        own_threads--;
        return FAIL_ERRNO(err, "cannot start a thread");
    }
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

int thread_own_count(void)
{
    return own_threads;
}

static void forget_id(void)
{
    own_id = 0;
}

static void forget_id_at_fork(void)
{
    pthread_atfork(NULL, NULL, forget_id);
}

uint32_t thread_id(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (own_id == 0) {
        pthread_once(&once, forget_id_at_fork);
        own_id = (uint32_t)syscall(SYS_gettid);
    }
    return own_id;
}

unsigned bell_listen(struct bell *bell)
{
    return bell->rings;
}

void bell_ring(struct bell *bell)
{
    bell->rings++;
    syscall(SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

bool bell_wait(struct bell *bell, unsigned heard, int64_t deadline)
{
    int64_t left = deadline - clock_steady();
    if (left <= 0)
        return false;
    struct timespec timeout = {left / SECOND, left % SECOND};
    syscall(SYS_futex, &bell->rings, FUTEX_WAIT_PRIVATE, heard, &timeout, NULL, 0);
    return true;
}
