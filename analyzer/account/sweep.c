#include "analyzer/account/sweep.h"

enum {
    SCALAR_BYTES = 256,       /* a read-back this small is there for its wait, as .item() is */
    UNSTAGED_BYTES = 4096,    /* pinning makes no difference up to here */
    SMALL_COPY_BYTES = 65536, /* up to here a copy costs more in its call than in its transfer */
};

/* An op, as the gaps on either side of it see it. */
struct neighbour {
    uint32_t call;
    bool is_host_copy;
    bool found_gpu_busy; /* its call began while kernels were still to finish */
    enum recoverable cost;
    int64_t end;
};

struct sweep {
    const struct run *run;
    const struct host_view *host;
    const struct sweep_output *output;
    uint32_t process;
    size_t step; /* the first that has not ended */
    int64_t busy_until, kernels_until;
    struct neighbour last;      /* the op that ends at busy_until */
    struct neighbour last_copy; /* the latest with a cost */
    size_t next_loss;           /* the first of the run's gaps that has not begun */
    int64_t lost_until;
};

static bool crosses_the_bus(const struct work *work)
{
    return work->kind == WORK_COPY &&
           (work->direction == COPY_HOST_TO_DEVICE || work->direction == COPY_DEVICE_TO_HOST);
}

enum recoverable cost_of_copy(const struct work *work)
{
    if (!crosses_the_bus(work))
        return RECOVERABLE_NONE;
    bool is_sized = work->bytes != UNKNOWN;
    if (host_memory_of(work) == MEMORY_PAGEABLE && (!is_sized || work->bytes > UNSTAGED_BYTES))
        return RECOVERABLE_PAGEABLE;
    return is_sized && work->bytes <= SMALL_COPY_BYTES ? RECOVERABLE_SMALL_COPIES
                                                       : RECOVERABLE_NONE;
}

static struct neighbour neighbour_of(const struct sweep *sweep, uint32_t op)
{
    const struct run *run = sweep->run;
    const struct work *work = run_work(run, run->ops.work[op]);
    struct neighbour neighbour = {
        .call = run->ops.call[op], .cost = RECOVERABLE_NONE, .end = run->ops.end[op]};
    if (!crosses_the_bus(work))
        return neighbour;
    neighbour.is_host_copy = true;
    neighbour.found_gpu_busy =
        neighbour.call != NO_ID && run->calls.start[neighbour.call] < sweep->kernels_until;
    neighbour.cost = cost_of_copy(work);
    if (neighbour.found_gpu_busy && neighbour.cost == RECOVERABLE_SMALL_COPIES &&
        work->direction == COPY_DEVICE_TO_HOST && work->bytes <= SCALAR_BYTES)
        neighbour.cost = RECOVERABLE_STALL;
    return neighbour;
}

static bool charge(struct sweep *sweep, double *page, enum recoverable cost, int64_t ns,
                   uint32_t call, uint32_t since_call, struct error *err)
{
    if (cost == RECOVERABLE_NONE || ns == 0)
        return true;
    page[MEASURE_RECOVERABLE + cost] += (double)ns;
    struct blame *blame = sweep->output->blame;
    return !blame || call == NO_ID || blame_add(blame, sweep->run, cost, call, since_call, ns, err);
}

/* The call whose wait drained the GPU before this gap, or NO_ID. */
static uint32_t stalling_call(const struct sweep *sweep, const struct idle_split *split)
{
    if (!sweep->last.is_host_copy)
        return split->draining_wait;
    /* A blocking copy waits from the start of its call, in that call or in a wait right after. */
    bool blocked = split->wait != NO_ID || split->ns[OWNER_COPY] > split->in_next_call ||
                   sweep->last.cost == RECOVERABLE_STALL;
    if (sweep->last.found_gpu_busy && blocked)
        return sweep->last.call;
    return NO_ID;
}

