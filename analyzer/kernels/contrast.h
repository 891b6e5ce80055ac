/* How a pair's kernels differ beyond their times: in code, operands and counters. */
#ifndef ANALYZER_KERNELS_CONTRAST_H
#define ANALYZER_KERNELS_CONTRAST_H

#include "analyzer/compare/comparison.h"
#include "analyzer/kernels/tensors.h"
#include "analyzer/kernels/usage.h"

enum likeness { LIKENESS_UNKNOWN, LIKENESS_SAME, LIKENESS_DIFFERENT };

/* What the slower side's code has against it, where the pair is one kernel built twice. */
enum code_fault {
    FAULT_NONE,
    FAULT_SPILLS,
    FAULT_FRAME, /* a larger stack frame, where the toolkit does not mark spills */
    FAULT_JIT,
    FAULT_ARCHITECTURE,
};

/* It points into the digests. */
struct contrast {
    int slower_side;

    enum likeness code;
    const struct code_facts *codes[SIDE_COUNT]; /* the costliest; NULL unless it is certain */
    enum code_fault fault;

    enum likeness operands;
    /* Where they differ: the costliest call that the other side lacks, and its likeliest twin. */
    const struct operator_call *calls[SIDE_COUNT];
    /* The most telling difference between those; TENSOR_SAME where they have other arguments. */
    enum tensor_change tensor_change;
    const struct tensor_info *tensors[SIDE_COUNT];

    struct usage usage[SIDE_COUNT]; /* zeroes where too little was measured */
};

struct contrast contrast_of(const struct comparison *comparison, const struct pair *pair);

/* The architecture that the compiler wrote the code for, which is its PTX's. */
static inline uint32_t code_target(const struct code_facts *code)
{
    return code->ptx_sm ? code->ptx_sm : code->sm;
}

/* The costliest launches' code; NULL unless it is certain. */
const struct code_facts *item_code(const struct item *item);

const char *likeness_name(enum likeness likeness);

#endif
