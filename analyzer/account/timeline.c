/* A timeline's digest: the planned steps of one lane, and what came before them. */
#include <math.h>
#include <string.h>

#include "analyzer/account/sources.h"
#include "analyzer/unknown.h"

struct accountant {
    struct digest *digest;
    const struct lane *lane;
    struct host_view host;
};

/* The profile of a mean one of these steps. */
static bool profile_steps(struct profile *profile, struct accountant *accountant,
                          const struct step *steps, size_t count, struct error *err)
{
    struct digest *digest = accountant->digest;
    struct batches batches;
    struct sweep_output output = {.batches = &batches};
    bool ok = batches_init(&batches, steps, count, digest->tables.item_count, err) &&
              sweep_lane(accountant->lane, &accountant->host, &output, err) &&
              batches_profile(&batches, (double)count, profile, &digest->arena, err);
    batches_free(&batches);
    return ok;
}

static bool list_types(struct digest *digest, const struct batches *batches, struct error *err)
{
    digest->types = arena_new(&digest->arena, digest->steps.type_count, sizeof *digest->types, err);
    for (size_t i = 0; digest->types && i < digest->steps.type_count; i++) {
        struct step_type *type = &digest->types[digest->type_count++];
        type->input_bytes = digest->steps.input_bytes[i];
        type->means = arena_new(&digest->arena, profile_measure_count(&digest->profile),
                                sizeof *type->means, err);
        if (!type->means)
            return false;
        type->count = batches_type_means(batches, i, type->means);
    }
    return digest->types != NULL;
}

static bool describe_contexts(struct accountant *accountant, struct error *err)
{
    struct digest *digest = accountant->digest;
    struct context_scope scope = {accountant->lane, &digest->steps.list, digest->work,
                                  accountant->host.long_stretch_ns};
    struct idle_evidence evidence;
    if (!contexts_make(&digest->contexts, &evidence, &scope, &digest->arena, err))
        return false;
    correct_pace(digest, &evidence);
    return true;
}

static bool profile_stretch(struct accountant *accountant, size_t typical, struct error *err)
{
    struct digest *digest = accountant->digest;
    const struct lane *lane = accountant->lane;
    const step_list *steps = &digest->steps.list;
    struct batches batches;
    struct blame blame = {0};
    idle_spans spans = {0};
    struct sweep_output output = {.batches = &batches,
                                  .blame = &blame,
                                  .spans = &spans,
                                  .span_step = typical,
                                  .idle = array_new(steps->count, sizeof *output.idle, err)};
    bool ok = batches_init(&batches, steps->items, steps->count, digest->tables.item_count, err) &&
              output.idle && sweep_lane(lane, &accountant->host, &output, err) &&
              batches_profile(&batches, digest->work, &digest->profile, &digest->arena, err) &&
              list_types(digest, &batches, err) && describe_pace(digest, lane, output.idle, err) &&
              describe_contexts(accountant, err) && describe_steady_work(digest, lane, err) &&
              describe_stalls(digest, lane, output.idle, err) &&
              account_typical_step(
                  digest, lane->run, typical, lane->by_launch + steps->items[typical].first,
                  steps->items[typical].last - steps->items[typical].first, &spans, err);
    for (int cost = 0; cost < RECOVERABLE_COUNT; cost++)
        digest->places[cost] = blame_top(&blame, cost);
    batches_free(&batches);
    blame_free(&blame);
    ARRAY_FREE(&spans);
    free(output.idle);
    return ok;
}

