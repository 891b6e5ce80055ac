/*
 * CUPTI's calls for PM sampling, from CUDA 12.6 on. They are declared here because older headers
 * lack them, and one of the new ones is C++. tests/tracer/layout_check.c compares them.
 */
#ifndef TRACER_DEEP_PROFILER_API_H
#define TRACER_DEEP_PROFILER_API_H

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

/* Each call takes one struct, which begins with its own size up to the end of its last field. */
struct pm_head {
    size_t size;
    void *reserved;
};

/* clang-format off */
struct pm_chip_name { struct pm_head head; size_t device; const char *chip; };
struct pm_availability { struct pm_head head; size_t device, size; uint8_t *image; };
struct pm_host_new { struct pm_head head; int type; const char *chip; const uint8_t *availability; void *host; };
struct pm_object { struct pm_head head; void *object; };
struct pm_metric_list { struct pm_head head; void *host; int type; const char **names; size_t count; };
struct pm_add_metrics { struct pm_head head; void *host; const char **names; size_t count; };
struct pm_config_size { struct pm_head head; void *host; size_t size; };
struct pm_image { struct pm_head head; void *object; size_t size; uint8_t *image; };
struct pm_passes { struct pm_head head; size_t size; uint8_t *image; size_t passes; };
struct pm_evaluate { struct pm_head head; void *host; const uint8_t *image; size_t size, index; const char **names; size_t count; double *values; };
struct pm_enable { struct pm_head head; size_t device; void *sampler; };
struct pm_configure { struct pm_head head; void *sampler; size_t size; const uint8_t *image; size_t buffer_size; uint64_t interval; int trigger; };
struct pm_data_size { struct pm_head head; void *sampler; const char **names; size_t count; uint32_t samples; size_t size; };
struct pm_decode { struct pm_head head; void *sampler; uint8_t *image; size_t size; int stop_reason; uint8_t overflow; };
struct pm_data_info { struct pm_head head; const uint8_t *image; size_t size, total, populated, completed; };
struct pm_sample_info { struct pm_head head; void *sampler; const uint8_t *image; size_t size, index; uint64_t start, end; };
/* clang-format on */

enum {
    PM_PROFILER_SAMPLING = 1,
    PM_METRIC_COUNTER = 0,
    PM_TRIGGER_CYCLES = 0,
    PM_TRIGGER_TIME = 1,
};

/* PM_CALL(ProfilerHostInitialize, &arguments, last_field, err) calls that function of CUPTI's. */
#define PM_CALL(name, arguments, last, err)                                                        \
    pm_call("cupti" #name, &(arguments)->head,                                                     \
            offsetof(__typeof__(*(arguments)), last) + sizeof((arguments)->last), err)

MUST_CHECK bool pm_has_sampling(struct error *err);
MUST_CHECK bool pm_call(const char *function, struct pm_head *arguments, size_t size,
                        struct error *err);

#endif
