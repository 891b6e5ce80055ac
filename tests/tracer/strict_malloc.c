/*
 * Preloaded, it aborts if the first thread allocates in its handler for SIGTERM, which would
 * deadlock had the signal come during malloc. Its copies also serve as libraries with TLS.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED _Thread_local int strict_malloc_variable;

void *__libc_malloc(size_t size); /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */

EXPORTED void *malloc(size_t size)
{
    sigset_t blocked;
    if (syscall(SYS_gettid) == getpid() && sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 &&
        sigismember(&blocked, SIGTERM) && !sigismember(&blocked, SIGUSR1))
        abort();
    return __libc_malloc(size);
}
