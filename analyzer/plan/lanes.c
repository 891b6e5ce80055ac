#include "analyzer/plan/lanes.h"

#include "common/parallel.h"
#include "parser/model/order.h"

/* Makes a lane for each process and device, and counts its ops. */
static bool list_lanes(lane_list *lanes, uint32_t *lane_of_stream, struct lane blank,
                       const struct selection *selection, struct error *err)
{
    const struct run *run = selection->run;
    struct interner keys = {0};
    bool ok = true;
    for (uint32_t id = 0; ok && id < interner_count(&run->streams); id++) {
        blank.process = run_stream(run, id)->process;
        blank.device = run_stream(run, id)->device;
        blank.summary = (struct lane_summary){.process = blank.process, .device = blank.device};
        uint32_t key[] = {blank.process, blank.device};
        ok = interner_add(&keys, key, sizeof key, &lane_of_stream[id], err) &&
             (lane_of_stream[id] < lanes->count || ARRAY_PUSH(lanes, err, blank));
    }
    interner_free(&keys);
    for (size_t op = 0; ok && lanes->count > 0 && op < run->ops.count; op++) {
        if (!selection_holds_op(selection, op))
            continue;
        struct lane *lane = &lanes->items[lane_of_stream[run->ops.stream[op]]];
        lane->count++;
        lane->gpu_ns += run->ops.end[op] - run->ops.start[op];
    }
    return ok;
}

static bool order_by_start(lane_list *lanes, const uint32_t *lane_of_stream,
                           const struct selection *selection, struct error *err)
{
    const struct gpu_ops *ops = &selection->run->ops;
    for (struct lane *lane = lanes->items; lane < ARRAY_END(lanes); lane++) {
        if (lane->count == ops->count)
            return true;
        lane->by_start = column_new(lane->count, sizeof *lane->by_start, err);
        if (!lane->by_start)
            return false;
        lane->count = 0;
    }
    for (size_t op = 0; lanes->count > 0 && op < ops->count; op++) {
        struct lane *lane = &lanes->items[lane_of_stream[ops->stream[op]]];
        if (selection_holds_op(selection, op))
            lane->by_start[lane->count++] = (uint32_t)op;
    }
    return true;
}

static bool order_by_launch(void *lanes, size_t index, struct error *err)
{
    struct lane *lane = (struct lane *)lanes + index;
    int64_t *launches = column_new(lane->count, sizeof *launches, err);
    if (!launches)
        return false;
    for (size_t at = 0; at < lane->count; at++)
        launches[at] = launch_time_of(lane->run, lane_op_by_start(lane, at));
    lane->by_launch = order_by_keys(launches, lane->count, err);
    column_free(launches);
    for (size_t at = 0; lane->by_launch && at < lane->count; at++)
        lane->by_launch[at] = lane_op_by_start(lane, lane->by_launch[at]);
    return lane->by_launch != NULL;
}

static int compare_lanes(const void *left, const void *right)
{
    const struct lane *a = left, *b = right;
    if (a->gpu_ns != b->gpu_ns)
        return COMPARE(b->gpu_ns, a->gpu_ns);
    if (a->count != b->count)
        return COMPARE(b->count, a->count);
    return a->process != b->process ? COMPARE(a->process, b->process)
                                    : COMPARE(a->device, b->device);
}

bool lanes_find(lane_list *lanes, const struct selection *selection, const struct tables *tables,
                const struct parameters *parameters, struct error *err)
{
    const struct run *run = selection->run;
    struct lane blank = {.run = run,
                         .selection = selection,
                         .tables = tables,
                         .parameters = parameters,
                         .thread = NO_ID};
    uint32_t *lane_of_stream = array_new(interner_count(&run->streams), sizeof(uint32_t), err);
    bool ok = lane_of_stream && list_lanes(lanes, lane_of_stream, blank, selection, err) &&
              order_by_start(lanes, lane_of_stream, selection, err);
    free(lane_of_stream);
    array_sort(lanes->items, lanes->count, sizeof *lanes->items, compare_lanes);
    while (lanes->count > 0 && lanes->items[lanes->count - 1].count == 0)
        column_free(lanes->items[--lanes->count].by_start);
    return ok && parallel_each(lanes->count, order_by_launch, lanes->items, err);
}

void lanes_free(lane_list *lanes)
{
    for (size_t i = 0; i < lanes->count; i++) {
        column_free(lanes->items[i].by_launch);
        column_free(lanes->items[i].by_start);
    }
    ARRAY_FREE(lanes);
}
