/* host_loop ROUNDS: 100 steps, each of that much arithmetic on the host and one short kernel. */
#include "../../../samples/sample.h"

enum { STEPS = 100 };

__global__ void store(float *values, float value)
{
    values[threadIdx.x] = value;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    long rounds = atol(argv[1]);
    float *values = device_array(BLOCK);
    unsigned long state = 1;
    for (int step = 0; step < STEPS; step++) {
        for (long round = 0; round < rounds; round++)
            state = (state ^ state >> 29) * 6364136223846793005UL + 1;
        store<<<1, BLOCK>>>(values, (float)state);
        CHECK(cudaDeviceSynchronize());
    }
    printf("%g\n", read_back(values));
    return 0;
}
