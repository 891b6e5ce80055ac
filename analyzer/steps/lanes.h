/* A lane is one process's work on one device. Each is cut into steps and accounted by itself. */
#ifndef ANALYZER_STEPS_LANES_H
#define ANALYZER_STEPS_LANES_H

#include "analyzer/tables/tables.h"

struct lane {
    const struct run *run;
    const struct tables *tables;
    uint32_t process, device;
    int64_t gpu_ns;
    size_t count;
    uint32_t *by_launch; /* its ops, in the order of their launches */
    uint32_t *by_start;  /* NULL where that is every op of the run */
};

typedef ARRAY(struct lane) lane_list;

/* The busiest first. Lanes with a negligible share of the work are left out. */
MUST_CHECK bool lanes_find(lane_list *lanes, const struct selection *selection,
                           const struct tables *tables, struct error *err);
void lanes_free(lane_list *lanes);

static inline uint32_t lane_op_by_start(const struct lane *lane, size_t position)
{
    return lane->by_start ? lane->by_start[position] : (uint32_t)position;
}

static inline uint32_t lane_work_at(const struct lane *lane, size_t position)
{
    return lane->run->ops.work[lane->by_launch[position]];
}

static inline uint32_t lane_item_at(const struct lane *lane, size_t position)
{
    return lane->tables->item_of_work[lane_work_at(lane, position)];
}

/* Kernels, and graphs whose kernels are hidden. */
static inline bool work_computes(const struct work *work)
{
    return work->kind == WORK_KERNEL || work->kind == WORK_GRAPH;
}

/* A kernel's name, or its name in one shape. NO_ID for copies, whose sizes vary between steps. */
static inline uint32_t lane_symbol_at(const struct lane *lane, size_t position, bool by_shape)
{
    uint32_t work = lane_work_at(lane, position);
    if (!work_computes(run_work(lane->run, work)))
        return NO_ID;
    return by_shape ? work : lane->tables->item_of_work[work];
}

#endif
