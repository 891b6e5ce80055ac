/* How a kernel or a layer does its job, as far as its name tells. */
#ifndef ANALYZER_KERNELS_METHOD_H
#define ANALYZER_KERNELS_METHOD_H

#include "analyzer/tables/tables.h"

/* How one of PyTorch's elementwise kernels reads its operands. */
enum access { ACCESS_UNKNOWN, ACCESS_CONTIGUOUS, ACCESS_STRIDED };

enum access item_access(const struct item *item);
/* Whether it only converts between NCHW and NHWC. */
bool item_converts_layout(const struct item *item);

enum job { JOB_ATTENTION, JOB_CONVOLUTION, JOB_NODES, JOB_COUNT };

/* One way to do a job. */
struct backend {
    enum job job;
    bool uses_gemm;  /* most of its work runs in plain matrix products */
    bool is_generic; /* a library's own fallback */
    const char *name;
    const char *operations, *names; /* patterns for the operation and the demangled name */
};

extern const struct backend backends[];
enum { BACKEND_COUNT = 15 };

/* NULL for an item that is of none. */
const struct backend *item_backend(const struct item *item);
/* Whether it only prepares or finishes that back end's work. */
bool item_serves(const struct item *item, const struct backend *backend);
const char *job_name(enum job job);

#endif
