/*
 * The stand-in's PM sampling. In each nanosecond of a kernel the counter at index N of `names`
 * counts N + 1, and it could count 10.
 */
#include "tests/tracer/stand_in/counters.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include <cupti_result.h>

#include "common/array.h"
#include "common/text.h"
#include "tests/tracer/stand_in/stand_in.h"
#include "tracer/deep/profiler_api.h"

enum { MAX_KERNELS = 1 << 16, PEAK = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    uint64_t start, end;
} kernels[MAX_KERNELS];
static size_t kernel_count;

void counters_add_kernel(uint64_t start, uint64_t end)
{
    pthread_mutex_lock(&lock);
    if (kernel_count < MAX_KERNELS) {
        kernels[kernel_count].start = start;
        kernels[kernel_count++].end = end;
    }
    pthread_mutex_unlock(&lock);
}

#if RELEASE >= 12060
static const char *names[] = {"sm__inst_executed_realtime", "dram__bytes_read", "dram__bytes_write",
                              "lts__t_bytes", "sm__cycles_active"};
static uint64_t interval, next, stopped; /* `next` is the start of the first undecoded sample */
static _Atomic bool is_enabled;
static _Atomic pid_t owner;

struct image {
    uint64_t start, count;
};

static CUptiResult succeed(void)
{
    return CUPTI_SUCCESS;
}

#define SUCCEEDS(name) CUptiResult cupti##name(void) __attribute__((alias("succeed")))
SUCCEEDS(ProfilerInitialize);
SUCCEEDS(PmSamplingGetCounterAvailability);
SUCCEEDS(ProfilerHostInitialize);
SUCCEEDS(ProfilerHostConfigAddMetrics);
SUCCEEDS(ProfilerHostGetConfigImageSize);
SUCCEEDS(ProfilerHostGetConfigImage);
SUCCEEDS(PmSamplingCounterDataImageInitialize);

CUptiResult cuptiDeviceGetChipName(struct pm_chip_name *call)
{
    call->chip = "stand-in";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetBaseMetrics(struct pm_metric_list *call)
{
    call->names = names;
    call->count = COUNT_OF(names);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetNumOfPasses(struct pm_passes *call)
{
    call->passes = 1;
    return CUPTI_SUCCESS;
}

/* The real one loads libraries, whose destructors then run before the tracer's exit handler. */
static void unload(void)
{
    if (is_enabled && getpid() == owner)
        abort();
}

CUptiResult cuptiPmSamplingEnable(struct pm_enable *call)
{
    owner = getpid();
    atexit(unload);
    if (stand_in_has_fault("counters forbidden"))
        return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    if (is_enabled || stand_in_has_fault("counters busy"))
        return CUPTI_ERROR_HARDWARE_BUSY;
    is_enabled = true;
    call->sampler = &interval;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDisable(void)
{
    is_enabled = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingSetConfig(struct pm_configure *call)
{
    interval = call->interval;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStart(void)
{
    next = stand_in_timestamp();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStop(void)
{
    stopped = stand_in_timestamp();
    return CUPTI_SUCCESS;
}

/* An image has a byte for each sample. */
CUptiResult cuptiPmSamplingGetCounterDataSize(struct pm_data_size *call)
{
    call->size = sizeof(struct image) + call->samples;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDecodeData(struct pm_decode *call)
{
    uint64_t room = call->size - sizeof(struct image), left = (stopped - next) / interval;
    struct image *image = (void *)call->image;
    *image = (struct image){next, left < room ? left : room};
    next = stopped; /* the real one loses what does not fit */
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataInfo(struct pm_data_info *call)
{
    call->completed = ((const struct image *)call->image)->count;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataGetSampleInfo(struct pm_sample_info *call)
{
    call->start = ((const struct image *)call->image)->start + call->index * interval;
    call->end = call->start + interval;
    call->start -= call->index == 0 ? 500000000 : 0; /* as the real one does */
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(struct pm_evaluate *call)
{
    uint64_t start = ((const struct image *)call->image)->start + call->index * interval, busy = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < kernel_count; i++) {
        uint64_t from = kernels[i].start > start ? kernels[i].start : start;
        uint64_t until = kernels[i].end < start + interval ? kernels[i].end : start + interval;
        busy += until > from ? until - from : 0;
    }
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < call->count; i++)
        for (size_t known = 0; known < COUNT_OF(names); known++)
            if (text_starts_with(call->names[i], names[known]))
                call->values[i] =
                    (double)(text_ends_with(call->names[i], ".sum") ? busy * (known + 1)
                                                                    : interval * PEAK);
    return CUPTI_SUCCESS;
}
#endif