static bool charge_gap(struct sweep *sweep, double *page, const struct idle_split *split,
                       const struct neighbour *next, struct error *err)
{
    const int64_t *ns = split->ns;
    int64_t long_stretch = sweep->host->long_stretch_ns;
    int64_t host_work = ns[OWNER_HOST] >= long_stretch ? ns[OWNER_HOST] : 0;
    int64_t in_next_copy = next->is_host_copy ? earlier_of(split->in_next_call, ns[OWNER_COPY]) : 0;
    /* The way to the next launch. Queued time counts only if that launch came too late. */
    int64_t restart = ns[OWNER_LAUNCH] + ns[OWNER_HOST] - host_work;
    if (ns[OWNER_SYNC] < long_stretch) /* a longer wait is for something else: another GPU, say */
        restart += ns[OWNER_SYNC];
    if (ns[OWNER_QUEUED] < long_stretch &&
        (split->in_next_call > 0 || next->cost == RECOVERABLE_STALL))
        restart += ns[OWNER_QUEUED];
    uint32_t wait = stalling_call(sweep, split);
    const struct neighbour *copy = sweep->last.cost != RECOVERABLE_NONE ? &sweep->last : next;
    enum recoverable restart_cost =
        copy->cost != RECOVERABLE_NONE ? copy->cost : RECOVERABLE_LAUNCHES;
    uint32_t restart_call = copy->cost != RECOVERABLE_NONE ? copy->call : NO_ID;
    if (wait != NO_ID && restart > 0) {
        page[MEASURE_STALLS]++;
        restart_cost = RECOVERABLE_STALL;
        restart_call = wait;
    }
    return charge(sweep, page, restart_cost, restart, restart_call, NO_ID, err) &&
           charge(sweep, page, next->cost, in_next_copy, next->call, NO_ID, err) &&
           charge(sweep, page, sweep->last.cost, ns[OWNER_COPY] - in_next_copy, sweep->last.call,
                  NO_ID, err) &&
           charge(sweep, page, RECOVERABLE_ALLOCATION, ns[OWNER_ALLOC], split->longest_allocation,
                  NO_ID, err) &&
           charge(sweep, page, RECOVERABLE_HOST, host_work, split->after_longest_stretch,
                  split->before_longest_stretch, err);
}

/* Each stretch must be later than the last. */
static bool touches_lost_data(struct sweep *sweep, int64_t start, int64_t end)
{
    const struct run *run = sweep->run;
    while (sweep->next_loss < run->gaps.count && run->gaps.items[sweep->next_loss].start < end) {
        const struct gap *gap = &run->gaps.items[sweep->next_loss++];
        if (gap->process == sweep->process)
            sweep->lost_until = later_of(sweep->lost_until, gap->end);
    }
    return sweep->lost_until > start;
}

static void note_long_gap(double *totals, struct step_idle *idle, int64_t ns, uint32_t next_call)
{
    idle->long_ns += ns;
    if (ns > idle->longest_ns) {
        totals[MEASURE_WAITING] += (double)(ns - idle->longest_ns);
        idle->longest_ns = ns;
        idle->next_call = next_call;
    }
}

static bool enter_gap(struct sweep *sweep, size_t step, int64_t start, int64_t end,
                      const struct neighbour *next, struct error *err)
{
    const struct sweep_output *output = sweep->output;
    double *page = batch_of(output->batches, step);
    /* Steps that touch lost data are left out whole, but a run that is taken as one step cannot be.
     */
    if (output->batches->step_count == 1 && touches_lost_data(sweep, start, end)) {
        page[MEASURE_WALL] -= (double)(end - start);
        return true;
    }
    struct idle_split split;
    if (!idle_split_gap(&split, sweep->host, start, end, next->call,
                        step == output->span_step ? output->spans : NULL, err))
        return false;
    for (int owner = 0; owner < OWNER_COUNT; owner++)
        page[MEASURE_IDLE + owner] += (double)split.ns[owner];
    if (output->idle && end - start >= sweep->host->long_stretch_ns)
        note_long_gap(page, &output->idle[step], end - start,
                      split.after_longest_stretch != NO_ID ? split.after_longest_stretch
                                                           : next->call);
    if (end - start >= sweep->host->long_stretch_ns && start > output->batches->steps[step].start)
        page[MEASURE_PAUSES] += (double)(end - start);
    return charge_gap(sweep, page, &split, next, err);
}

/* Enters the time up to `until`, as idle before `op` or as busy with it, into each step it meets.
 */
