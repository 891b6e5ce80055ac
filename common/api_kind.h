/* What a CUDA call does, by its name. It decides what the tracer records and who owns idle time. */
#ifndef COMMON_API_KIND_H
#define COMMON_API_KIND_H

#include <stdbool.h>

enum api_kind {
    API_OTHER,  /* queries and settings */
    API_LAUNCH, /* kernels, graphs and memsets */
    API_COPY,
    API_SYNC,  /* the host waits for the GPU */
    API_ALLOC, /* allocating, freeing, pinning and mapping */
    API_LOAD,  /* contexts, modules, JIT compilation and graph instantiation */
};

/* Takes runtime, driver and HIP names, with or without suffixes such as _v2 or _ptsz. */
enum api_kind api_kind_of(const char *name);

/* All but API_OTHER, and those of it that can take long. */
bool api_is_traced(const char *name);

#endif
