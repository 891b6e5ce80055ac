#include "cli/launch/probe.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/launch/tracer.h"

enum { TIME_LIMIT_SECONDS = 60 };

/* The driver compiles this for whichever GPU it has, so no toolkit is needed. */
static const char kernel[] = ".version 4.3\n.target sm_30\n.address_size 64\n"
                             ".visible .entry " PROBE_KERNEL_NAME "() { ret; }\n";

/* The few calls of the driver API that are used, so that the command builds without CUDA. */
struct driver {
    int (*cuDriverGetVersion)(int *version);
    int (*cuGetErrorName)(int result, const char **name);
    int (*cuInit)(unsigned flags);
    int (*cuDeviceGet)(int *device, int ordinal);
    int (*cuDeviceGetName)(char *name, int size, int device);
    int (*cuDevicePrimaryCtxRetain)(void **context, int device);
    int (*cuCtxSetCurrent)(void *context);
    int (*cuModuleLoadData)(void **module, const void *image);
    int (*cuModuleGetFunction)(void **function, void *module, const char *name);
    int (*cuLaunchKernel)(void *function, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned, unsigned shared_bytes, void *stream, void **arguments,
                          void **extra);
    int (*cuCtxSynchronize)(void);
};

#define BIND(name) (driver->name = dlsym(library, #name))

static bool load_driver(struct driver *driver, struct error *err)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    return (library && BIND(cuDriverGetVersion) && BIND(cuGetErrorName) && BIND(cuInit) &&
            BIND(cuDeviceGet) && BIND(cuDeviceGetName) && BIND(cuDevicePrimaryCtxRetain) &&
            BIND(cuCtxSetCurrent) && BIND(cuModuleLoadData) && BIND(cuModuleGetFunction) &&
            BIND(cuLaunchKernel) && BIND(cuCtxSynchronize)) ||
           FAIL(err, "%s", dlerror());
}

static bool check(const struct driver *driver, const char *call, int result, struct error *err)
{
    const char *name = NULL;
    if (result != 0)
        driver->cuGetErrorName(result, &name);
    return result == 0 || FAIL(err, "%s gave %s (%d)", call, name ? name : "an error", result);
}

#define CALL(name, ...) check(&driver, #name, driver.name(__VA_ARGS__), &probe->failure)

static int try_driver(void *shared)
{
    struct probe *probe = shared;
    struct driver driver;
    int device = 0;
    void *context = NULL, *module = NULL, *function = NULL;
    /* What the tracer has to say is in its trace too, and is shown from there. */
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    if (!load_driver(&driver, &probe->failure) || !CALL(cuDriverGetVersion, &probe->driver_version))
        return 1;
    probe->stage = PROBE_HAS_DRIVER;
    if (!CALL(cuInit, 0) || !CALL(cuDeviceGet, &device, 0) ||
        !CALL(cuDeviceGetName, probe->gpu, sizeof probe->gpu - 1, device))
        return 1;
    probe->stage = PROBE_HAS_GPU;
    if (!CALL(cuDevicePrimaryCtxRetain, &context, device) || !CALL(cuCtxSetCurrent, context) ||
        !CALL(cuModuleLoadData, &module, kernel) ||
        !CALL(cuModuleGetFunction, &function, module, PROBE_KERNEL_NAME) ||
        !CALL(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL) ||
        !CALL(cuCtxSynchronize, ))
        return 1;
    probe->stage = PROBE_RAN_KERNEL;
    usleep(probe->linger_us);
    return 0;
}

bool probe_run(unsigned linger_us, struct probe *probe, struct error *err)
{
    struct probe *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return FAIL_MEMORY(err);
    struct child_result result;
    shared->linger_us = linger_us;
    bool ok = child_call(try_driver, shared, TIME_LIMIT_SECONDS, &result, err);
    *probe = *shared;
    munmap(shared, sizeof *shared);
    probe->signal = result.signal;
    if (probe->signal)
        error_set(&probe->failure, "it %s (signal %d)",
                  probe->signal == SIGALRM ? "hung" : "crashed", probe->signal);
    return ok;
}

enum { IGNORED = 3 };

static int try_injection(void *tracer)
{
    struct driver driver;
    struct error ignored;
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    bool has_started = set_variable(VARIABLE_OUTPUT, "/dev/null", &ignored) &&
                       load_driver(&driver, &ignored) && driver.cuInit(0) == 0;
    _exit(has_started && !dlopen(tracer, RTLD_LAZY | RTLD_NOLOAD) ? IGNORED : 0);
}

bool probe_injection_is_ignored(const char *tracer)
{
    struct child_result result;
    struct error ignored;
    return child_call(try_injection, (void *)tracer, TIME_LIMIT_SECONDS, &result, &ignored) &&
           result.status == IGNORED;
}
