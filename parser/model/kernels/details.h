/*
 * What a run knows of its kernels beyond their times: their code, operands and counters. All of it
 * is optional. Importers add it through the functions here, and read it back after run_finish.
 */
#ifndef PARSER_MODEL_KERNELS_DETAILS_H
#define PARSER_MODEL_KERNELS_DETAILS_H

#include "common/interner.h"
#include "common/trace/kernel_records.h"
#include "parser/model/summary.h"

struct run;
struct gap;

struct kernel_code {
    uint32_t name; /* a string, as in struct work */
    /*
     * How many different kernels were loaded under this name with as many registers. With more than
     * one, nothing says which ran: the hash is that of the set, and the other facts are one's.
     */
    uint32_t variants;
    struct code_facts facts;
};

enum { OPERAND_MAX_RANK = 8, OPERAND_MAX_COUNT = 16 };

/* A tensor. It has no padding, and what lies past its rank is 0, since its bytes are a key. */
struct operand {
    uint32_t type;       /* a string: "float32", "bfloat16"; 0 where unknown */
    uint16_t position;   /* among the operator's arguments, from 0 */
    uint8_t rank;        /* 0 for a scalar */
    uint8_t has_strides; /* old PyTorch profiles give only sizes */
    int64_t sizes[OPERAND_MAX_RANK];
    int64_t strides[OPERAND_MAX_RANK]; /* in elements */
};

/* The tensors of one call of an operator. Interned, without the unused items. */
struct operand_list {
    uint32_t operator_name; /* a string: "aten::where" */
    uint32_t count;
    struct operand items[OPERAND_MAX_COUNT];
};

/* So many launches of that work were seen inside an operator with those operands. */
struct operand_use {
    uint32_t work;
    uint32_t list;
    int64_t launches;
};

/* Means over the measured launches of one work. NAN where the source or the chip lacks one. */
struct kernel_counters {
    uint32_t work;
    int64_t launches;
    double ns; /* while it was measured, when clocks may be locked: for rates, never for timings */
    struct kernel_metrics metrics;
    /* What the two throughputs there are the larger of, with tensor_use. Only --deep gives them. */
    double dram_share, l2_share, instruction_share;
};

/* Ties operands to the work that the call with that correlation ID launched. */
struct operand_mark {
    uint32_t process, correlation, list;
};

/* All zeroes is empty. */
struct kernel_details {
    ARRAY(struct kernel_code) codes; /* by name, then registers */
    struct interner operand_lists;
    ARRAY(struct operand_use) operands;     /* by work, then the most launches first */
    ARRAY(struct kernel_counters) counters; /* by work */
    /* From ncu or nvprof, under works in their spelling, until counters_attach finds the run's. */
    ARRAY(struct kernel_counters) imported;
    /* run_finish uses these up. A count's device is an index into the run's. */
    ARRAY(struct operand_mark) operand_marks;
    ARRAY(struct trace_count) counts;
};

/* NULL where the run lacks them. `work` is an ID of the run's. */
const struct kernel_code *run_code(const struct run *run, uint32_t work);
const struct kernel_counters *run_counters(const struct run *run, uint32_t work);
const struct operand_use *run_operands(const struct run *run, uint32_t work, size_t *count);

/* Only its first `count` items may be read. */
const struct operand_list *run_operand_list(const struct run *run, uint32_t list);

/* Whether the gap is a stretch that `record --deep` slowed, in which no event is missing. */
bool gap_is_deep(const struct run *run, const struct gap *gap);

MUST_CHECK bool run_intern_operands(struct run *run, const struct operand_list *list, uint32_t *id,
                                    struct error *err);
MUST_CHECK bool run_add_operands(struct run *run, uint32_t process, uint32_t correlation,
                                 const struct operand_list *list, struct error *err);

/* For run_finish: after the work is sorted, and while it still has its correlation IDs. */
MUST_CHECK bool kernel_details_finish(struct run *run, struct error *err);

/* How the IDs and times of one unfinished run read in another. */
struct kernel_translation {
    const uint32_t *strings, *works;
    uint32_t first_process, first_device;
    int64_t shift;
};

MUST_CHECK bool kernel_details_copy(struct run *into, const struct run *from,
                                    struct kernel_translation to, struct error *err);
void kernel_details_free(struct kernel_details *details);

#endif
