#include "tracer/code/architecture.h"

#include <cuda.h>
#include <pthread.h>
#include <stdlib.h>

#include "tracer/base/loaded.h"

/* From Blackwell on, a cubin can hold an intermediate form that the driver compiles again. */
enum { FIRST_FINALIZED = 100 };

static __typeof__(cuDeviceGetCount) *get_count;
static __typeof__(cuDeviceGetAttribute) *get_attribute;
static uint32_t in_use;

void architecture_prepare(void)
{
    if (getenv("CUDA_FORCE_PTX_JIT") || getenv("CUDA_FORCE_JIT"))
        return;
    get_count = loaded_symbol("libcuda.so", "cuDeviceGetCount");
    get_attribute = loaded_symbol("libcuda.so", "cuDeviceGetAttribute");
}

static uint32_t architecture_of(CUdevice device)
{
    int major = 0, minor = 0;
    if (get_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) ||
        get_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
        return 0;
    return (uint32_t)(10 * major + minor);
}

static void ask_driver(void)
{
    int count = 0;
    if (!get_count || !get_attribute || get_count(&count) != CUDA_SUCCESS)
        return;
    uint32_t first = architecture_of(0);
    for (CUdevice device = 1; device < count; device++)
        if (architecture_of(device) != first)
            return;
    in_use = first < FIRST_FINALIZED ? first : 0;
}

uint32_t architecture_in_use(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_driver);
    return in_use;
}
