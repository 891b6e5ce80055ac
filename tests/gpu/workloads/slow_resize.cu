/* A C++ program that prepares frames on the CPU. It prints the share of its time in `resize`. */
#include <chrono>
#include <cmath>
#include <vector>

#include "../../../samples/sample.h"

enum { SIDE = 640, PIXELS = SIDE * SIDE, STEPS = 200 };

namespace vision
{

__attribute__((noinline)) void resize(const std::vector<float> &from, float *to, bool smooth)
{
    for (int i = 0; i < PIXELS; i++)
        to[i] = smooth ? from[2 * i] * std::exp(-from[2 * i + 1]) * std::cos(from[i]) : from[2 * i];
}

__attribute__((noinline)) void normalize(float *pixels)
{
    for (int i = 0; i < PIXELS; i++)
        pixels[i] = std::log1p(pixels[i] * pixels[i]);
}

} // namespace vision

__global__ void detect(float *frame)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < 2000; round++)
        frame[i] = sinf(frame[i]);
}

static double now()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

int main(int argc, char **argv)
{
    bool bad = wants_bad_variant(argc, argv);
    std::vector<float> camera(2 * PIXELS, 0.9f);
    float *pixels, *frame = device_array(PIXELS);
    CHECK(cudaMallocHost(&pixels, PIXELS * sizeof(float)));
    double began = now(), resizing = 0;
    for (int step = 0; step < STEPS; step++) {
        double start = now();
        vision::resize(camera, pixels, bad);
        resizing += now() - start;
        vision::normalize(pixels);
        CHECK(cudaMemcpyAsync(frame, pixels, PIXELS * sizeof(float), cudaMemcpyHostToDevice));
        detect<<<PIXELS / BLOCK, BLOCK>>>(frame);
        read_back(frame);
    }
    printf("%f\n", resizing / (now() - began));
    return 0;
}
