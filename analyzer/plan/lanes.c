#include "analyzer/plan/lanes.h"

#include "common/parallel.h"
#include "parser/model/order.h"

bool lane_add(struct lane *lane, uint32_t op, struct error *err)
{
    bool is_full = (lane->count & (lane->count - 1)) == 0; /* it grows by doubling */
    if (is_full && !column_resize(&lane->by_launch, 2 * lane->count + 1, sizeof op, err))
        return false;
    lane->by_launch[lane->count++] = op;
    return true;
}

/* The lane's ops come in the order of their starts. */
static bool order_by_launch(void *lanes, size_t index, struct error *err)
{
    struct lane *lane = (struct lane *)lanes + index;
    int64_t *launches = column_new(lane->count, sizeof *launches, err);
    for (size_t at = 0; launches && at < lane->count; at++)
        launches[at] = lane_launch_at(lane, at);
    if (lane->count < lane->run->ops.count)
        lane->by_start = lane->by_launch;
    else
        column_free(lane->by_launch);
    lane->by_launch = launches ? order_by_keys(launches, lane->count, err) : NULL;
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
                const struct plan_options *options, struct error *err)
{
    const struct run *run = selection->run;
    struct lane blank = {run, selection, tables, options, options->parameters, .thread = NO_ID};
    struct interner keys = {0};
    uint32_t *lane_of_stream = array_new(interner_count(&run->streams), sizeof(uint32_t), err);
    bool ok = lane_of_stream != NULL;
    for (uint32_t id = 0; ok && id < interner_count(&run->streams); id++) {
        uint32_t key[] = {run_stream(run, id)->process, run_stream(run, id)->device};
        blank.process = blank.summary.process = key[0];
        blank.device = blank.summary.device = key[1];
        ok = interner_add(&keys, key, sizeof key, &lane_of_stream[id], err) &&
             (lane_of_stream[id] < lanes->count || ARRAY_PUSH(lanes, err, blank));
    }
    for (uint32_t op = 0; ok && lanes->count > 0 && op < run->ops.count; op++) {
        struct lane *lane = &lanes->items[lane_of_stream[run->ops.stream[op]]];
        if (selection_holds_op(selection, op)) {
            lane->gpu_ns += run->ops.end[op] - run->ops.start[op];
            ok = lane_add(lane, op, err);
        }
    }
    interner_free(&keys);
    free(lane_of_stream);
    array_sort(lanes->items, lanes->count, sizeof *lanes->items, compare_lanes);
    while (lanes->count > 0 && lanes->items[lanes->count - 1].count == 0)
        lanes->count--;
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
