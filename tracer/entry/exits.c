/*
 * The ways in which a process ends itself. All but exit() skip the exit handlers, so the preload
 * stands in front of them. They are called after vfork and in signal handlers: nothing here may
 * allocate or take a lock.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tracer/base/say.h"
#include "tracer/entry/entry.h"
#include "tracer/session/session.h"

#define WRAPPED(X) X(_exit) X(execve) X(execv) X(execvp) X(execvpe) X(fexecve) X(kill) X(raise)

static struct {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    WRAPPED(DECLARE)
#undef DECLARE
} next;

/* Another library's constructor may get to a wrapper before this has run. */
__attribute__((constructor)) static void find_next(void)
{
    if (next.raise)
        return;
#define FIND(name) next.name = dlsym(RTLD_NEXT, #name);
    WRAPPED(FIND)
#undef FIND
}

static bool complete_trace(enum session_request request)
{
    int saved_errno = errno;
    bool in_time = session_ask(request, clock_steady() + SESSION_PATIENCE);
    signals_deliver();
    errno = saved_errno;
    return in_time;
}

static void at_exit(void)
{
    static atomic_flag has_run = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_run) && !complete_trace(SESSION_END))
        say("the end of the trace is missing: CUPTI or the disk did not answer in time");
}

static void save(void)
{
    complete_trace(SESSION_SAVE);
}

/* Handlers run last first. */
void exits_come_first(void)
{
    atexit(at_exit);
}

void exits_watch(void)
{
    exits_come_first();
    /* After an uncaught KeyboardInterrupt, Python shuts down and then kills itself. */
    int (*at_python_exit)(void (*)(void)) = dlsym(RTLD_DEFAULT, "Py_AtExit");
    int (*python_is_running)(void) = dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    (void)dlerror(); /* the host must not find our failures there */
    /* Python 3.12 crashes in that call if it is only linked, and not running. */
    if (at_python_exit && python_is_running && python_is_running())
        at_python_exit(save);
}

EXPORTED void _exit(int status)
{
    find_next();
    complete_trace(SESSION_END);
    next._exit(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

/* Searching the PATH by hand, as Python does, makes many attempts that are sure to fail. */
static void before_exec(const char *path)
{
    find_next();
    if (!strchr(path, '/') || access(path, X_OK) == 0)
        save();
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
    before_exec(path);
    return next.execve(path, argv, envp);
}

EXPORTED int execv(const char *path, char *const argv[])
{
    before_exec(path);
    return next.execv(path, argv);
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    before_exec(file);
    return next.execvp(file, argv);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[])
{
    before_exec(file);
    return next.execvpe(file, argv, envp);
}

EXPORTED int fexecve(int fd, char *const argv[], char *const envp[])
{
    before_exec("");
    return next.fexecve(fd, argv, envp);
}

enum list_form { LIST_WITH_PATH, LIST_WITH_SEARCH, LIST_WITH_ENVIRONMENT };

static int exec_list(enum list_form form, const char *path, const char *first, va_list rest)
{
    va_list counting;
    size_t count = 1;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char **argv = alloca(count * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    if (form == LIST_WITH_ENVIRONMENT)
        return execve(path, argv, va_arg(rest, char **));
    return form == LIST_WITH_SEARCH ? execvp(path, argv) : execv(path, argv);
}

#define WRAP_LIST_FORM(name, program, form)                                                        \
    EXPORTED int name(const char *(program), const char *arg, ...)                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        int result = exec_list(form, program, arg, rest);                                          \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WRAP_LIST_FORM(execl, path, LIST_WITH_PATH)
WRAP_LIST_FORM(execlp, file, LIST_WITH_SEARCH)
WRAP_LIST_FORM(execle, path, LIST_WITH_ENVIRONMENT)

/* A program's own handler often ends by restoring the default action and sending the signal again.
 */
static void before_own_signal(int number)
{
    struct sigaction action;
    if ((number == SIGINT || number == SIGTERM || number == SIGHUP) &&
        sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        save();
}

EXPORTED int kill(pid_t pid, int sig)
{
    find_next();
    if (pid == 0 || pid == getpid())
        before_own_signal(sig);
    return next.kill(pid, sig);
}

EXPORTED int raise(int sig)
{
    find_next();
    before_own_signal(sig);
    return next.raise(sig);
}
