/* What a cubin says of its kernels, without a disassembler. */
#ifndef TRACER_CODE_CUBIN_H
#define TRACER_CODE_CUBIN_H

#include <stddef.h>

#include "common/error.h"
#include "common/trace/kernel_records.h"

/* The name points into the cubin. The code's origin is unknown. */
typedef void cubin_visitor(void *context, const char *name, const struct code_facts *code);

/* The length to read of the cubin at this address, or 0 unless there is one for that architecture.
 */
size_t cubin_size(const void *start, uint32_t sm);

/* Visits each kernel. Any bytes are safe to give, at any alignment. */
MUST_CHECK bool cubin_read(const void *bytes, size_t size, cubin_visitor *visit, void *context,
                           struct error *err);

#endif
