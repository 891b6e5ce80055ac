#include "analyzer/kernels/tensors.h"

#include "common/text.h"

/* With `channels_last`, dimension 1 varies fastest. A dimension of size 1 may have any stride. */
static bool is_dense(const struct tensor_info *tensor, bool channels_last)
{
    double expected = 1;
    for (uint32_t i = tensor->rank; i-- > 0;) {
        uint32_t at = !channels_last || i == 0 ? i : i == tensor->rank - 1 ? 1 : i + 1;
        if (tensor->sizes[at] != 1 && (double)tensor->strides[at] != expected)
            return false;
        expected *= (double)tensor->sizes[at];
    }
    return true;
}

enum layout tensor_layout(const struct tensor_info *tensor)
{
    if (!tensor->has_strides)
        return LAYOUT_UNKNOWN;
    if (is_dense(tensor, false))
        return LAYOUT_CONTIGUOUS;
    if ((tensor->rank == 4 || tensor->rank == 5) && is_dense(tensor, true))
        return LAYOUT_CHANNELS_LAST;
    for (uint32_t i = 0; i < tensor->rank; i++)
        if (tensor->sizes[i] > 1 && tensor->strides[i] == 0)
            return LAYOUT_BROADCAST;
    return LAYOUT_STRIDED;
}

const char *layout_name(enum layout layout)
{
    static const char *const names[] = {NULL, "contiguous", "channels_last", "broadcast",
                                        "strided"};
    return names[layout];
}

double tensor_elements(const struct tensor_info *tensor)
{
    double elements = 1;
    for (uint32_t i = 0; i < tensor->rank; i++)
        elements *= (double)tensor->sizes[i];
    return elements;
}

enum tensor_change tensor_change_of(const struct tensor_info *a, const struct tensor_info *b)
{
    if (*a->type && *b->type && !text_equals(a->type, b->type))
        return TENSOR_TYPE;
    if (a->rank != b->rank || memcmp(a->sizes, b->sizes, a->rank * sizeof *a->sizes) != 0)
        return TENSOR_SIZES;
    for (uint32_t i = 0; a->has_strides && b->has_strides && i < a->rank; i++)
        if (a->sizes[i] > 1 && a->strides[i] != b->strides[i])
            return TENSOR_STRIDES;
    return TENSOR_SAME;
}

const struct tensor_info *call_tensor_like(const struct operator_call *call,
                                           const struct tensor_info *other)
{
    for (size_t i = 0; i < call->tensor_count; i++)
        if (call->tensors[i].position == other->position)
            return &call->tensors[i];
    return NULL;
}

size_t calls_distance(const struct operator_call *a, const struct operator_call *b)
{
    size_t distance = 0;
    for (size_t i = 0; i < a->tensor_count; i++) {
        const struct tensor_info *like = call_tensor_like(b, &a->tensors[i]);
        distance += !like || tensor_change_of(&a->tensors[i], like) != TENSOR_SAME;
    }
    for (size_t i = 0; i < b->tensor_count; i++)
        distance += !call_tensor_like(a, &b->tensors[i]);
    return distance;
}
