/*
 * Joins kernels of one operation. First the unpaired ones, one to one and the likeliest first; then
 * groups between which calls have moved, as when one gemm's work is now shared by two.
 */
#include <math.h>
#include <string.h>

#include "analyzer/compare/matching/groups.h"
#include "common/text.h"

/* An operation with thousands of names has each tried only against those that sort near it. */
enum { MOST_TRIALS = 20000, LEAST_REACH = 8 };

struct kernel {
    const struct identity *identity;
    uint32_t node;
    double calls, ns;
};

struct kernels {
    const struct kernel *items;
    size_t count;
};

struct candidate {
    double score;
    uint32_t a, b;
    enum relation relation;
};

typedef ARRAY(struct candidate) candidate_list;

static int compare_kernels(const void *left, const void *right)
{
    const struct identity *a = ((const struct kernel *)left)->identity;
    const struct identity *b = ((const struct kernel *)right)->identity;
    int order = strcmp(a->operation, b->operation);
    order = order ? order : strcmp(a->label, b->label);
    order = order ? order : strcmp(a->spelling, b->spelling);
    return order
               ? order
               : COMPARE(((const struct kernel *)left)->node, ((const struct kernel *)right)->node);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *x = left, *y = right;
    if (x->score != y->score)
        return COMPARE(y->score, x->score);
    return x->a != y->a ? COMPARE(x->a, y->a) : COMPARE(x->b, y->b);
}

static double closeness(double a, double b)
{
    return a == b ? 1 : fmin(a, b) / fmax(a, b);
}

static double score_of(const struct kernel *a, const struct kernel *b, enum relation relation)
{
    bool in_one_phase = (a->calls > 0) == (b->calls > 0);
    return 8 * relation + 4 * in_one_phase + identity_likeness(a->identity, b->identity) +
           0.4 * closeness(a->calls, b->calls) + 0.1 * closeness(a->ns, b->ns);
}

static bool list_candidates(candidate_list *candidates, struct kernels a, struct kernels b,
                            struct error *err)
{
    double reach = fmax(MOST_TRIALS / ((double)a.count * (double)b.count),
                        LEAST_REACH / fmin(a.count, b.count));
    for (size_t i = 0; i < a.count; i++) {
        double place = ((double)i + 0.5) / (double)a.count;
        size_t from = (size_t)ceil(fmax((place - reach) * (double)b.count - 0.5, 0));
        for (size_t j = from; j < b.count && (double)j + 0.5 <= (place + reach) * (double)b.count;
             j++) {
            enum relation relation = identity_relate(a.items[i].identity, b.items[j].identity);
            if (relation != RELATION_NONE &&
                !ARRAY_PUSH(candidates, err,
                            (struct candidate){score_of(&a.items[i], &b.items[j], relation),
                                               a.items[i].node, b.items[j].node, relation}))
                return false;
        }
    }
    array_sort(candidates->items, candidates->count, sizeof *candidates->items, compare_candidates);
    return true;
}

static bool is_unpaired(const struct node *group, int side)
{
    (void)side;
    return !group_is_paired(group);
}

static bool has_surplus(const struct node *group, int side)
{
    return group->calls[side] > group->calls[!side] &&
           !calls_are_balanced(group->calls[SIDE_A], group->calls[SIDE_B]);
}

typedef bool (*eligibility)(const struct node *group, int side);

static struct kernels list_kernels(struct kernel *room, struct groups *groups, int side,
                                   eligibility is_eligible)
{
    size_t count = 0;
    for (uint32_t i = 0; i < groups->sides[side].members.count; i++) {
        uint32_t node = first_node_of(groups, side) + i;
        const struct item *item = member_of_node(groups, node)->item;
        struct kernel kernel = {&item->identity, node, node_mean(groups, node, measure_of_calls),
                                node_mean(groups, node, measure_of_time)};
        if (item->kind == WORK_KERNEL && is_eligible(group_of(groups, node), side))
            room[count++] = kernel;
    }
    array_sort(room, count, sizeof *room, compare_kernels);
    return (struct kernels){room, count};
}

/* Takes the kernels of the operation off the front of the list. */
static struct kernels take_operation(struct kernels *list, const char *operation)
{
    struct kernels taken = {list->items, 0};
    while (taken.count < list->count &&
           text_equals(taken.items[taken.count].identity->operation, operation))
        taken.count++;
    *list = (struct kernels){list->items + taken.count, list->count - taken.count};
    return taken;
}

static void join_in_order(struct groups *groups, const candidate_list *candidates,
                          eligibility is_eligible)
{
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *next = &candidates->items[i];
        if (is_eligible(group_of(groups, next->a), SIDE_A) &&
            is_eligible(group_of(groups, next->b), SIDE_B))
            groups_join(groups, next->a, next->b,
                        next->relation == RELATION_SAME ? REASON_IDENTITY : REASON_OPERATION);
    }
}

static bool join_where(struct groups *groups, eligibility is_eligible, struct error *err)
{
    struct kernel *room = array_new(groups->count, sizeof *room, err);
    if (!room)
        return false;
    struct kernels a = list_kernels(room, groups, SIDE_A, is_eligible);
    struct kernels b = list_kernels(room + a.count, groups, SIDE_B, is_eligible);
    candidate_list candidates = {0};
    bool ok = true;
    while (ok && a.count > 0 && b.count > 0) {
        const char *operation = a.items->identity->operation;
        if (strcmp(b.items->identity->operation, operation) < 0)
            operation = b.items->identity->operation;
        struct kernels of_a = take_operation(&a, operation);
        struct kernels of_b = take_operation(&b, operation);
        candidates.count = 0;
        ok = of_a.count == 0 || of_b.count == 0 || list_candidates(&candidates, of_a, of_b, err);
        if (ok)
            join_in_order(groups, &candidates, is_eligible);
    }
    ARRAY_FREE(&candidates);
    free(room);
    return ok;
}

static bool could_be_one(const struct item *a, const struct item *b)
{
    return (a->name_is_cut && identity_could_start(&a->identity, &b->identity)) ||
           (b->name_is_cut && identity_could_start(&b->identity, &a->identity));
}

/* A name that was cut before its operation pairs by its calls, with the nearest in time. */
static bool join_cut_names(struct groups *groups, struct error *err)
{
    struct kernel *room = array_new(groups->count, sizeof *room, err);
    if (!room)
        return false;
    struct kernels a = list_kernels(room, groups, SIDE_A, is_unpaired);
    struct kernels b = list_kernels(room + a.count, groups, SIDE_B, is_unpaired);
    candidate_list candidates = {0};
    bool ok = true;
    for (const struct kernel *x = a.items; ok && x < ARRAY_END(&a); x++)
        for (const struct kernel *y = b.items;
             ok && y < ARRAY_END(&b) && candidates.count < MOST_TRIALS; y++)
            if (calls_are_balanced(x->calls, y->calls) &&
                could_be_one(member_of_node(groups, x->node)->item,
                             member_of_node(groups, y->node)->item))
                ok = ARRAY_PUSH(
                    &candidates, err,
                    (struct candidate){closeness(x->calls, y->calls) + closeness(x->ns, y->ns),
                                       x->node, y->node, RELATION_SAME});
    array_sort(candidates.items, candidates.count, sizeof *candidates.items, compare_candidates);
    if (ok)
        join_in_order(groups, &candidates, is_unpaired);
    ARRAY_FREE(&candidates);
    free(room);
    return ok;
}

bool groups_join_related(struct groups *groups, struct error *err)
{
    return join_where(groups, is_unpaired, err) && join_cut_names(groups, err) &&
           join_where(groups, has_surplus, err);
}
