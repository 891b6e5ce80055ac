#include "tracer/deep/pm_sampler.h"

#include "tracer/base/clock.h"
#include "tracer/cupti/capture.h"
#include "tracer/deep/profiler_api.h"

enum { BUFFER_BYTES = 64 << 20 };

/* cuptiProfilerDeInitialize is never called: a second one crashes, and PyTorch may make it. */
static bool choose_metrics(struct pm_sampler *sampler, struct error *err)
{
    struct pm_chip_name name = {.device = sampler->device};
    struct pm_availability available = {.device = sampler->device};
    if (!pm_has_sampling(err) ||
        !pm_call("cuptiProfilerInitialize", &(struct pm_head){0}, sizeof(struct pm_head), err) ||
        !PM_CALL(DeviceGetChipName, &name, chip, err) ||
        !PM_CALL(PmSamplingGetCounterAvailability, &available, image, err))
        return false;
    available.image = array_new(available.size, 1, err);
    bool ok = available.image &&
              PM_CALL(PmSamplingGetCounterAvailability, &available, image, err) &&
              metrics_choose(name.chip, available.image, &sampler->metrics, err);
    free(available.image);
    return ok;
}

bool pm_sampler_start(struct pm_sampler *sampler, uint32_t device, int64_t interval_ns,
                      struct error *err)
{
    struct pm_enable enable = {.device = device};
    sampler->device = device;
    if (!choose_metrics(sampler, err) || !PM_CALL(PmSamplingEnable, &enable, sampler, err))
        return false;
    sampler->object = enable.sampler;
    struct pm_configure configure = {.sampler = sampler->object,
                                     .size = sampler->metrics.config_size,
                                     .image = sampler->metrics.config,
                                     .buffer_size = BUFFER_BYTES,
                                     .interval = (uint64_t)interval_ns,
                                     .trigger = PM_TRIGGER_TIME};
    if (!PM_CALL(PmSamplingSetConfig, &configure, trigger, err)) {
        /* Turing and the A100 can only count cycles, of which a nanosecond has one or two. */
        configure.trigger = PM_TRIGGER_CYCLES;
        configure.interval *= 2;
        if (!PM_CALL(PmSamplingSetConfig, &configure, trigger, err))
            return false;
    }
    struct pm_object start = {.object = sampler->object};
    sampler->interval_ns = interval_ns;
    sampler->started = clock_steady();
    return PM_CALL(PmSamplingStart, &start, object, err);
}

bool pm_sampler_stop(struct pm_sampler *sampler, struct error *err)
{
    struct pm_object stop = {.object = sampler->object};
    bool ok = PM_CALL(PmSamplingStop, &stop, object, err);
    sampler->stopped = clock_steady();
    return ok;
}

/* False for NAN too, which CUPTI gives for a sample that it could not complete. */
static bool is_count(double value)
{
    return value >= 0 && value < 0x1p62;
}

static bool read_sample(struct pm_sampler *sampler, const struct pm_image *data, size_t index,
                        count_sink *sink, struct error *err)
{
    struct metrics *metrics = &sampler->metrics;
    double values[2 * TRACE_COUNTER_COUNT];
    struct pm_sample_info info = {
        .sampler = sampler->object, .image = data->image, .size = data->size, .index = index};
    struct pm_evaluate evaluate = {.host = metrics->host,
                                   .image = data->image,
                                   .size = data->size,
                                   .index = index,
                                   .names = metrics->names,
                                   .count = 2 * metrics->count,
                                   .values = values};
    if (!PM_CALL(PmSamplingCounterDataGetSampleInfo, &info, end, err) ||
        !PM_CALL(ProfilerHostEvaluateToGpuValues, &evaluate, values, err))
        return false;
    bool is_worth_keeping = info.start > 0 && info.end > info.start;
    for (size_t i = 0; i < metrics->count; i++)
        is_worth_keeping &= metrics->counters[i] != TRACE_ACTIVE_CYCLES || values[i] > 0;
    for (size_t i = 0; is_worth_keeping && i < metrics->count; i++) {
        double peak = values[metrics->count + i] * MILLISECOND / (double)(info.end - info.start);
        if (is_count(values[i]))
            sink(&(struct trace_count){.start = (int64_t)info.start - capture_clock_offset(),
                                       .end = (int64_t)info.end - capture_clock_offset(),
                                       .value = (int64_t)values[i],
                                       .peak = is_count(peak) ? (int64_t)peak : 0,
                                       .device = sampler->device,
                                       .counter = metrics->counters[i]});
    }
    return true;
}

/* All are decoded at once, since what does not fit the image is lost. One takes 32 kB on an H100.
 */
bool pm_sampler_read(struct pm_sampler *sampler, count_sink *sink, struct error *err)
{
    int64_t samples = (sampler->stopped - sampler->started) / sampler->interval_ns + 2;
    struct pm_data_size size = {.sampler = sampler->object,
                                .names = sampler->metrics.names,
                                .count = 2 * sampler->metrics.count,
                                .samples = samples < PM_MAX_SAMPLES ? samples : PM_MAX_SAMPLES};
    if (!PM_CALL(PmSamplingGetCounterDataSize, &size, size, err))
        return false;
    uint8_t *image = array_new(size.size, 1, err);
    struct pm_image data = {.object = sampler->object, .size = size.size, .image = image};
    struct pm_decode decode = {.sampler = sampler->object, .image = image, .size = size.size};
    struct pm_data_info info = {.image = image, .size = size.size};
    bool ok = image && PM_CALL(PmSamplingCounterDataImageInitialize, &data, image, err) &&
              PM_CALL(PmSamplingDecodeData, &decode, overflow, err) &&
              PM_CALL(PmSamplingGetCounterDataInfo, &info, completed, err);
    /* The first sample's start is long before sampling began. */
    for (size_t i = 1; ok && i < info.completed; i++)
        ok = read_sample(sampler, &data, i, sink, err);
    free(image);
    return ok;
}

void pm_sampler_close(struct pm_sampler *sampler)
{
    struct pm_object disable = {.object = sampler->object};
    struct error ignored;
    if (sampler->object && PM_CALL(PmSamplingDisable, &disable, object, &ignored))
        sampler->object = NULL;
    metrics_free(&sampler->metrics);
}
