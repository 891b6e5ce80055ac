#include "analyzer/digest/contexts.h"

#include <stdio.h>
#include <string.h>

#include "common/interner.h"

const struct context *context_within(const struct context *from, enum context_kind kind)
{
    while (from && from->kind != kind)
        from = from->parent;
    return from;
}

const struct context *context_frame(const struct context *from)
{
    while (from && (from->kind != CONTEXT_FRAME || from->is_plumbing))
        from = from->parent;
    return from;
}

const struct context *context_own_frame(const struct context *from)
{
    for (from = context_frame(from); from && !from->is_own;)
        from = context_frame(from->parent);
    return from;
}

struct place context_place(const struct context *from)
{
    const struct context *frame = context_frame(from), *own = context_own_frame(from);
    return (struct place){.site = context_site(own ? own : frame),
                          .library = context_site(own && own != frame ? frame : NULL)};
}

struct group {
    uint32_t subject;
    struct top_leaf origin; /* its share is a time, until all are in */
};

static void insert_by_share(struct top_leaves *top, struct top_leaf origin)
{
    size_t at = top->count < MOST_PLACES ? top->count++ : MOST_PLACES;
    for (; at > 0 && top->items[at - 1].share < origin.share; at--)
        if (at < MOST_PLACES)
            top->items[at] = top->items[at - 1];
    if (at < MOST_PLACES)
        top->items[at] = origin;
}

bool contexts_rank(const struct contexts *contexts, struct top_leaves *of_items, size_t item_count,
                   struct top_leaves *of_idle_time, struct error *err)
{
    struct interner keys = {0};
    ARRAY(struct group) groups = {0};
    double *totals = array_new(item_count + 1, sizeof *totals, err);
    bool ok = totals != NULL;
    for (const struct context *leaf = contexts->items; ok && leaf < ARRAY_END(contexts); leaf++) {
        bool is_idle = leaf->kind == CONTEXT_IDLE;
        if (!(leaf->ns > 0) || (!is_idle && leaf->item >= item_count))
            continue;
        uint32_t subject = is_idle ? (uint32_t)item_count : leaf->item, id;
        const struct context *frame = context_frame(leaf), *own = context_own_frame(leaf);
        const struct context *operation = context_within(leaf, CONTEXT_OPERATOR);
        totals[subject] += leaf->ns;
        if (!frame && !operation)
            continue;
        char key[512];
        int size =
            snprintf(key, sizeof key, "%u %u %u %.200s %.200s", subject,
                     frame && !is_idle ? frame->line : 0, own && own != frame ? own->line : 0,
                     frame ? frame->name : "", operation ? operation->name : "");
        ok = interner_add(&keys, key, (size_t)size, &id, err) &&
             (id < groups.count || ARRAY_PUSH(&groups, err, (struct group){subject, {leaf, 0}}));
        if (!ok)
            break;
        struct top_leaf *origin = &groups.items[id].origin;
        origin->share += leaf->ns;
        origin->leaf = leaf->ns > origin->leaf->ns ? leaf : origin->leaf;
    }
    for (struct group *group = groups.items; ok && group < ARRAY_END(&groups); group++) {
        group->origin.share /= totals[group->subject];
        insert_by_share(group->subject < item_count ? &of_items[group->subject] : of_idle_time,
                        group->origin);
    }
    free(totals);
    interner_free(&keys);
    ARRAY_FREE(&groups);
    return ok;
}
