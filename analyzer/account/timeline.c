#include <math.h>

#include "analyzer/account/sources.h"
#include "analyzer/account/sweep.h"
#include "analyzer/unknown.h"

struct accountant {
    struct digest *digest;
    const struct plan_options *options;
    struct host_view host;
};

/* Cuts the lane into steps, or else makes it one. */
static bool cut_lane(struct steps *steps, bool *has_steps, const struct lane *lane,
                     const struct plan_options *options, struct error *err)
{
    const char *range = options->selection.range_name;
    struct step_options step_options = {
        .marker = options->step_name ? options->step_name : range,
        .markers_bound_time = range != NULL,
        .wanted_count = options->wanted_steps,
    };
    if (!options->whole_run && !steps_find(steps, lane, &step_options, err))
        return false;
    *has_steps = steps->list.count > 0;
    if (*has_steps)
        return true;
    struct step whole = {.start = INT64_MAX, .end = INT64_MIN, .last = (uint32_t)lane->count};
    for (size_t at = 0; at < lane->count; at++) {
        uint32_t op = lane->by_launch[at];
        whole.start =
            lane->run->ops.start[op] < whole.start ? lane->run->ops.start[op] : whole.start;
        whole.end = lane->run->ops.end[op] > whole.end ? lane->run->ops.end[op] : whole.end;
    }
    steps->kind_count = 1;
    steps->marker = NULL;
    return ARRAY_PUSH(&steps->list, err, whole);
}

/* The profile of steps that are all of kind 0. */
static bool profile_steps(struct profile *profile, struct accountant *accountant,
                          const struct lane *lane, const struct step *steps, size_t count,
                          struct error *err)
{
    struct digest *digest = accountant->digest;
    struct batches batches;
    struct sweep_output output = {.batches = &batches};
    bool ok = batches_init(&batches, steps, count, digest->tables.item_count, err) &&
              sweep_lane(lane, &accountant->host, &output, err) &&
              batches_profile(&batches, 0, profile, &digest->arena, err);
    batches_free(&batches);
    return ok;
}

static struct lane_summary summary_of(const struct lane *lane, const struct profile *profile,
                                      size_t step_count)
{
    struct lane_summary summary = {lane->process,
                                   lane->device,
                                   step_count,
                                   profile->means[MEASURE_WALL],
                                   profile->means[MEASURE_BUSY],
                                   0,
                                   0};
    for (size_t i = 0; i < lane->tables->item_count; i++) {
        const struct item *item = &lane->tables->items[i];
        if (item->identity.role == ROLE_COLLECTIVE)
            summary.collective_ns += profile->means[measure_of_time(i)];
        else if (item->kind == WORK_KERNEL && profile->means[measure_of_calls(i)] >= 0.5)
            summary.signature = summary.signature * 1000003 + i + 1;
    }
    return summary;
}

static bool summarise_lane(struct lane_summary *summary, struct accountant *accountant,
                           const struct lane *lane, struct error *err)
{
    struct steps steps = {0};
    bool has_steps;
    struct profile profile;
    bool ok = cut_lane(&steps, &has_steps, lane, accountant->options, err);
    for (size_t i = 0; i < steps.list.count; i++)
        steps.list.items[i].kind = 0;
    ok = ok && profile_steps(&profile, accountant, lane, steps.list.items, steps.list.count, err);
    if (ok)
        *summary = summary_of(lane, &profile, has_steps ? steps.list.count : 0);
    steps_free(&steps);
    return ok;
}

/*
 * Ranks that keep in step all take the same time, and the slowest is the one that waits least for
 * the others. Among lanes with like steps and no collectives, it is the one that works most.
 */
static bool is_slower(const struct lane_summary *a, const struct lane_summary *b)
{
    if ((a->step_count > 0) != (b->step_count > 0))
        return a->step_count > 0;
    if (fabs(a->wall_ns - b->wall_ns) > 0.05 * fmin(a->wall_ns, b->wall_ns) ||
        a->collective_ns + b->collective_ns > 0)
        return a->wall_ns - a->collective_ns > b->wall_ns - b->collective_ns;
    return a->gpu_ns > b->gpu_ns;
}

static bool choose_slowest_lane(struct accountant *accountant, const lane_list *lanes,
                                struct error *err)
{
    struct digest *digest = accountant->digest;
    digest->lane_count = lanes->count;
    digest->lanes = arena_new(&digest->arena, lanes->count, sizeof *digest->lanes, err);
    if (!digest->lanes)
        return false;
    for (size_t i = 0; lanes->count > 1 && i < lanes->count; i++) {
        if (!summarise_lane(&digest->lanes[i], accountant, &lanes->items[i], err))
            return false;
        if (is_slower(&digest->lanes[i], &digest->lanes[digest->slowest_lane]))
            digest->slowest_lane = i;
    }
    size_t wanted = accountant->options->wanted_lane;
    digest->lane_was_chosen = wanted > 0 && wanted <= lanes->count;
    if (digest->lane_was_chosen)
        digest->slowest_lane = wanted - 1;
    return true;
}

