/* Joins steady work that no name could pair: fusion and splitting keep its place and its origin. */
#include <stdio.h>
#include <string.h>

#include "analyzer/compare/matching/groups.h"
#include "common/text.h"

enum { FEW_KERNELS = 4 };

static bool is_leftover(struct groups *groups, uint32_t node)
{
    return kind_computes(member_of_node(groups, node)->item->kind) &&
           node_mean(groups, node, measure_of_calls) > 0 &&
           !group_is_paired(group_of(groups, node));
}

/* TensorRT names a fused layer after its parts: "Conv_0 + Relu_1", "PWN(Sigmoid_2, Mul_3)". */
static bool gather_parts(struct buckets *buckets, const char *name, uint32_t node,
                         struct error *err)
{
    static const char separators[] = "+|,(){}";
    for (const char *part = name; *part; part += strspn(part, separators)) {
        part += strspn(part, " ");
        size_t span = strcspn(part, separators);
        size_t length = span;
        while (length > 0 && part[length - 1] == ' ')
            length--;
        bool is_wrapper = part[span] == '(' || part[span] == '{' || *part == '[';
        bool is_part = length > 0 && !is_wrapper && !text_starts_with(part, "Unnamed Layer") &&
                       !text_starts_with(part, "PWN");
        if (is_part && !buckets_add(buckets, part, length, node, err))
            return false;
        part += span;
    }
    return true;
}

static bool join_by_layer_names(struct groups *groups, struct error *err)
{
    struct buckets buckets = {0};
    bool ok = true;
    for (uint32_t node = 0; ok && node < groups->count; node++) {
        const struct item *item = member_of_node(groups, node)->item;
        if (item->kind == WORK_LAYER && is_leftover(groups, node) &&
            !text_starts_with(item->name, "Reformatting"))
            ok = gather_parts(&buckets, item->name, node, err);
    }
    return buckets_finish(&buckets, ok, groups, REASON_LAYER_NAMES, err);
}

/* The nodes of a typical step, in order. TensorRT lists its layers in the order they run. */
static bool list_sequence(position_list *sequence, const struct groups *groups, int side,
                          struct error *err)
{
    const struct digest *digest = groups->sides[side].typical;
    size_t count = digest->source == SOURCE_BENCHMARK ? digest->tables.item_count
                                                      : digest->typical.sequence.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t item =
            digest->source == SOURCE_BENCHMARK ? (uint32_t)i : digest->typical.sequence.items[i];
        if (kind_computes(digest->tables.items[item].kind) &&
            !ARRAY_PUSH(sequence, err, first_node_of(groups, side) + item))
            return false;
    }
    return true;
}

static bool is_landmark(struct groups *groups, uint32_t node)
{
    const struct node *group = group_of(groups, node);
    return group_is_paired(group) && calls_are_balanced(group->calls[SIDE_A], group->calls[SIDE_B]);
}

/* A place is the two landmarks around it; the step is a ring, since two runs may cut it elsewhere.
 */
static bool gather_places(struct buckets *buckets, struct groups *groups,
                          const position_list *sequence, struct error *err)
{
    size_t count = sequence->count;
    size_t first = 0;
    while (first < count && !is_landmark(groups, sequence->items[first]))
        first++;
    for (size_t from = first, to = first + 1; first < count && to <= first + count; to++) {
        if (!is_landmark(groups, sequence->items[to % count]))
            continue;
        uint32_t place[] = {groups_root(groups, sequence->items[from % count]),
                            groups_root(groups, sequence->items[to % count])};
        for (; from < to; from++) {
            uint32_t node = sequence->items[from % count];
            if (is_leftover(groups, node) && !buckets_add(buckets, place, sizeof place, node, err))
                return false;
        }
    }
    return true;
}

static bool join_by_place(struct groups *groups, struct error *err)
{
    struct buckets buckets = {0};
    position_list sequence = {0};
    bool ok = true;
    for (int side = 0; ok && side < SIDE_COUNT; side++) {
        sequence.count = 0;
        ok = list_sequence(&sequence, groups, side, err) &&
             gather_places(&buckets, groups, &sequence, err);
    }

    ARRAY_FREE(&sequence);
    return buckets_finish(&buckets, ok, groups, REASON_PLACE, err);
}

enum { KEY_SIZE = 512 };

/* A key that is equal in two runs for the same line or range. Returns its length: 0 for none. */
static size_t origin_key(char key[KEY_SIZE], const struct item *item, enum match_reason reason)
{
    const struct place *origin = &item->origin;
    key[0] = '\0';
    if (reason == REASON_SITE && origin->site.file)
        snprintf(key, KEY_SIZE, "%u %.200s %.200s", origin->site.line,
                 text_base_name(origin->site.file), origin->site.function);
    else if (reason == REASON_OPERATOR && origin->range)
        snprintf(key, KEY_SIZE, "%s", origin->range);
    return strlen(key);
}

/* How many of a run's items come from each origin. */
struct origins {
    const struct digest *digest;
    struct interner keys;
    ARRAY(uint32_t) counts;
    size_t steady_items;
};

static void origins_free(struct origins *origins)
{
    interner_free(&origins->keys);
    ARRAY_FREE(&origins->counts);
}

/* A side lists its members run by run, so each run is counted once. */
static bool count_origins(struct origins *origins, const struct digest *digest,
                          enum match_reason reason, struct error *err)
{
    if (origins->digest == digest)
        return true;
    origins_free(origins);
    *origins = (struct origins){.digest = digest};
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        char key[KEY_SIZE];
        size_t length = origin_key(key, &digest->tables.items[i], reason);
        uint32_t id;
        if (!interner_add(&origins->keys, key, length, &id, err) ||
            (id == origins->counts.count && !ARRAY_PUSH(&origins->counts, err, 0)))
            return false;
        origins->counts.items[id]++;
        origins->steady_items += digest->tables.items[i].is_steady;
    }
    return true;
}

/* The line that calls a whole model, or the range around it, tells nothing. */
static bool is_too_broad(const struct origins *origins, uint32_t id)
{
    size_t alike = id < origins->counts.count ? origins->counts.items[id] : 0;
    return alike > FEW_KERNELS && 2 * alike > origins->steady_items;
}

static bool join_by_origin(struct groups *groups, enum match_reason reason, struct error *err)
{
    struct buckets buckets = {0};
    struct origins origins = {0};
    bool ok = true;
    for (uint32_t node = 0; ok && node < groups->count; node++) {
        const struct member *member = member_of_node(groups, node);
        char key[KEY_SIZE];
        size_t length = is_leftover(groups, node) ? origin_key(key, member->item, reason) : 0;
        uint32_t id;
        if (length == 0)
            continue;
        ok = count_origins(&origins, member->digest, reason, err) &&
             interner_add(&origins.keys, key, length, &id, err) &&
             (is_too_broad(&origins, id) || buckets_add(&buckets, key, length, node, err));
    }
    origins_free(&origins);
    return buckets_finish(&buckets, ok, groups, reason, err);
}

bool groups_join_leftovers(struct groups *groups, struct error *err)
{
    return join_by_layer_names(groups, err) && join_by_place(groups, err) &&
           join_by_origin(groups, REASON_SITE, err) && join_by_origin(groups, REASON_OPERATOR, err);
}
