/* The steady steps' work in finer grain than a profile has: by launch shape, and by origin. */
#include "analyzer/account/sources.h"
#include "analyzer/account/sweep.h"
#include "analyzer/unknown.h"
#include "common/text.h"

struct majority {
    uint32_t leader; /* NO_ID before the first vote */
    int64_t lead;
};

struct origin_majorities {
    struct majority site, range;
};

/* Boyer and Moore's vote, weighted by time: the majority wins where there is one. */
static void vote(struct majority *majority, uint32_t candidate, int64_t weight)
{
    if (candidate == NO_ID)
        return;
    majority->lead += candidate == majority->leader ? weight : -weight;
    if (majority->lead < 0 || majority->leader == NO_ID)
        *majority = (struct majority){candidate, llabs(majority->lead)};
}

/* How the step's work reached the GPU: after how long a wait, and whether in a graph. */
static void add_launches(struct digest *digest, const struct lane *lane, const struct step *step)
{
    const struct run *run = lane->run;
    int64_t busy_until = step->start;
    uint32_t last_call = NO_ID, last_api = NO_ID;
    bool is_graph = false;
    for (size_t at = step->first; at < step->last; at++) {
        uint32_t op = lane->by_launch[at], call = run->ops.call[op];
        struct item *item = &digest->tables.items[lane_item_at(lane, at)];
        if (run->ops.start[op] > busy_until)
            item->idle_before_ns += (double)(run->ops.start[op] - busy_until) / digest->work;
        busy_until = later_of(busy_until, run->ops.end[op]);
        if (call == NO_ID)
            continue;
        if (run->calls.api[call] != last_api)
            is_graph = text_contains(run_api_name(run, run->calls.api[call]), "GraphLaunch");
        if (is_graph) {
            digest->graph_launches += (call != last_call) / digest->work;
            digest->graphed_kernels += kind_computes(item->kind) / digest->work;
        }
        last_call = call;
        last_api = run->calls.api[call];
    }
}

static void add_step(struct digest *digest, const struct lane *lane, const struct step *step,
                     struct origin_majorities *majorities)
{
    const struct run *run = lane->run;
    add_launches(digest, lane, step);
    bool has_places = run->calls.site || run->calls.range;
    for (size_t at = step->first; at < step->last; at++) {
        uint32_t op = lane->by_launch[at];
        uint32_t work = run->ops.work[op];
        int64_t ns = run->ops.end[op] - run->ops.start[op];
        digest->work_calls[work]++;
        digest->work_ns[work] += (double)ns;
        if (!has_places)
            continue;
        uint32_t index = digest->tables.item_of_work[work];
        struct place_ids place = place_of_call(run, run->ops.call[op]);
        vote(&majorities[index].site, place.site, ns);
        vote(&majorities[index].range, place.enclosing, ns);
    }
}

static void tally_copy(struct digest *digest, const struct work *work, double calls, double ns)
{
    enum recoverable cost = cost_of_copy(work);
    if (calls == 0 || cost == RECOVERABLE_NONE)
        return;
    struct copy_tally *tally = &digest->copies[cost];
    tally->calls += calls;
    tally->bytes += calls * known_or_nan(work->bytes);
    tally->ns += ns;
    tally->upload_ns += work->direction == COPY_HOST_TO_DEVICE ? ns : 0;
}

bool describe_steady_work(struct digest *digest, const struct lane *lane, struct error *err)
{
    struct tables *tables = &digest->tables;
    size_t work_count = interner_count(&lane->run->works);
    digest->work_calls = arena_new(&digest->arena, work_count, sizeof(double), err);
    digest->work_ns = arena_new(&digest->arena, work_count, sizeof(double), err);
    struct origin_majorities *majorities = array_new(tables->item_count, sizeof *majorities, err);
    bool ok = digest->work_calls && digest->work_ns && majorities;
    for (size_t i = 0; ok && i < tables->item_count; i++)
        majorities[i].site.leader = majorities[i].range.leader = NO_ID;
    for (size_t i = 0; ok && i < digest->steps.list.count; i++)
        if (digest->steps.list.items[i].state == STEP_STEADY)
            add_step(digest, lane, &digest->steps.list.items[i], majorities);
    for (size_t i = 0; ok && i < tables->item_count; i++)
        tables->items[i].origin =
            place_in_run(lane->run, (struct place_ids){majorities[i].site.leader, NO_ID,
                                                       majorities[i].range.leader});
    free(majorities);
    for (size_t work = 0; ok && work < work_count; work++) {
        digest->work_calls[work] /= digest->work;
        digest->work_ns[work] /= digest->work;
        tally_copy(digest, run_work(lane->run, (uint32_t)work), digest->work_calls[work],
                   digest->work_ns[work]);
    }
    for (size_t i = 0; ok && i < tables->item_count; i++) {
        for (size_t s = 0; s < tables->items[i].shape_count; s++) {
            struct shape_use *use = &tables->items[i].shapes[s];
            use->step_calls = digest->work_calls[use->work];
            use->step_ns = digest->work_ns[use->work];
        }
    }
    return ok;
}
