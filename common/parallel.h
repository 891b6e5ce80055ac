/* Independent jobs, on as many cores as are free. */
#ifndef COMMON_PARALLEL_H
#define COMMON_PARALLEL_H

#include <stddef.h>

#include "common/error.h"

typedef bool (*parallel_job)(void *context, size_t index, struct error *err);

/*
 * Calls `job` with each index below `count`, and returns once all have ended. The error is that of
 * the lowest index that failed, as in a plain loop; later ones may not have run. Jobs may nest.
 */
MUST_CHECK bool parallel_each(size_t count, parallel_job job, void *context, struct error *err);

#endif
