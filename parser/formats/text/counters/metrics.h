/* The metrics of Nsight Compute and nvprof that cudelta uses, under each name that they have had.
 */
#ifndef PARSER_FORMATS_TEXT_COUNTERS_METRICS_H
#define PARSER_FORMATS_TEXT_COUNTERS_METRICS_H

#include <stddef.h>

#include "common/error.h"

/* In nanoseconds, bytes, bytes a second, or shares from 0 to 1. */
enum metric {
    METRIC_DURATION,
    METRIC_DRAM_BYTES,
    METRIC_DRAM_READ,
    METRIC_DRAM_WRITTEN,
    METRIC_DRAM_RATE,
    METRIC_L2_BYTES,
    METRIC_L2_READ,
    METRIC_L2_WRITTEN,
    METRIC_INSTRUCTIONS,
    METRIC_OCCUPANCY,
    METRIC_TENSOR_USE,
    METRIC_COMPUTE_THROUGHPUT,
    METRIC_MEMORY_THROUGHPUT,
    METRIC_REGISTERS,
    METRIC_STATIC_SHARED,
    METRIC_DYNAMIC_SHARED,
    METRIC_BLOCKS,
    METRIC_THREADS,
    METRIC_COUNT,
};

/* The length of the longest known name that `text` starts with, as whole words; or 0. */
size_t metric_name_length(const char *text);

/* Sets one of `values`, or none if the metric is not used or was not measured. */
MUST_CHECK bool metric_read(double *values, const char *name, const char *unit, const char *value,
                            struct error *err);

#endif
