/* Reads a tensor's type, sizes and strides from PyTorch's memory, with none of its headers. */
#ifndef TRACER_PYTORCH_TENSOR_H
#define TRACER_PYTORCH_TENSOR_H

#include <stdbool.h>
#include <stdint.h>

enum { TENSOR_MAX_RANK = 8 };

struct tensor {
    const char *type; /* lives for ever */
    uint64_t rank;
    int64_t sizes[TENSOR_MAX_RANK], strides[TENSOR_MAX_RANK];
};

/* False for a c10::TensorImpl that is undefined, has too many dimensions or is not understood. */
bool tensor_read(const void *implementation, struct tensor *tensor);

#endif
