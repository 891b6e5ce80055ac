/* The steady steps' work in finer grain than a profile has: by launch shape, and by origin. */
#include "analyzer/account/sources.h"

/* Boyer and Moore's vote, weighted by time: the majority wins where there is one. */
static void vote(uint32_t *leader, int64_t *lead, uint32_t candidate, int64_t weight)
{
    if (candidate == NO_ID)
        return;
    *lead += candidate == *leader ? weight : -weight;
    if (*lead < 0 || *leader == NO_ID) {
        *leader = candidate;
        *lead = llabs(*lead);
    }
}

static void add_step(struct digest *digest, const struct lane *lane, const struct step *step,
                     int64_t (*leads)[2])
{
    const struct run *run = lane->run;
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
        struct item *item = &digest->tables.items[index];
        struct place place = place_of_call(run, run->ops.call[op]);
        vote(&item->site, &leads[index][0], place.site, ns);
        vote(&item->enclosing, &leads[index][1], place.enclosing, ns);
    }
}

bool describe_steady_work(struct digest *digest, const struct lane *lane, struct error *err)
{
    struct tables *tables = &digest->tables;
    size_t work_count = interner_count(&lane->run->works);
    digest->work_calls = arena_new(&digest->arena, work_count, sizeof(double), err);
    digest->work_ns = arena_new(&digest->arena, work_count, sizeof(double), err);
    int64_t(*leads)[2] = array_new(tables->item_count, sizeof *leads, err);
    bool ok = digest->work_calls && digest->work_ns && leads;
    for (size_t i = 0; ok && i < digest->steps.list.count; i++)
        if (digest->steps.list.items[i].state == STEP_STEADY)
            add_step(digest, lane, &digest->steps.list.items[i], leads);
    free(leads);
    for (size_t work = 0; ok && work < work_count; work++) {
        digest->work_calls[work] /= (double)digest->steady_count;
        digest->work_ns[work] /= (double)digest->steady_count;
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
