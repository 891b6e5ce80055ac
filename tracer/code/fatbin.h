/* A fatbin holds one program for several architectures, as cubins and as PTX. */
#ifndef TRACER_CODE_FATBIN_H
#define TRACER_CODE_FATBIN_H

#include "tracer/code/cubin.h"

/* The length that the fatbin at this address states, or 0 where there is something else. */
size_t fatbin_size(const void *start);

/*
 * Visits the kernels of the cubin that was built for just this architecture, which is the one that
 * the driver takes. It fails where there is no such cubin, or more than one. Any bytes are safe.
 */
MUST_CHECK bool fatbin_read(const void *bytes, size_t size, uint32_t sm, cubin_visitor *visit,
                            void *context, struct error *err);

#endif
