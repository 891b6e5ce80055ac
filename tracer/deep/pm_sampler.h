/* Samples a device's hardware counters while kernels run as usual. One thread may use it. */
#ifndef TRACER_DEEP_PM_SAMPLER_H
#define TRACER_DEEP_PM_SAMPLER_H

#include "common/array.h"
#include "tracer/deep/metrics.h"

/* It must be stopped before it has taken more. */
enum { PM_MAX_SAMPLES = 4096 };

/* All zeroes is closed. */
struct pm_sampler {
    void *object;
    uint32_t device;
    int64_t interval_ns, started, stopped;
    struct metrics metrics;
};

typedef void count_sink(const struct trace_count *count);

/* Close it whether or not this succeeds. */
MUST_CHECK bool pm_sampler_start(struct pm_sampler *sampler, uint32_t device, int64_t interval_ns,
                                 struct error *err);
MUST_CHECK bool pm_sampler_stop(struct pm_sampler *sampler, struct error *err);
/* After it has stopped. Samples in which the device was idle are left out. */
MUST_CHECK bool pm_sampler_read(struct pm_sampler *sampler, count_sink *sink, struct error *err);
/* Leaves the counters to other programs. */
void pm_sampler_close(struct pm_sampler *sampler);

#endif
