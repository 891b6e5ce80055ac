/* Kernels with little to do in each thread, in blocks of several sizes. It ends with a reset. */
#include "../../../samples/sample.h"

enum { THREADS = 1 << 26, STEPS = 30 };

template <int WARPS> __global__ void increment(float *values)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

template <int WARPS> static void launch(float *values)
{
    increment<WARPS><<<THREADS / (32 * WARPS), 32 * WARPS>>>(values);
}

int main(void)
{
    float *values = device_array(THREADS);
    for (int step = 0; step < STEPS; step++) {
        launch<1>(values);
        launch<4>(values);
        launch<8>(values);
        launch<32>(values);
        CHECK(cudaDeviceSynchronize());
    }
    CHECK(cudaDeviceReset());
    return 0;
}
