/* What the contexts add to a digest's places: the library's line, the operator, the host's code. */
#include "analyzer/account/sources.h"

static const double MAJORITY = 0.5, LEAST_SHARE = 0.1;

static void place_item(struct item *item, const struct top_leaves *origins)
{
    if (origins->count == 0 || origins->items[0].share <= MAJORITY)
        return;
    const struct context *leaf = origins->items[0].leaf;
    const struct context *operation = context_within(leaf, CONTEXT_OPERATOR);
    const char *range = item->origin.range;
    if (context_frame(leaf))
        item->origin = context_place(leaf);
    item->origin.range = range || !operation ? range : operation->name;
}

bool describe_origins(struct digest *digest, struct error *err)
{
    if (digest->contexts.count == 0)
        return true;
    size_t count = digest->tables.item_count;
    struct top_leaves idle = {0}, *of_items = array_new(count, sizeof *of_items, err);
    bool ok = of_items && contexts_rank(&digest->contexts, of_items, count, &idle, err);
    for (size_t i = 0; ok && i < count; i++)
        place_item(&digest->tables.items[i], &of_items[i]);
    free(of_items);
    /* Readings name the code itself, where call sites only name the calls around it. */
    struct blamed_places host = {0};
    for (; host.count < idle.count && idle.items[host.count].share > LEAST_SHARE; host.count++)
        host.items[host.count] = (struct blamed_place){context_place(idle.items[host.count].leaf),
                                                       idle.items[host.count].share};
    if (host.count > 0)
        digest->places[RECOVERABLE_HOST] = host;
    return ok;
}

bool describe_stalls_by_readings(struct stalls *stalls, const struct context_scope *scope,
                                 struct arena *arena, struct error *err)
{
    struct arena scratch = {0};
    struct contexts contexts;
    struct idle_evidence evidence;
    struct top_leaves idle = {0};
    bool ok = contexts_make(&contexts, &evidence, scope, &scratch, err) &&
              contexts_rank(&contexts, NULL, 0, &idle, err);
    if (ok && idle.count > 0 && idle.items[0].share > MAJORITY) {
        stalls->place = context_place(idle.items[0].leaf);
        stalls->activity = idle.items[0].leaf->activity;
        ok = place_copy_strings(&stalls->place, arena, err);
    }
    arena_free(&scratch);
    return ok;
}
