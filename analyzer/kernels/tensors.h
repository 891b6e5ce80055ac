/* Questions about an operator's tensors. */
#ifndef ANALYZER_KERNELS_TENSORS_H
#define ANALYZER_KERNELS_TENSORS_H

#include "analyzer/digest/evidence.h"

enum layout {
    LAYOUT_UNKNOWN,
    LAYOUT_CONTIGUOUS,
    LAYOUT_CHANNELS_LAST,
    LAYOUT_BROADCAST, /* some elements share their memory */
    LAYOUT_STRIDED,
};

enum layout tensor_layout(const struct tensor_info *tensor);
/* NULL for an unknown one. */
const char *layout_name(enum layout layout);
double tensor_elements(const struct tensor_info *tensor);

/* From least telling to most. What either side lacks does not differ. */
enum tensor_change {
    TENSOR_SAME,
    TENSOR_STRIDES,
    TENSOR_SIZES,
    TENSOR_TYPE,
};

enum tensor_change tensor_change_of(const struct tensor_info *a, const struct tensor_info *b);

/* The tensor in the same place as `other` is in its call; or NULL. */
const struct tensor_info *call_tensor_like(const struct operator_call *call,
                                           const struct tensor_info *other);
/* How many tensors differ or are on one side only. */
size_t calls_distance(const struct operator_call *a, const struct operator_call *b);

#endif
