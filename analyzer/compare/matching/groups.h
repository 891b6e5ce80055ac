/* The members of both sides, joined into groups that do the same work. Each starts by itself. */
#ifndef ANALYZER_COMPARE_MATCHING_GROUPS_H
#define ANALYZER_COMPARE_MATCHING_GROUPS_H

#include "analyzer/compare/comparison.h"

/* A node is a member: A's come first. The root of a group holds its totals. */
struct node {
    uint32_t parent;
    enum match_reason reason; /* the least sure in the group */
    uint32_t size[SIDE_COUNT];
    double calls[SIDE_COUNT], ns[SIDE_COUNT]; /* a steady step */
};

struct groups {
    const struct side *sides;
    struct node *nodes;
    uint32_t count;
};

/* The sides must have their steady profiles. */
MUST_CHECK bool groups_match(struct groups *groups, const struct side sides[SIDE_COUNT],
                             struct error *err);
void groups_free(struct groups *groups);

/* The tiers of groups_match after equal names. */
MUST_CHECK bool groups_join_related(struct groups *groups, struct error *err);
MUST_CHECK bool groups_join_leftovers(struct groups *groups, struct error *err);

uint32_t groups_root(struct groups *groups, uint32_t node);
void groups_join(struct groups *groups, uint32_t a, uint32_t b, enum match_reason reason);

struct bucket_entry {
    uint32_t key, node;
};

/* Collects nodes under keys, and joins those of each key that has nodes from both sides. */
struct buckets {
    struct interner keys;
    ARRAY(struct bucket_entry) entries;
};

MUST_CHECK bool buckets_add(struct buckets *buckets, const void *key, size_t size, uint32_t node,
                            struct error *err);
/* Frees the gathering, after joining if `ok`. Returns whether all went well. */
MUST_CHECK bool buckets_finish(struct buckets *buckets, bool ok, struct groups *groups,
                               enum match_reason reason, struct error *err);

static inline struct node *group_of(struct groups *groups, uint32_t node)
{
    return &groups->nodes[groups_root(groups, node)];
}

static inline bool group_is_paired(const struct node *group)
{
    return group->size[SIDE_A] > 0 && group->size[SIDE_B] > 0;
}

static inline uint32_t first_node_of(const struct groups *groups, int side)
{
    return side == SIDE_A ? 0 : (uint32_t)groups->sides[SIDE_A].members.count;
}

static inline int side_of_node(const struct groups *groups, uint32_t node)
{
    return node < first_node_of(groups, SIDE_B) ? SIDE_A : SIDE_B;
}

static inline const struct member *member_of_node(const struct groups *groups, uint32_t node)
{
    int side = side_of_node(groups, node);
    return &groups->sides[side].members.items[node - first_node_of(groups, side)];
}

/* The member's own mean for a steady step: `measure` is measure_of_time or measure_of_calls. */
static inline double node_mean(const struct groups *groups, uint32_t node,
                               size_t (*measure)(size_t))
{
    int side = side_of_node(groups, node);
    return groups->sides[side].steady.means[measure(node - first_node_of(groups, side))];
}

#endif
