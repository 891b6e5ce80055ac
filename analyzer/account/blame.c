#include "analyzer/account/blame.h"

#include "common/text.h"

enum { DEEPEST_OPERATOR = 32 };
static const double LEAST_SHARE = 0.1;

struct key {
    uint32_t cost;
    struct place_ids place;
};

/* The outermost operator is the one that the user called; the innermost marker is the most exact.
 */
static uint32_t enclosing_name(const struct run *run, uint32_t id)
{
    if (id == NO_ID)
        return NO_ID;
    const struct range *range = &run->ranges.items[id];
    for (int depth = 0; depth < DEEPEST_OPERATOR && range->kind == RANGE_OPERATOR; depth++) {
        if (range->parent == NO_ID || run->ranges.items[range->parent].kind != RANGE_OPERATOR)
            break;
        range = &run->ranges.items[range->parent];
    }
    return text_starts_with(run_string(run, range->name), "ProfilerStep#") ? NO_ID : range->name;
}

struct place_ids place_of_call(const struct run *run, uint32_t call)
{
    struct place_ids place = {NO_ID, NO_ID, NO_ID};
    if (call != NO_ID && run->calls.site)
        place.site = run->calls.site[call];
    if (call != NO_ID && run->calls.range)
        place.enclosing = enclosing_name(run, run->calls.range[call]);
    return place;
}

static struct call_site site_in_run(const struct run *run, uint32_t id)
{
    if (id == NO_ID)
        return (struct call_site){0};
    const struct site *site = run_site(run, id);
    return (struct call_site){run_string(run, site->file), run_string(run, site->function),
                              site->line};
}

struct place place_in_run(const struct run *run, struct place_ids ids)
{
    return (struct place){.site = site_in_run(run, ids.site),
                          .since = site_in_run(run, ids.since_site),
                          .range = ids.enclosing == NO_ID ? NULL : run_string(run, ids.enclosing)};
}

bool blame_add(struct blame *blame, const struct run *run, enum recoverable cost, uint32_t call,
               uint32_t since_call, int64_t ns, struct error *err)
{
    struct key key = {cost, place_of_call(run, call)};
    key.place.since_site = place_of_call(run, since_call).site;
    bool has_site = key.place.site != NO_ID || key.place.since_site != NO_ID;
    if (!has_site && key.place.enclosing == NO_ID)
        return true;
    blame->run = run;
    uint32_t id;
    if (!interner_add(&blame->keys, &key, sizeof key, &id, err) ||
        (id == blame->ns.count && !ARRAY_PUSH(&blame->ns, err, 0)))
        return false;
    blame->ns.items[id] += (double)ns;
    return true;
}

static int detail_of(const struct place_ids *place)
{
    return (place->site != NO_ID) + (place->since_site != NO_ID);
}

static void insert_by_share(struct blamed_places *top, struct blamed_place entry)
{
    size_t at = top->count < MOST_PLACES ? top->count++ : MOST_PLACES;
    for (; at > 0 && top->items[at - 1].share < entry.share; at--)
        if (at < MOST_PLACES)
            top->items[at] = top->items[at - 1];
    if (at < MOST_PLACES)
        top->items[at] = entry;
}

/* A place that lacks a site may only have missed the sampling, so the fullest ones are used. */
struct blamed_places blame_top(const struct blame *blame, enum recoverable cost)
{
    double totals[3] = {0};
    for (uint32_t id = 0; id < blame->ns.count; id++) {
        const struct key *key = interner_key(&blame->keys, id);
        totals[detail_of(&key->place)] += key->cost == cost ? blame->ns.items[id] : 0;
    }
    int detail = totals[2] > 0.1 * totals[1] ? 2 : totals[1] > 0 ? 1 : 0;
    struct blamed_places top = {0};
    for (uint32_t id = 0; id < blame->ns.count; id++) {
        const struct key *key = interner_key(&blame->keys, id);
        if (key->cost == cost && detail_of(&key->place) == detail &&
            blame->ns.items[id] > LEAST_SHARE * totals[detail])
            insert_by_share(&top, (struct blamed_place){place_in_run(blame->run, key->place),
                                                        blame->ns.items[id] / totals[detail]});
    }
    return top;
}

void blame_free(struct blame *blame)
{
    interner_free(&blame->keys);
    ARRAY_FREE(&blame->ns);
}