static bool advance(struct sweep *sweep, int64_t until, const struct neighbour *op, bool is_busy,
                    struct error *err)
{
    const struct batches *batches = sweep->output->batches;
    for (; sweep->step < batches->step_count; sweep->step++) {
        const struct step *step = &batches->steps[sweep->step];
        int64_t start = later_of(step->start, sweep->busy_until);
        int64_t end = earlier_of(step->end, until);
        double *page = batch_of(batches, sweep->step);
        if (page && start < end && is_busy) {
            page[MEASURE_BUSY] += (double)(end - start);
            page[MEASURE_OVERLAP] += (double)(end - start);
        }
        if (page && start < end &&
            !(is_busy ? charge(sweep, page, op->cost, end - start, op->call, NO_ID, err)
                      : enter_gap(sweep, sweep->step, start, end, op, err)))
            return false;
        if (step->end > until)
            break;
    }
    sweep->busy_until = until;
    return true;
}

/* The part of a copy that a later kernel runs beside costs nothing after all. */
static void refund_hidden_copy(struct sweep *sweep, int64_t start, int64_t end)
{
    const struct batches *batches = sweep->output->batches;
    int64_t from = later_of(start, sweep->kernels_until);
    int64_t to = earlier_of(end, sweep->last_copy.end);
    if (from >= to)
        return;
    size_t step = sweep->step < batches->step_count ? sweep->step : batches->step_count - 1;
    while (step > 0 && batches->steps[step].start > from)
        step--;
    double *page = batch_of(batches, step);
    from = later_of(from, batches->steps[step].start);
    to = earlier_of(to, batches->steps[step].end);
    if (page && from < to)
        page[MEASURE_RECOVERABLE + sweep->last_copy.cost] -= (double)(to - from);
}

static void enter_items(const struct lane *lane, const struct batches *batches)
{
    const struct gpu_ops *ops = &lane->run->ops;
    for (size_t i = 0; i < batches->step_count; i++) {
        const struct step *step = &batches->steps[i];
        double *page = batch_of(batches, i);
        if (!page)
            continue;
        page[MEASURE_WALL] += (double)(step->end - step->start);
        for (size_t at = step->first; at < step->last; at++) {
            uint32_t op = lane->by_launch[at];
            uint32_t item = lane->tables->item_of_work[ops->work[op]];
            page[measure_of_time(item)] += (double)(ops->end[op] - ops->start[op]);
            page[measure_of_calls(item)]++;
            page[MEASURE_OVERLAP] -= (double)(ops->end[op] - ops->start[op]);
        }
    }
}

/* Nothing launches a migration, so the gap before it is traced back from the next launch. */
static uint32_t call_after(const struct lane *lane, size_t at, size_t *launched)
{
    const struct gpu_ops *ops = &lane->run->ops;
    *launched = *launched > at ? *launched : at;
    while (*launched < lane->count && ops->call[lane_op_by_start(lane, *launched)] == NO_ID)
        ++*launched;
    return *launched < lane->count ? ops->call[lane_op_by_start(lane, *launched)] : NO_ID;
}

bool sweep_lane(const struct lane *lane, const struct host_view *host,
                const struct sweep_output *output, struct error *err)
{
    const struct run *run = lane->run;
    struct neighbour nothing = {.call = NO_ID, .cost = RECOVERABLE_NONE, .end = INT64_MIN};
    struct sweep sweep = {.run = run,
                          .host = host,
                          .output = output,
                          .process = lane->process,
                          .busy_until = INT64_MIN,
                          .kernels_until = INT64_MIN,
                          .last = nothing,
                          .last_copy = nothing,
                          .lost_until = INT64_MIN};
    enter_items(lane, output->batches);
    size_t launched = 0;
    for (size_t at = 0; at < lane->count && sweep.step < output->batches->step_count; at++) {
        uint32_t op = lane_op_by_start(lane, at);
        int64_t start = run->ops.start[op];
        struct neighbour next = neighbour_of(&sweep, op);
        if (next.call == NO_ID && run_work(run, run->ops.work[op])->kind == WORK_MIGRATION)
            next.call = call_after(lane, at, &launched);
        if (start > sweep.busy_until && !advance(&sweep, start, &next, false, err))
            return false;
        if (!next.is_host_copy) {
            refund_hidden_copy(&sweep, start, next.end);
            sweep.kernels_until = later_of(sweep.kernels_until, next.end);
        }
        if (next.end < sweep.busy_until)
            continue;
        if (!advance(&sweep, next.end, &next, true, err))
            return false;
        sweep.last = next;
        if (next.cost != RECOVERABLE_NONE)
            sweep.last_copy = next;
    }
    return true;
}
