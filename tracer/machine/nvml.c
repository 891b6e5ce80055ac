#include "tracer/machine/nvml.h"

#include <dlfcn.h>
#include <stdio.h>

/* From nvml.h, which comes only with the toolkit. Its numbers are part of the library's ABI. */
enum {
    CLOCK_SM = 1,
    CLOCK_MEMORY = 2,
    SENSOR_GPU = 0,
    REASONS_POWER = 0x4 | 0x80 | 0x200, /* the cap, the external brake, the board's limit */
    REASONS_THERMAL = 0x20 | 0x40,      /* in software, and in hardware */
    REASON_HARDWARE = 0x8,              /* heat, the brake, or too much current */
    VERSION_SIZE = 80,
};

#define BIND(function, library, name) (*(void **)&(function) = dlsym(library, name))

static bool find_by_uuid(void *library, const char *prefix, const uint8_t *uuid, void **device)
{
    int (*by_uuid)(const char *, void **);
    char name[48];
    int length = snprintf(name, sizeof name, "%s", prefix);
    for (int i = 0; i < MACHINE_UUID_SIZE; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        length += snprintf(name + length, sizeof name - (size_t)length, "%s%02x",
                           starts_group ? "-" : "", uuid[i]);
    }
    return BIND(by_uuid, library, "nvmlDeviceGetHandleByUUID") && by_uuid(name, device) == 0;
}

/* NVML numbers GPUs in its own order and ignores CUDA_VISIBLE_DEVICES, so only the UUID is safe. */
static bool find_device(void *library, const uint8_t *uuid, void **device)
{
    int (*parent_of)(void *, void **);
    int (*count_devices)(unsigned *);
    int (*by_index)(unsigned, void **);
    unsigned count;
    void *slice;
    if (find_by_uuid(library, "GPU", uuid, device))
        return true;
    if (find_by_uuid(library, "MIG", uuid, &slice))
        return BIND(parent_of, library, "nvmlDeviceGetDeviceHandleFromMigDeviceHandle") &&
               parent_of(slice, device) == 0;
    return BIND(count_devices, library, "nvmlDeviceGetCount_v2") && count_devices(&count) == 0 &&
           count == 1 && BIND(by_index, library, "nvmlDeviceGetHandleByIndex_v2") &&
           by_index(0, device) == 0;
}

static int64_t query_clock(int (*query)(void *, int, unsigned *), void *device, int domain)
{
    unsigned mhz;
    return query && query(device, domain, &mhz) == 0 && mhz > 0 ? mhz * INT64_C(1000000) : UNKNOWN;
}

const char *nvml_open(struct nvml *nvml, const uint8_t uuid[MACHINE_UUID_SIZE],
                      struct fact_book *book)
{
    int (*start)(void);
    int (*driver_version)(char *, unsigned);
    int (*max_clock)(void *, int, unsigned *);
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return "libnvidia-ml.so.1 is missing; in a container, add the utility driver capability";
    if (!BIND(start, library, "nvmlInit_v2") || start() != 0)
        return "NVML does not start";
    char version[VERSION_SIZE] = "";
    if (BIND(driver_version, library, "nvmlSystemGetDriverVersion") &&
        driver_version(version, VERSION_SIZE - 1) == 0)
        fact_book_add(book, FACT_DRIVER, version);
    void *device;
    if (!find_device(library, uuid, &device))
        return "NVML does not list the GPU";
    nvml->device = device;
    BIND(nvml->clock, library, "nvmlDeviceGetClockInfo");
    BIND(nvml->utilization, library, "nvmlDeviceGetUtilizationRates");
    BIND(nvml->temperature, library, "nvmlDeviceGetTemperature");
    if (!BIND(nvml->throttle_reasons, library, "nvmlDeviceGetCurrentClocksEventReasons"))
        BIND(nvml->throttle_reasons, library, "nvmlDeviceGetCurrentClocksThrottleReasons");
    BIND(max_clock, library, "nvmlDeviceGetMaxClockInfo");
    nvml->gpu_max_hz = query_clock(max_clock, device, CLOCK_SM);
    nvml->memory_max_hz = query_clock(max_clock, device, CLOCK_MEMORY);
    return NULL;
}

/*
 * Heat and the brake have reasons of their own, so the hardware's alone means current. 0x400, the
 * limit on voltage, is what ends a healthy GPU's boost, and is no throttling.
 */
static int64_t throttle_of(unsigned long long reasons)
{
    int64_t throttle = (reasons & REASONS_THERMAL ? THROTTLE_THERMAL : 0) |
                       (reasons & REASONS_POWER ? THROTTLE_POWER : 0);
    return !throttle && reasons & REASON_HARDWARE ? THROTTLE_OVER_CURRENT : throttle;
}

static void fill(struct reading *reading, enum gauge gauge, int64_t value)
{
    if (reading->values[gauge] == UNKNOWN)
        reading->values[gauge] = value;
}

/* A call that fails is not made again: the host may have closed the library's descriptors. */
void nvml_read(struct nvml *nvml, struct reading *reading)
{
    if (!nvml->device)
        return;
    int64_t gpu_hz = query_clock(nvml->clock, nvml->device, CLOCK_SM);
    if (gpu_hz == UNKNOWN)
        nvml->clock = NULL;
    fill(reading, GAUGE_GPU_HZ, gpu_hz);
    fill(reading, GAUGE_EMC_HZ, query_clock(nvml->clock, nvml->device, CLOCK_MEMORY));
    fill(reading, GAUGE_GPU_MAX_HZ, nvml->gpu_max_hz);
    fill(reading, GAUGE_EMC_MAX_HZ, nvml->memory_max_hz);

    struct nvml_utilization rates;
    if (nvml->utilization && nvml->utilization(nvml->device, &rates) == 0) {
        fill(reading, GAUGE_GPU_LOAD, rates.gpu * INT64_C(10));
        fill(reading, GAUGE_EMC_LOAD, rates.memory * INT64_C(10));
    } else {
        nvml->utilization = NULL;
    }
    unsigned degrees;
    if (nvml->temperature && nvml->temperature(nvml->device, SENSOR_GPU, &degrees) == 0)
        fill(reading, GAUGE_TEMPERATURE, degrees * INT64_C(1000));
    else
        nvml->temperature = NULL;
    unsigned long long reasons;
    if (nvml->throttle_reasons && nvml->throttle_reasons(nvml->device, &reasons) == 0)
        fill(reading, GAUGE_THROTTLE, throttle_of(reasons));
    else
        nvml->throttle_reasons = NULL;
}

int nvml_lowest_capability(void)
{
    int (*start)(void);
    int (*by_index)(unsigned, void **);
    int (*capability_of)(void *, int *, int *);
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library || !BIND(start, library, "nvmlInit_v2") || start() != 0 ||
        !BIND(by_index, library, "nvmlDeviceGetHandleByIndex_v2") ||
        !BIND(capability_of, library, "nvmlDeviceGetCudaComputeCapability"))
        return 0;
    int lowest = 0, major, minor;
    void *device;
    for (unsigned i = 0; by_index(i, &device) == 0 && capability_of(device, &major, &minor) == 0;
         i++)
        lowest = lowest && lowest < major * 10 + minor ? lowest : major * 10 + minor;
    return lowest;
}
