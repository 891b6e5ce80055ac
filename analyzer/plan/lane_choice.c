/*
 * Which lane of each run gives the headline. It is the slowest, unless the lanes are independent:
 * then the slowest can hide a change in another, and the one that changed most is compared.
 */
#include "analyzer/plan/stages.h"
#include "common/parallel.h"

static bool summarise(struct lane *lane, const struct plan_options *options, struct error *err)
{
    struct steps steps = {0};
    size_t *calls = array_new(lane->tables->item_count, sizeof *calls, err);
    bool ok = calls && cut_alone(&steps, lane, options, err) &&
              (steps.list.count == 0 || steps_finish(&steps, lane, err));
    struct lane_summary *summary = &lane->summary;
    summary->step_count = steps_count(&steps);
    ok = ok && (summary->step_count > 0 || steps_take_whole(&steps, lane, err));
    size_t first = steps_count(&steps) > 1;
    double count = (double)(steps_count(&steps) - first);
    for (size_t i = first; ok && i < steps_count(&steps); i++) {
        const struct step *step = &steps.list.items[i];
        summary->wall_ns += (double)step_ns(step) / count;
        for (size_t at = step->first; at < step->last; at++) {
            uint32_t item = lane_item_at(lane, at);
            double ns = (double)lane_ns_at(lane, at) / count;
            summary->gpu_ns += ns;
            if (lane->tables->items[item].identity.role == ROLE_COLLECTIVE)
                summary->collective_ns += ns;
            else if (lane->tables->items[item].kind == WORK_KERNEL &&
                     (double)++calls[item] == ceil(count / 2))
                summary->signature += scatter(item);
        }
    }
    summary->gpu_ns = fmin(summary->gpu_ns, summary->wall_ns);
    steps_free(&steps);
    free(calls);
    return ok;
}

/*
 * Ranks that keep in step all take the same time, and the slowest is the one that waits least for
 * the others. Among lanes with like steps and no collectives, it is the one that works most.
 */
static bool is_slower(const struct lane *lane, const struct lane *other)
{
    const struct lane_summary *a = &lane->summary, *b = &other->summary;
    if ((a->step_count > 0) != (b->step_count > 0))
        return a->step_count > 0;
    if (fabs(a->wall_ns - b->wall_ns) >
            lane->parameters->least_host_noise * fmin(a->wall_ns, b->wall_ns) ||
        a->collective_ns + b->collective_ns > 0)
        return a->wall_ns - a->collective_ns > b->wall_ns - b->collective_ns;
    return a->gpu_ns > b->gpu_ns;
}

/* A straggler spends least in collectives, so it can have little GPU time and yet set the pace. */
static bool sets_a_pace(const struct lane *lane, const lane_list *lanes)
{
    return lane->summary.collective_ns > 0 ||
           (double)lane->gpu_ns >= lane->parameters->minor_lane * (double)lanes->items->gpu_ns;
}

struct lane_jobs {
    struct lane *lanes;
    const struct plan_options *options;
};

static bool summarise_job(void *context, size_t index, struct error *err)
{
    enum { SPARSE_LANE = 4 }; /* it has at most one in so many of the run's ops */
    const struct lane_jobs *jobs = context;
    struct lane *lane = &jobs->lanes[index];
    /* A range's steps depend on the work that was not selected too. */
    if (lane->selection->by_range || lane->count > lane->run->ops.count / SPARSE_LANE)
        return summarise(lane, jobs->options, err);
    /* Among those of many ranks its ops lie far apart, and every pass would miss the cache. */
    struct run run = *lane->run;
    struct lane packed = *lane;
    run.ops = (struct gpu_ops){0};
    packed.run = &run;
    packed.by_launch = column_new(lane->count, sizeof *packed.by_launch, err);
    bool ok = packed.by_launch != NULL;
    for (uint32_t at = 0; ok && at < lane->count; at++) {
        struct gpu_op op = {LANE_OP(lane, at, start), LANE_OP(lane, at, end),
                            LANE_OP(lane, at, work), LANE_OP(lane, at, stream),
                            LANE_OP(lane, at, call)};
        packed.by_launch[at] = at;
        ok = gpu_ops_push(&run.ops, &op, err);
    }
    ok = ok && summarise(&packed, jobs->options, err);
    lane->summary = packed.summary;
    gpu_ops_free(&run.ops);
    column_free(packed.by_launch);
    return ok;
}

