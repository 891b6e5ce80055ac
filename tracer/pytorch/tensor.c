/*
 * Every PyTorch from 1.12 keeps `struct shape` inside c10::TensorImpl, at an offset that varies.
 * Only pointers and counts of references come before it. So the offset is the first at which a
 * small rank is followed by sizes whose product is the count of elements.
 *
 * PyTorch's accessors are not called: they can throw, log, or run a subclass's Python.
 */
#include "tracer/pytorch/tensor.h"

#include <stdatomic.h>
#include <string.h>

#include "common/array.h"

enum { INLINE_RANK = 5, FIRST_OFFSET = 32, LAST_OFFSET = 80 };

struct shape {
    uint64_t rank;
    union {
        int64_t numbers[2 * INLINE_RANK]; /* five sizes, then five strides */
        const int64_t *outside;           /* `rank` sizes, then `rank` strides */
    };
    int64_t storage_offset, elements;
    uint16_t type;
};

/* c10::ScalarType, whose numbers are in saved files and so stay as they are. */
static const char *type_name(uint16_t type)
{
    static const char *const names[] = {
        "uint8",
        "int8",
        "int16",
        "int32",
        "int64",
        "float16",
        "float32",
        "float64",
        "complex32",
        "complex64",
        "complex128",
        "bool",
        "qint8",
        "quint8",
        "qint32",
        "bfloat16",
        [23] = "float8_e5m2",
        "float8_e4m3fn",
        [27] = "uint16",
        "uint32",
        "uint64",
    };
    return type < COUNT_OF(names) && names[type] ? names[type] : "";
}

static bool multiply_to(const int64_t *sizes, uint64_t rank, int64_t elements)
{
    int64_t product = 1;
    for (uint64_t i = 0; i < rank; i++)
        if (sizes[i] < 0 || __builtin_mul_overflow(product, sizes[i], &product))
            return false;
    return product == elements;
}

/* 0 where this tensor cannot tell, as a scalar cannot. */
static size_t find_shape(const char *implementation)
{
    for (size_t offset = FIRST_OFFSET; offset <= LAST_OFFSET; offset += sizeof(void *)) {
        const struct shape *shape = (const void *)(implementation + offset);
        if (shape->rank >= 1 && shape->rank <= INLINE_RANK)
            return shape->elements > 1 && multiply_to(shape->numbers, shape->rank, shape->elements)
                       ? offset
                       : 0;
    }
    return 0;
}

bool tensor_read(const void *implementation, struct tensor *tensor)
{
    static atomic_size_t found;
    size_t offset = found;
    if (!offset) {
        offset = find_shape(implementation);
        if (!offset)
            return false;
        found = offset;
    }
    const struct shape *shape = (const void *)((const char *)implementation + offset);
    if (shape->rank > TENSOR_MAX_RANK)
        return false;
    bool is_inline = shape->rank <= INLINE_RANK;
    const int64_t *sizes = is_inline ? shape->numbers : shape->outside;
    tensor->type = type_name(shape->type);
    tensor->rank = shape->rank;
    memcpy(tensor->sizes, sizes, shape->rank * sizeof *sizes);
    memcpy(tensor->strides, sizes + (is_inline ? INLINE_RANK : shape->rank),
           shape->rank * sizeof *sizes);
    /* An undefined tensor has no elements; nested and symbolic ones keep their sizes elsewhere. */
    return shape->elements > 0 && multiply_to(sizes, shape->rank, shape->elements);
}
