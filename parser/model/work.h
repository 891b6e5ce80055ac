/* What a piece of GPU work is, apart from when and where it ran. Interned: events refer to it. */
#ifndef PARSER_MODEL_WORK_H
#define PARSER_MODEL_WORK_H

#include <stdint.h>

enum work_kind {
    WORK_KERNEL,
    WORK_COPY,
    WORK_MEMSET,
    WORK_MIGRATION, /* of unified memory; not counted as a copy */
    WORK_GRAPH,     /* a CUDA graph traced as one unit, whose kernels are hidden */
    WORK_LAYER,     /* a layer, node or operator; only in summaries */
};

enum copy_direction {
    COPY_UNKNOWN,
    COPY_HOST_TO_DEVICE,
    COPY_DEVICE_TO_HOST,
    COPY_DEVICE_TO_DEVICE,
    COPY_HOST_TO_HOST,
    COPY_PEER_TO_PEER,
};

enum memory_kind {
    MEMORY_UNKNOWN,
    MEMORY_PAGEABLE,
    MEMORY_PINNED,
    MEMORY_DEVICE, /* arrays and static variables too */
    MEMORY_MANAGED,
    MEMORY_MAPPED, /* pinned, and read by kernels in place; only for allocations */
};

/* A grid or block of 0 means that the source does not hold the launch's shape. */
struct launch_shape {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t registers;    /* per thread; 0 where unknown */
    uint32_t shared_bytes; /* per block, static and dynamic together */
};

static inline double shape_blocks(const struct launch_shape *shape)
{
    return (double)shape->grid[0] * (shape->grid[1] ? shape->grid[1] : 1) *
           (shape->grid[2] ? shape->grid[2] : 1);
}

/* It has no padding, since its bytes are its key. */
struct work {
    int64_t bytes; /* of a copy, memset or migration; UNKNOWN where the source lacks it */
    struct launch_shape shape;
    uint32_t name;       /* of a kernel, graph or layer, as the source spells it; else 0, "" */
    uint8_t kind;        /* enum work_kind */
    uint8_t direction;   /* enum copy_direction */
    uint8_t source;      /* enum memory_kind */
    uint8_t destination; /* enum memory_kind */
};

_Static_assert(sizeof(struct work) == 48, "struct work must have no padding");

/* "host to device", "pageable": for every output. */
const char *copy_direction_name(enum copy_direction direction);
const char *memory_kind_name(enum memory_kind kind);
const char *work_kind_name(enum work_kind kind);

#endif
