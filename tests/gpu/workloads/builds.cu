/* Two kernels whose speed depends on how they are built: with a register cap, or as older PTX. */
#include "../../../samples/sample.h"

enum { THREADS = 1 << 20, LIVE = 48, STEPS = 200 };

__global__ void evolve(float *values, int rounds)
{
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    float live[LIVE];
#pragma unroll
    for (int i = 0; i < LIVE; i++)
        live[i] = values[thread] + i;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < LIVE; i++)
            live[i] = live[i] * live[(i + 7) % LIVE] + 0.1f;
    float sum = 0;
#pragma unroll
    for (int i = 0; i < LIVE; i++)
        sum += live[i];
    values[thread] = sum;
}

__global__ void vote(unsigned *values, int rounds)
{
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned value = values[thread];
    for (int round = 0; round < rounds; round++) {
        unsigned sum = value + thread;
#if __CUDA_ARCH__ >= 800
        sum = __reduce_add_sync(~0u, sum);
#else
        for (int distance = 16; distance > 0; distance /= 2)
            sum += __shfl_xor_sync(~0u, sum, distance);
#endif
        value ^= sum;
    }
    values[thread] = value;
}

int main(void)
{
    float *values = device_array(THREADS), *votes = device_array(THREADS);
    for (int step = 0; step < STEPS; step++) {
        evolve<<<THREADS / BLOCK, BLOCK>>>(values, 150);
        vote<<<THREADS / BLOCK, BLOCK>>>((unsigned *)votes, 600);
        CHECK(cudaDeviceSynchronize());
    }
    printf("%a %a\n", read_back(values), read_back(votes));
    return 0;
}
