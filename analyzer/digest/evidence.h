/* What a digest keeps of a kernel's code, operands and counters. Any of them can be missing. */
#ifndef ANALYZER_DIGEST_EVIDENCE_H
#define ANALYZER_DIGEST_EVIDENCE_H

#include "parser/model/kernels/details.h"
#include "parser/model/work.h"

struct tensor_info {
    const char *type;  /* "" where unknown */
    uint32_t position; /* among the operator's arguments, from 0 */
    uint32_t rank;
    bool has_strides;
    int64_t sizes[OPERAND_MAX_RANK], strides[OPERAND_MAX_RANK]; /* 0 past the rank */
};

struct operator_call {
    const char *name; /* "aten::where" */
    double share;     /* of the launches whose operands are known */
    struct tensor_info *tensors;
    size_t tensor_count;
};

enum { MOST_OPERATOR_CALLS = 8 };

/* Of one kernel's launches with one shape. */
struct kernel_evidence {
    struct launch_shape shape; /* zeroes where the source has none */
    double step_calls, step_ns;
    uint32_t code_variants; /* as in struct kernel_code; 0 where the code is unknown */
    struct code_facts code;
    bool has_counters;
    struct kernel_counters counters;
    struct operator_call *calls; /* the commonest first */
    size_t call_count;
};

#endif
