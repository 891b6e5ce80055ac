#include "analyzer/compare/matching/groups.h"

#include <math.h>
#include <string.h>

uint32_t groups_root(struct groups *groups, uint32_t node)
{
    struct node *nodes = groups->nodes;
    while (nodes[node].parent != node)
        node = nodes[node].parent = nodes[nodes[node].parent].parent;
    return node;
}

void groups_join(struct groups *groups, uint32_t a, uint32_t b, enum match_reason reason)
{
    struct node *kept = group_of(groups, a);
    struct node *joined = group_of(groups, b);
    if (kept == joined)
        return;
    joined->parent = kept->parent;
    kept->reason = joined->reason > kept->reason ? joined->reason : kept->reason;
    kept->reason = reason > kept->reason ? reason : kept->reason;
    for (int side = 0; side < SIDE_COUNT; side++) {
        kept->size[side] += joined->size[side];
        kept->calls[side] += joined->calls[side];
        kept->ns[side] += joined->ns[side];
    }
}

bool buckets_add(struct buckets *buckets, const void *key, size_t size, uint32_t node,
                 struct error *err)
{
    uint32_t id;
    return interner_add(&buckets->keys, key, size, &id, err) &&
           ARRAY_PUSH(&buckets->entries, err, (struct bucket_entry){id, node});
}

bool buckets_finish(struct buckets *buckets, bool ok, struct groups *groups,
                    enum match_reason reason, struct error *err)
{
    struct {
        uint32_t node;
        unsigned sides;
    } *keys = ok ? array_new(interner_count(&buckets->keys), sizeof *keys, err) : NULL;
    ok = keys != NULL;
    const struct bucket_entry *entries = buckets->entries.items;
    for (size_t i = 0; ok && i < buckets->entries.count; i++) {
        keys[entries[i].key].node = entries[i].node;
        keys[entries[i].key].sides |= 1U << side_of_node(groups, entries[i].node);
    }
    for (size_t i = 0; ok && i < buckets->entries.count; i++)
        if (keys[entries[i].key].sides == (1U << SIDE_COUNT) - 1)
            groups_join(groups, keys[entries[i].key].node, entries[i].node, reason);
    free(keys);
    interner_free(&buckets->keys);
    ARRAY_FREE(&buckets->entries);
    return ok;
}

static bool join_equal_names(struct groups *groups, struct error *err)
{
    struct buckets buckets = {0};
    bool ok = true;
    for (uint32_t node = 0; ok && node < groups->count; node++) {
        const struct item *item = member_of_node(groups, node)->item;
        /* Only a kernel's key ends in its NUL, so that it never equals a layer's. */
        ok = buckets_add(&buckets, item->name, strlen(item->name) + (item->kind == WORK_KERNEL),
                         node, err);
    }
    return buckets_finish(&buckets, ok, groups, REASON_NAME, err);
}

static bool join_equal_spellings(struct groups *groups, struct error *err)
{
    struct buckets buckets = {0};
    bool ok = true;
    for (uint32_t node = 0; ok && node < groups->count; node++) {
        const struct item *item = member_of_node(groups, node)->item;
        if (item->kind == WORK_KERNEL && !group_is_paired(group_of(groups, node)))
            ok = buckets_add(&buckets, item->identity.spelling, strlen(item->identity.spelling),
                             node, err);
    }
    return buckets_finish(&buckets, ok, groups, REASON_SPELLING, err);
}

/* The same data may go through pinned memory on one side and pageable on the other. */
static bool join_transfers(struct groups *groups, struct error *err)
{
    struct buckets buckets = {0};
    bool ok = true;
    for (uint32_t node = 0; ok && node < groups->count; node++) {
        const struct item *item = member_of_node(groups, node)->item;
        uint32_t key[] = {item->kind, item->kind == WORK_MEMSET ? COPY_UNKNOWN : item->direction};
        if (!kind_computes(item->kind))
            ok = buckets_add(&buckets, key, sizeof key, node, err);
    }
    return buckets_finish(&buckets, ok, groups, REASON_DIRECTION, err);
}

bool groups_match(struct groups *groups, const struct side sides[SIDE_COUNT], struct error *err)
{
    size_t count = sides[SIDE_A].members.count + sides[SIDE_B].members.count;
    *groups = (struct groups){sides, array_new(count, sizeof *groups->nodes, err), (uint32_t)count};
    if (!groups->nodes)
        return false;
    for (uint32_t id = 0; id < groups->count; id++) {
        struct node *node = &groups->nodes[id];
        int side = side_of_node(groups, id);
        node->parent = id;
        node->size[side] = 1;
        node->calls[side] = node_mean(groups, id, measure_of_calls);
        node->ns[side] = node_mean(groups, id, measure_of_time);
    }
    return join_equal_names(groups, err) && join_equal_spellings(groups, err) &&
           join_transfers(groups, err) && groups_join_related(groups, err) &&
           groups_join_leftovers(groups, err);
}

void groups_free(struct groups *groups)
{
    free(groups->nodes);
    groups->nodes = NULL;
}
