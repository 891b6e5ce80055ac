/* A lane is one process's work on one device. Each is cut into steps and accounted by itself. */
#ifndef ANALYZER_PLAN_LANES_H
#define ANALYZER_PLAN_LANES_H

#include "analyzer/plan/options.h"
#include "analyzer/stats/extent.h"
#include "analyzer/tables/tables.h"

typedef ARRAY(uint32_t) position_list;

/* Times are means for a step; for the whole run where the lane has no steps. */
struct lane_summary {
    uint32_t process, device;
    size_t step_count;
    double wall_ns, gpu_ns, collective_ns;
    uint64_t signature; /* equal for lanes of a run that launch the same kernels */
};

struct lane {
    const struct run *run;
    const struct selection *selection;
    const struct tables *tables;
    const struct plan_options *options;
    const struct parameters *parameters; /* of those */
    uint32_t process, device;
    uint32_t thread; /* NO_ID, unless this is one thread's part of a lane */
    int64_t gpu_ns;
    size_t count;
    uint32_t *by_launch; /* its ops in the order of their launches; once it is cut, step by step */
    uint32_t *by_start;  /* NULL where that is every op of the run */
    struct lane_summary summary;
};

typedef ARRAY(struct lane) lane_list;

/* The busiest first. */
MUST_CHECK bool lanes_find(lane_list *lanes, const struct selection *selection,
                           const struct tables *tables, const struct plan_options *options,
                           struct error *err);
void lanes_free(lane_list *lanes);
/* Appends to by_launch. */
MUST_CHECK bool lane_add(struct lane *lane, uint32_t op, struct error *err);

static inline uint32_t lane_op_by_start(const struct lane *lane, size_t position)
{
    return lane->by_start ? lane->by_start[position] : (uint32_t)position;
}

/* A column of the op at that position in launch order: start, end, work, stream or call. */
#define LANE_OP(lane, position, column) ((lane)->run->ops.column[(lane)->by_launch[position]])

static inline int64_t lane_ns_at(const struct lane *lane, size_t position)
{
    return LANE_OP(lane, position, end) - LANE_OP(lane, position, start);
}

static inline int64_t lane_launch_at(const struct lane *lane, size_t position)
{
    return launch_time_of(lane->run, lane->by_launch[position]);
}

static inline const struct work *lane_work_at(const struct lane *lane, size_t position)
{
    return run_work(lane->run, LANE_OP(lane, position, work));
}

static inline uint32_t lane_item_at(const struct lane *lane, size_t position)
{
    return lane->tables->item_of_work[LANE_OP(lane, position, work)];
}

/* The size of an upload that is large enough to be input; 0 for any other op. */
static inline double lane_input_at(const struct lane *lane, size_t position)
{
    const struct work *work = lane_work_at(lane, position);
    bool is_input = work->kind == WORK_COPY && work->direction == COPY_HOST_TO_DEVICE &&
                    (double)work->bytes >= lane->parameters->least_input_bytes;
    return is_input ? (double)work->bytes : 0;
}

#endif