static bool profile_tail(struct accountant *accountant, struct error *err)
{
    struct digest *digest = accountant->digest;
    step_list slowest = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < steps_count(&digest->steps); i++) {
        struct step step = digest->steps.list.items[i];
        step.type = 0;
        if (step.state == STEP_STEADY && step_ns(&step) >= digest->step_time.p99)
            ok = ARRAY_PUSH(&slowest, err, step);
    }
    ok = ok && profile_steps(&digest->tail, accountant, slowest.items, slowest.count, err);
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
static bool profile_startup(struct accountant *accountant, bool is_recorded, struct error *err)
{
    const struct lane *lane = accountant->lane;
    const struct run *run = lane->run;
    struct startup *startup = &accountant->digest->startup;
    const struct step *steady = accountant->digest->steps.list.items;
    while (steady->state != STEP_STEADY)
        steady++;
    struct step all = {.start = first_event_of(lane), .end = steady->start, .last = steady->first};
    startup->is_known = is_recorded && all.start <= all.end;
    all.start = all.start < all.end ? all.start : all.end;
    if (startup->is_known) {
        startup->ns = (double)step_ns(&all);
        int64_t born = run->processes.items[lane->process].start;
        if (born != UNKNOWN && born <= all.start)
            startup->before_cuda_ns = (double)all.start - (double)born;
    }
    for (size_t i = 0; i < run->pauses.count && run->pauses.items[i].start < all.end; i++)
        if (run->pauses.items[i].kind == PAUSE_JIT && run->pauses.items[i].process == lane->process)
            startup->jit_ns += (double)(run->pauses.items[i].end - run->pauses.items[i].start);
    return profile_steps(&startup->profile, accountant, &all, 1, err);
}

static bool list_lanes(struct digest *digest, const struct run_plan *plan, struct error *err)
{
    digest->lane_count = plan->lanes.count;
    digest->slowest_lane = (size_t)(plan->lane - plan->lanes.items);
    digest->lanes = arena_new(&digest->arena, digest->lane_count, sizeof *digest->lanes, err);
    if (!digest->lanes)
        return false;
    for (size_t i = 0; i < digest->lane_count; i++)
        digest->lanes[i] = plan->lanes.items[i].summary;
    return true;
}

/* The compared lane's figures are those of its planned stretch. */
static void summarise_own_lane(struct digest *digest, const struct run_plan *plan)
{
    struct lane_summary *own = &digest->lanes[digest->slowest_lane];
    own->step_count = plan->is_cut ? steps_count(&plan->steps) : 0;
    own->wall_ns = digest->profile.means[MEASURE_WALL];
    own->gpu_ns = digest->profile.means[MEASURE_BUSY];
    own->collective_ns = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++)
        if (digest->tables.items[i].identity.role == ROLE_COLLECTIVE)
            own->collective_ns += digest->profile.means[measure_of_time(i)];
}

static bool copy_steps(struct steps *copy, const struct steps *steps, struct error *err)
{
    *copy = *steps;
    copy->list = (step_list){0};
    if (!ARRAY_RESERVE(&copy->list, steps->list.count, err))
        return false;
    copy->list.count = steps->list.count;
    memcpy(copy->list.items, steps->list.items, steps->list.count * sizeof(struct step));
    return true;
}

bool account_timeline(struct digest *digest, const struct run_plan *plan, bool wants_tail,
                      struct error *err)
{
    const struct lane *lane = plan->lane;
    struct accountant accountant = {digest, lane, {0}};
    unsigned startup_needs = HOLDS_STARTUP | HOLDS_CALLS;
    bool has_startup =
        (lane->run->holds & startup_needs) == startup_needs && plan->selection->is_everything;
    size_t typical = 0;
    bool ok = copy_steps(&digest->steps, &plan->steps, err) && list_lanes(digest, plan, err) &&
              host_view_make(&accountant.host, plan->selection, err) &&
              describe_step_times(digest, &typical, err) &&
              describe_step_contents(digest, lane, typical, err) &&
              describe_loops(digest, lane, err) && profile_stretch(&accountant, typical, err) &&
              describe_origins(digest, err) && (!wants_tail || profile_tail(&accountant, err)) &&
              profile_startup(&accountant, has_startup, err);
    if (ok)
        summarise_own_lane(digest, plan);
    digest->launch_call_ns = known_or_nan(accountant.host.launch_ns);
    host_view_free(&accountant.host);
    return ok;
}