static bool profile_steady_state(struct accountant *accountant, const struct lane *lane,
                                 struct error *err)
{
    struct digest *digest = accountant->digest;
    struct batches batches;
    struct blame blame = {0};
    struct sweep_output output = {&batches, &blame, &digest->typical_idle,
                                  digest->kinds[digest->main_kind].typical};
    bool ok = batches_init(&batches, digest->steps.list.items, digest->steps.list.count,
                           digest->tables.item_count, err) &&
              sweep_lane(lane, &accountant->host, &output, err);
    struct profile parts[MOST_STEP_KINDS];
    double weights[MOST_STEP_KINDS];
    for (size_t kind = 0; ok && kind < digest->kind_count; kind++) {
        ok = batches_profile(&batches, kind, &parts[kind], &digest->arena, err);
        digest->kinds[kind].profile = parts[kind];
        weights[kind] = (double)digest->kinds[kind].count / (double)digest->steady_count;
    }
    for (int charge = 0; charge < RECOVERABLE_COUNT; charge++)
        digest->places[charge] = blame_top(&blame, charge);
    batches_free(&batches);
    blame_free(&blame);
    return ok &&
           profile_blend(&digest->profile, parts, weights, digest->kind_count, &digest->arena, err);
}

static bool profile_tail(struct accountant *accountant, const struct lane *lane, struct error *err)
{
    struct digest *digest = accountant->digest;
    ARRAY(struct step) slowest = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < digest->steps.list.count; i++) {
        struct step step = digest->steps.list.items[i];
        step.kind = 0;
        if (step.state == STEP_STEADY && step.end - step.start >= digest->step_time.p99)
            ok = ARRAY_PUSH(&slowest, err, step);
    }
    ok = ok && profile_steps(&digest->tail, accountant, lane, slowest.items, slowest.count, err);
    ARRAY_FREE(&slowest);
    return ok;
}

static int64_t first_event_of(const struct lane *lane)
{
    const struct run *run = lane->run;
    int64_t first = run->ops.start[lane_op_by_start(lane, 0)];
    for (size_t call = 0; call < run->calls.count && run->calls.start[call] < first; call++)
        if (run_thread(run, run->calls.thread[call])->process == lane->process)
            return run->calls.start[call];
    return first;
}

/* Without steps, start-up is what comes before the first GPU work. */
static bool profile_startup(struct accountant *accountant, const struct lane *lane,
                            struct error *err)
{
    const struct run *run = lane->run;
    struct startup *startup = &accountant->digest->startup;
    const struct step *steady = accountant->digest->steps.list.items;
    while (steady->state != STEP_STEADY)
        steady++;
    struct step all = {.start = first_event_of(lane), .end = steady->start, .last = steady->first};
    if (all.end < all.start)
        return true;
    startup->is_known = true;
    startup->ns = (double)(all.end - all.start);
    int64_t born = run->processes.items[lane->process].start;
    if (born != UNKNOWN && born <= all.start)
        startup->before_cuda_ns = (double)all.start - (double)born;
    for (size_t i = 0; i < run->pauses.count && run->pauses.items[i].start < all.end; i++)
        if (run->pauses.items[i].kind == PAUSE_JIT && run->pauses.items[i].process == lane->process)
            startup->jit_ns += (double)(run->pauses.items[i].end - run->pauses.items[i].start);
    return profile_steps(&startup->profile, accountant, lane, &all, 1, err);
}

static bool account_lane(struct accountant *accountant, const struct lane *lane, bool has_startup,
                         struct error *err)
{
    struct digest *digest = accountant->digest;
    const struct plan_options *options = accountant->options;
    if (!cut_lane(&digest->steps, &digest->has_steps, lane, options, err))
        return false;
    if (options->step_name && !options->whole_run && !digest->has_steps)
        return FAIL(
            err, "no range named '%s' launches GPU work; 'cudelta report --all' lists its ranges",
            options->step_name);
    if (!describe_step_times(digest, lane, err) || !profile_steady_state(accountant, lane, err) ||
        !describe_steady_work(digest, lane, err))
        return false;
    const struct step_kind *kind = &digest->kinds[digest->main_kind];
    if (!account_typical_step(digest, lane->run, kind->typical, kind->typical_ops,
                              kind->typical_op_count, &digest->typical_idle, err))
        return false;
    digest->pace = pace_of(digest, lane);
    digest->lanes[digest->slowest_lane] =
        summary_of(lane, &digest->profile, digest->has_steps ? digest->steps.list.count : 0);
    return (!options->wants_tail || profile_tail(accountant, lane, err)) &&
           (!has_startup || profile_startup(accountant, lane, err));
}

bool account_timeline(struct digest *digest, const struct selection *selection,
                      const struct plan_options *options, struct error *err)
{
    struct accountant accountant = {digest, options, {0}};
    lane_list lanes = {0};
    bool has_startup = (digest->run->holds & HOLDS_STARTUP) && (digest->run->holds & HOLDS_CALLS) &&
                       selection->is_everything;
    bool ok = lanes_find(&lanes, selection, &digest->tables, err) &&
              host_view_make(&accountant.host, digest->run, err) &&
              choose_slowest_lane(&accountant, &lanes, err) &&
              account_lane(&accountant, &lanes.items[digest->slowest_lane], has_startup, err);
    digest->launch_call_ns = known_or_nan(accountant.host.launch_ns);
    host_view_free(&accountant.host);
    lanes_free(&lanes);
    return ok;
}