static bool find_slowest(struct run_plan *own, const struct plan_options *options,
                         struct error *err)
{
    lane_list *lanes = &own->lanes;
    if (!lanes_find(lanes, own->selection, own->tables, options->parameters, err))
        return false;
    own->lane = lanes->items;
    struct lane_jobs jobs = {lanes->items, options};
    if (lanes->count > 1 && !parallel_each(lanes->count, summarise_job, &jobs, err))
        return false;
    for (struct lane *lane = lanes->items; lane < ARRAY_END(lanes); lane++)
        if (sets_a_pace(lane, lanes) && is_slower(lane, own->lane))
            own->lane = lane;
    return true;
}

static bool do_other_jobs(const lane_list *lanes)
{
    for (const struct lane *lane = lanes->items; lane < ARRAY_END(lanes); lane++)
        if (sets_a_pace(lane, lanes) && lane->summary.signature != lanes->items->summary.signature)
            return true;
    return false;
}

static bool keep_in_step(const struct run_plan *own)
{
    return own->lane->summary.collective_ns > 0 && !do_other_jobs(&own->lanes);
}

/* Lanes that launch the same kernels may have changed places, so they go by how much they work. */
static struct lane *counterpart_in(const struct run_plan *other, const struct run_plan *own,
                                   const struct lane *lane)
{
    if (!do_other_jobs(&own->lanes)) {
        size_t place = (size_t)(lane - own->lanes.items);
        return own->lanes.count == other->lanes.count ? &other->lanes.items[place] : NULL;
    }
    int64_t rank = lane->run->processes.items[lane->process].rank;
    for (struct lane *it = other->lanes.items; it < ARRAY_END(&other->lanes); it++)
        if (rank == it->run->processes.items[it->process].rank &&
            (rank != UNKNOWN || lane->process == it->process) &&
            lane->run->devices.items[lane->device].number ==
                it->run->devices.items[it->device].number)
            return it;
    return NULL;
}

/* How far a lane's step, and its own work in it, range over the runs; NAN if one lacks it. */
static double change_in(const struct plan *plan, const struct lane *lane)
{
    double walls[] = {INFINITY, 0}, works[] = {INFINITY, 0};
    for (size_t run = 0; run < plan->count; run++) {
        const struct lane *it = counterpart_in(&plan->runs[run], plan->runs, lane);
        if (!it || !sets_a_pace(it, &plan->runs[run].lanes) ||
            (it->summary.step_count > 0) != (plan->runs[run].lane->summary.step_count > 0))
            return NAN;
        double work = it->summary.gpu_ns - it->summary.collective_ns;
        walls[0] = fmin(walls[0], it->summary.wall_ns);
        walls[1] = fmax(walls[1], it->summary.wall_ns);
        works[0] = fmin(works[0], work);
        works[1] = fmax(works[1], work);
    }
    return walls[1] - walls[0] + works[1] - works[0];
}

static void prefer_most_changed(struct plan *plan)
{
    const struct run_plan *first = plan->runs;
    const struct lane *chosen = NULL;
    /* Among like lanes the slowest stands, unless another changed by clearly more. */
    double most = do_other_jobs(&first->lanes)
                      ? -1
                      : change_in(plan, first->lane) + plan->options->parameters->least_host_noise *
                                                           first->lane->summary.wall_ns;
    for (size_t i = 0; i < first->lanes.count; i++) {
        double change = change_in(plan, &first->lanes.items[i]);
        if (change > most) {
            most = change;
            chosen = &first->lanes.items[i];
        }
    }
    for (size_t run = 0; chosen && run < plan->count; run++)
        plan->runs[run].lane = counterpart_in(&plan->runs[run], first, chosen);
    plan->lane_changed_most = chosen != NULL;
}

bool choose_lanes(struct plan *plan, struct error *err)
{
    bool are_independent = plan->count > 1;
    for (struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++) {
        if (own->source == SOURCE_TIMELINE && !find_slowest(own, plan->options, err))
            return false;
        are_independent = are_independent && own->lanes.count > 1 && !keep_in_step(own);
    }
    if (are_independent)
        prefer_most_changed(plan);
    return true;
}
