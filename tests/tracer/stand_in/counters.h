#ifndef TESTS_TRACER_STAND_IN_COUNTERS_H
#define TESTS_TRACER_STAND_IN_COUNTERS_H

#include <stdint.h>

/* The times are CUPTI's. */
void counters_add_kernel(uint64_t start, uint64_t end);
uint64_t stand_in_timestamp(void);

#endif
