#include "tests/tracer/stand_in/runtime.h"

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>

#include "tests/tracer/stand_in/stand_in.h"

#define SERVE(runtime, driver, ...)                                                                \
    stand_in_serve((struct stand_in_request){.runtime_id = CUPTI_RUNTIME_TRACE_CBID_##runtime,     \
                                             .driver_id = CUPTI_DRIVER_TRACE_CBID_##driver,        \
                                             __VA_ARGS__})

struct allocation_arguments {
    void *pointer;
    size_t size;
    unsigned flags;
};

static void *allocated;

int cudaRuntimeGetVersion(int *version)
{
    *version = 12040;
    return 0;
}

int cudaLaunchKernel(int ns)
{
    return SERVE(cudaLaunchKernel_v7000, cuLaunchKernel, .work = STAND_IN_KERNEL, .work_ns = ns);
}

int cudaGraphLaunch(void)
{
    return SERVE(cudaGraphLaunch_v10000, cuGraphLaunch, .work = STAND_IN_GRAPH, .work_ns = 3000);
}

int cudaMemcpy(void)
{
    return SERVE(cudaMemcpy_v3020, cuMemcpyHtoD_v2, .work = STAND_IN_COPY, .work_ns = 2000,
                 .waits = true);
}

int cudaDeviceSynchronize(void)
{
    return SERVE(cudaDeviceSynchronize_v3020, cuCtxSynchronize, .waits = true);
}

int cudaDeviceReset(void)
{
    return SERVE(cudaDeviceReset_v3020, cuCtxGetCurrent, .work = STAND_IN_RESET);
}

int cudaGetDevice(void)
{
    return SERVE(cudaGetDevice_v3020, cuCtxGetCurrent);
}

int cudaMemGetInfo(void)
{
    return SERVE(cudaMemGetInfo_v3020, cuMemGetInfo_v2);
}

int cudaMalloc(size_t size)
{
    return SERVE(cudaMalloc_v3020, cuMemAlloc_v2,
                 .arguments = &(struct allocation_arguments){&allocated, size, 0});
}

int cudaMallocManaged(size_t size)
{
    return SERVE(cudaMallocManaged_v6000, cuMemAllocManaged,
                 .arguments = &(struct allocation_arguments){&allocated, size, 1});
}

int cudaHostAlloc(size_t size, unsigned flags)
{
    return SERVE(cudaHostAlloc_v3020, cuMemHostAlloc,
                 .arguments = &(struct allocation_arguments){&allocated, size, flags});
}

int cudaFree(void *pointer)
{
    return SERVE(cudaFree_v3020, cuMemFree_v2,
                 .arguments = &(struct allocation_arguments){pointer, 0, 0});
}
