/* What a trace records to explain a kernel. Traces store these enums' numbers: only append. */
#ifndef COMMON_TRACE_KERNEL_RECORDS_H
#define COMMON_TRACE_KERNEL_RECORDS_H

#include <stdint.h>

enum code_origin {
    CODE_ORIGIN_UNKNOWN,
    CODE_PREBUILT, /* the driver was given machine code */
    CODE_JIT,      /* the driver compiled PTX, in this run or into its cache in an earlier one */
};

/* A kernel's machine code, as its cubin describes it. */
struct code_facts {
    uint64_t hash;         /* of the instructions */
    int64_t spills;        /* instructions that spill or refill a register; or UNKNOWN */
    uint32_t bytes;        /* of the instructions */
    uint32_t registers;    /* per thread */
    uint32_t register_cap; /* what the compiler was held to; 0 for none */
    uint32_t frame_bytes;  /* of local memory per thread, for spills and arrays */
    uint32_t sm;           /* the architecture of the machine code: 87 for sm_87 */
    uint32_t ptx_sm;       /* that of the PTX it was made from; 0 where unknown */
    uint32_t toolkit;      /* that made the machine code: 11040 for 11.4; 0 where unknown */
    uint32_t origin;       /* enum code_origin */
};

/* A tensor that the operator around a launch was given. */
struct trace_operand {
    uint32_t correlation;
    uint32_t position; /* among the operator's arguments, from 0 */
    const char *operator_name;
    const char *type;
    const char *sizes, *strides; /* numbers with commas between them */
};

enum trace_counter {
    TRACE_DRAM_READ_BYTES,
    TRACE_DRAM_WRITE_BYTES,
    TRACE_L2_BYTES,
    TRACE_INSTRUCTIONS,  /* counted once a warp */
    TRACE_TENSOR_CYCLES, /* in which tensor cores were busy */
    TRACE_WARP_CYCLES,   /* resident warps, summed over cycles */
    TRACE_ACTIVE_CYCLES, /* in which a multiprocessor had a warp */
    TRACE_COUNTER_COUNT,
};

/* What one hardware counter counted in a short time, on a whole device. */
struct trace_count {
    int64_t start, end;
    int64_t value;
    int64_t peak; /* the most that the device can count in a millisecond; 0 where unknown */
    uint32_t device;
    uint32_t counter; /* enum trace_counter */
};

/* The reason of a gap over a stretch of `record --deep`, whose events are there but slowed. */
#define GAP_REASON_DEEP "--deep was measuring kernels"

#endif
