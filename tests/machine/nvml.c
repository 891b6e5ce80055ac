/*
 * A stand-in NVML with an idle GPU, a busy one, and a MIG slice of the busy one. Their UUIDs' bytes
 * are all 'a', 'b' and 'c'. STAND_IN_NVML makes it misbehave.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/text.h"

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, DRIVER_NOT_LOADED = 9, MEMORY_CLOCK = 2 };

static struct gpu {
    const char *uuid;
    unsigned mhz, load;
    unsigned long long reasons;
} gpus[] = {
    {"GPU-61616161-6161-6161-6161-616161616161", 210, 0, 0x1},
    {"GPU-62626262-6262-6262-6262-626262626262", 1410, 97, 0x4 | 0x20},
    {"MIG-63636363-6363-6363-6363-636363636363", 0, 0, 0},
};

static bool mode_is(const char *name)
{
    const char *mode = getenv("STAND_IN_NVML");
    return mode && text_equals(mode, name);
}

int nvmlInit_v2(void)
{
    if (mode_is("slow"))
        sleep(2);
    return mode_is("no driver") ? DRIVER_NOT_LOADED : SUCCESS;
}

int nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    snprintf(version, size, "535.104.05");
    return SUCCESS;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = mode_is("one gpu") ? 1 : 2;
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct gpu **gpu)
{
    *gpu = &gpus[index < 2 ? index : 0];
    return index < 2 ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetCudaComputeCapability(struct gpu *gpu, int *major, int *minor)
{
    *major = mode_is("one is old") && gpu != gpus ? 7 : mode_is("thor") ? 11 : 9;
    *minor = 0;
    return SUCCESS;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, struct gpu **gpu)
{
    for (*gpu = gpus; *gpu < gpus + 3; ++*gpu)
        if (text_equals((*gpu)->uuid, uuid))
            return SUCCESS;
    return NOT_FOUND;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(struct gpu *slice, struct gpu **gpu)
{
    *gpu = slice - 1;
    return SUCCESS;
}

int nvmlDeviceGetClockInfo(struct gpu *gpu, int domain, unsigned *mhz)
{
    *mhz = domain == MEMORY_CLOCK ? 1593 : gpu->mhz;
    return SUCCESS;
}

int nvmlDeviceGetMaxClockInfo(struct gpu *gpu, int domain, unsigned *mhz)
{
    (void)gpu;
    *mhz = domain == MEMORY_CLOCK ? 2619 : 1980;
    return SUCCESS;
}

int nvmlDeviceGetUtilizationRates(struct gpu *gpu, unsigned rates[2])
{
    rates[0] = gpu->load;
    rates[1] = gpu->load / 2;
    return mode_is("no load") ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetTemperature(struct gpu *gpu, int sensor, unsigned *degrees)
{
    *degrees = 30 + gpu->load / 2;
    return sensor == 0 ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(struct gpu *gpu, unsigned long long *reasons)
{
    const char *given = getenv("STAND_IN_REASONS");
    *reasons = given ? strtoull(given, NULL, 0) : gpu->reasons;
    return SUCCESS;
}
