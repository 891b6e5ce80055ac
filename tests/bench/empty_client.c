/*
 * The floor for the tracer's cost: it has CUPTI make the tracer's records, and throws them away.
 * It is loaded through CUDA_INJECTION64_PATH.
 */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/recording.h"
#include "tracer/cupti/capture.h"

enum { BUFFER_SIZE = 256 << 10 };

/* Used again, because fresh pages would cost the program time and so flatter the tracer. */
static uint8_t *_Atomic spare;

static void request(uint8_t **bytes, size_t *size, size_t *max_records)
{
    *bytes = atomic_exchange(&spare, NULL);
    if (!*bytes)
        *bytes = malloc(BUFFER_SIZE);
    *size = *bytes ? BUFFER_SIZE : 0;
    *max_records = 0;
}

static void complete(CUcontext context, uint32_t stream, uint8_t *bytes, size_t size, size_t used)
{
    (void)context, (void)stream, (void)size, (void)used;
    free(atomic_exchange(&spare, bytes));
}

static int driver_version(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    int (*get_version)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL;
    int version = 0;
    return get_version && get_version(&version) == 0 ? version : 0;
}

__attribute__((visibility("default"))) int InitializeInjection(void)
{
    struct capture_options options = {.library = getenv(VARIABLE_CUPTI),
                                      .driver_version = driver_version(),
                                      .request = request,
                                      .complete = complete};
    struct error err;
    if (!capture_attach(&options, &err) || !capture_begin(&err)) {
        /* Going on untraced would be measured as the floor. */
        fprintf(stderr, "empty client: %s\n", err.message);
        _Exit(2);
    }
    /* For the profile, which shows what these records cost with a CUPTI that cannot choose. */
    if (getenv("NO_DRIVER_RECORDS"))
        cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_DRIVER);
    return 1;
}
