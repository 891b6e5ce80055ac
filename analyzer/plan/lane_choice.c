/*
 * Which lane of each run gives the headline. It is the slowest, unless the lanes are independent:
 * then the slowest can hide a change in another, and the one that changed most is compared.
 */
#include "analyzer/plan/stages.h"
#include "common/parallel.h"

static bool summarise(void *lanes, size_t index, struct error *err)
{
    struct lane *lane = (struct lane *)lanes + index;
    struct steps steps = {0};
    size_t *calls = array_new(lane->tables->item_count, sizeof *calls, err);
    bool ok = calls && cut_alone(&steps, lane, err);
    struct lane_summary *summary = &lane->summary;
    summary->step_count = steps.list.count;
    ok = ok && steps_finish(&steps, lane, err);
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

static struct lane *slowest_of(const lane_list *lanes)
{
    struct lane *slowest = lanes->items;
    for (struct lane *lane = lanes->items; lane < ARRAY_END(lanes); lane++)
        slowest = sets_a_pace(lane, lanes) && is_slower(lane, slowest) ? lane : slowest;
    return slowest;
}

static bool do_other_jobs(const lane_list *lanes)
{
    for (const struct lane *lane = lanes->items; lane < ARRAY_END(lanes); lane++)
        if (sets_a_pace(lane, lanes) && lane->summary.signature != lanes->items->summary.signature)
            return true;
    return false;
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
    struct extent walls = NO_EXTENT, works = NO_EXTENT;
    for (const struct run_plan *own = plan->runs; own < plan->runs + plan->count; own++) {
        const struct lane *it = counterpart_in(own, plan->runs, lane);
        if (!it || !sets_a_pace(it, &own->lanes) ||
            (it->summary.step_count > 0) != (own->lane->summary.step_count > 0))
            return NAN;
        extend(&walls, it->summary.wall_ns);
        extend(&works, it->summary.gpu_ns - it->summary.collective_ns);
    }
    return walls.most - walls.least + works.most - works.least;
}

static void prefer_most_changed(struct plan *plan)
{
    const struct run_plan *first = plan->runs;
    const struct lane *chosen = NULL;
    /* Among like lanes the slowest stands, unless another changed by clearly more. */
    double noise = plan->options->parameters->least_host_noise * first->lane->summary.wall_ns;
    double most = do_other_jobs(&first->lanes) ? -1 : change_in(plan, first->lane) + noise;
    for (const struct lane *it = first->lanes.items; it < ARRAY_END(&first->lanes); it++) {
        double change = change_in(plan, it);
        if (change > most) {
            most = change;
            chosen = it;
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
        lane_list *lanes = &own->lanes;
        if ((own->source == SOURCE_TIMELINE &&
             !lanes_find(lanes, own->selection, own->tables, plan->options, err)) ||
            (lanes->count > 1 && !parallel_each(lanes->count, summarise, lanes->items, err)))
            return false;
        own->lane = slowest_of(lanes);
        are_independent &=
            lanes->count > 1 && (own->lane->summary.collective_ns == 0 || do_other_jobs(lanes));
    }
    if (are_independent)
        prefer_most_changed(plan);
    return true;
}
