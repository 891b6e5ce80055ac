/* The stand-in's runtime. A launch takes the time that its work is to last, and nothing else. */
#ifndef TESTS_TRACER_STAND_IN_RUNTIME_H
#define TESTS_TRACER_STAND_IN_RUNTIME_H

#include <stddef.h>

int cudaLaunchKernel(int ns);
int cudaGraphLaunch(void);
int cudaMemcpy(void);
int cudaDeviceSynchronize(void);
int cudaDeviceReset(void);
int cudaGetDevice(void);
int cudaMemGetInfo(void);
int cudaMalloc(size_t size);
int cudaMallocManaged(size_t size);
int cudaHostAlloc(size_t size, unsigned flags);
int cudaFree(void *pointer);

/* Of the driver. */
int cuInit(unsigned flags);
int cuLaunchKernel(void);

#endif
