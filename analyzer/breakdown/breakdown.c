/*
 * Every function on a stack holds the time of its leaf, so `main` holds any change, and the
 * innermost functions hold only crumbs of it. The rows are the deepest that still hold much:
 *
 * 1. Add up each name's leaves on both sides, and find the largest clear change.
 * 2. Of the names with a third of that or more, take the one with the least time. Its leaves are a
 *    row, and count for no other name.
 * 3. Repeat while a clear change is left. The other leaves go to their innermost name.
 *
 * With main +10 > generate +10 > {make_mask +7, and 30 layers +0.1 each}, the rows are make_mask +7
 * and then generate +3. A report has no change, so only the last part of step 3 applies to it.
 */
#include <math.h>
#include <stdio.h>

#include "analyzer/breakdown/leaves.h"
#include "common/text.h"

enum { MOST_CHANGED_ROWS = 20 };
static const double DEEPER_SHARE = 1.0 / 3;
static const double CLEAR_ERRORS = 2.6;     /* 99% */
static const double LEAST_OF_ITSELF = 0.05; /* a smaller change of a row is not called one */
static const double LEAST_OF_CHANGE = 0.03, LEAST_OF_STEP = 0.01;

struct sum {
    double ns[SIDE_COUNT], idle_ns[SIDE_COUNT];
    double work_variance, idle_variance[SIDE_COUNT];
    double height; /* above its leaves, weighted by their time */
    bool changed;
};

static void add_to(struct sum *sum, const struct leaf *leaf, uint32_t height)
{
    bool is_idle = leaf->node->kind == CONTEXT_IDLE;
    sum->ns[leaf->side] += leaf->ns;
    sum->idle_ns[leaf->side] += is_idle ? leaf->ns : 0;
    *(is_idle ? &sum->idle_variance[leaf->side] : &sum->work_variance) += leaf->variance;
    sum->height += leaf->ns * height;
}

/* The idle time's total is exact, so a share of it is the surer the larger it is. */
static double error_of(const struct leaves *leaves, const struct sum *sum)
{
    double variance = sum->work_variance;
    for (int side = 0; side < SIDE_COUNT; side++)
        if (sum->idle_ns[side] > 0)
            variance +=
                sum->idle_variance[side] * fmax(0, 1 - sum->idle_ns[side] / leaves->idle_ns[side]);
    return sqrt(variance);
}

static void sum_free_leaves(const struct leaves *leaves, struct sum *sums)
{
    for (uint32_t name = 0; name < interner_count(&leaves->names); name++)
        sums[name] = (struct sum){.changed = sums[name].changed};
    for (const struct leaf *leaf = leaves->list.items; leaf < ARRAY_END(&leaves->list); leaf++)
        for (uint32_t i = 0; leaf->row == NO_ID && i < leaf->count; i++)
            add_to(&sums[leaves->links.items[leaf->first + i].name], leaf, i);
}

/*
 * A function that only one side has may be another one renamed. So it does not hold the time of
 * functions below it that both sides have.
 */
static void drop_renamed_callers(struct leaves *leaves, const struct sum *sums)
{
    for (struct leaf *leaf = leaves->list.items; leaf < ARRAY_END(&leaves->list); leaf++) {
        struct name_link *links = &leaves->links.items[leaf->first];
        uint32_t kept = 0;
        bool is_above_shared = false;
        for (uint32_t i = 0; i < leaf->count; i++) {
            bool is_shared =
                sums[links[i].name].ns[SIDE_A] > 0 && sums[links[i].name].ns[SIDE_B] > 0;
            if (is_shared || !is_above_shared)
                links[kept++] = links[i];
            is_above_shared |= is_shared;
        }
        leaf->count = kept;
    }
}

static double clear_change(const struct leaves *leaves, const struct sum *sum, double least_ns)
{
    double size = fabs(sum->ns[SIDE_B] - sum->ns[SIDE_A]);
    double least = fmax(LEAST_OF_ITSELF * fmin(sum->ns[SIDE_A], sum->ns[SIDE_B]), least_ns);
    return size > fmax(least, CLEAR_ERRORS * error_of(leaves, sum)) ? size : 0;
}

static bool is_deeper(const struct sum *a, const struct sum *b)
{
    double a_ns = a->ns[SIDE_A] + a->ns[SIDE_B], b_ns = b->ns[SIDE_A] + b->ns[SIDE_B];
    return a_ns != b_ns ? a_ns < b_ns : a->height < b->height;
}

static uint32_t choose_name(const struct leaves *leaves, const struct sum *sums, double least_ns)
{
    uint32_t count = interner_count(&leaves->names), best = NO_ID;
    double largest = 0;
    for (uint32_t name = 0; name < count; name++)
        largest = fmax(largest, clear_change(leaves, &sums[name], least_ns));
    for (uint32_t name = 0; largest > 0 && name < count; name++)
        if (clear_change(leaves, &sums[name], least_ns) >= DEEPER_SHARE * largest &&
            (best == NO_ID || is_deeper(&sums[name], &sums[best])))
            best = name;
    return best;
}

static const struct context *node_named(const struct leaves *leaves, const struct leaf *leaf,
                                        uint32_t name)
{
    for (uint32_t i = 0; i < leaf->count; i++)
        if (leaves->links.items[leaf->first + i].name == name)
            return leaves->links.items[leaf->first + i].node;
    return NULL;
}

static void assign_rows(struct leaves *leaves, struct sum *sums, double least_ns)
{
    struct leaf *end = ARRAY_END(&leaves->list);
    sum_free_leaves(leaves, sums);
    if (isfinite(least_ns))
        drop_renamed_callers(leaves, sums);
    for (int row = 0; row < MOST_CHANGED_ROWS && isfinite(least_ns); row++) {
        sum_free_leaves(leaves, sums);
        uint32_t name = choose_name(leaves, sums, least_ns);
        if (name == NO_ID)
            break;
        sums[name].changed = true;
        for (struct leaf *leaf = leaves->list.items; leaf < end; leaf++)
            if (leaf->row == NO_ID && node_named(leaves, leaf, name))
                leaf->row = name;
    }
    for (struct leaf *leaf = leaves->list.items; leaf < end; leaf++)
        if (leaf->row == NO_ID)
            leaf->row = leaf->count > 0                    ? leaves->links.items[leaf->first].name
                        : leaf->node->kind == CONTEXT_IDLE ? NAME_OF_OTHER_IDLE
                                                           : NAME_OF_OTHER_WORK;
}

const struct context *context_library(const struct context *leaf)
{
    static const char *const basic[] = {"libc.",     "libc-",  "libm.",      "libm-",
                                        "libstdc++", "libgcc", "libpthread", "python",
                                        "libpython", "ld-",    "linux-vdso"};
    for (const struct context *node = leaf->parent;
         node && node->kind == CONTEXT_FRAME && !node->line; node = node->parent) {
        size_t i = 0;
        while (i < COUNT_OF(basic) && !text_starts_with(text_base_name(node->file), basic[i]))
            i++;
        if (i == COUNT_OF(basic))
            return node->is_own ? NULL : node;
    }
    return NULL;
}

/* A row's leaves, in groups that do the same. */
struct groups {
    struct interner keys;
    ARRAY(double) gains; /* for each of those, on the row's slower side */
};

static bool add_gain(struct groups *groups, const char *key, double gain, uint32_t *id,
                     struct error *err)
{
    if (!interner_add(&groups->keys, key, strlen(key), id, err) ||
        (*id == groups->gains.count && !ARRAY_PUSH(&groups->gains, err, 0)))
        return false;
    groups->gains.items[*id] += gain;
    return true;
}

static void describe_doing(const struct context *leaf, char key[CONTEXT_KEY_SIZE])
{
    const struct context *operation = context_within(leaf, CONTEXT_OPERATOR);
    const struct context *library = context_library(leaf);
    const struct context *waiter = context_within(leaf->parent, CONTEXT_IDLE);
    if (leaf->kind == CONTEXT_WORK)
        snprintf(key, CONTEXT_KEY_SIZE, "%s", operation ? operation->name : leaf->name);
    else
        snprintf(key, CONTEXT_KEY_SIZE, "%d %d %d %.99s", leaf->state, leaf->activity,
                 waiter ? (int)waiter->state : -1,
                 library && !leaf->activity ? text_base_name(library->file) : "");
}

/*
 * Keeps the leaves of the group whose gain is nearest to `*gain`, which it updates. The largest
 * gain would mislead where lines have moved, so that every line seems new.
 */
static bool narrow(const struct leaves *leaves, const struct leaf **own, size_t *count, int slower,
                   bool by_line, double *gain, struct error *err)
{
    struct groups groups = {0};
    uint32_t *ids = array_new(*count, sizeof *ids, err), best = 0;
    bool ok = ids != NULL;
    for (size_t i = 0; ok && i < *count; i++) {
        char key[CONTEXT_KEY_SIZE];
        const struct context *frame = leaves->level == LEVEL_FUNCTION
                                          ? node_named(leaves, own[i], own[i]->row)
                                          : context_frame(own[i]->node);
        if (by_line)
            snprintf(key, sizeof key, "%u %.200s", frame ? frame->line : 0,
                     frame ? frame->name : "");
        else
            describe_doing(own[i]->node, key);
        ok =
            add_gain(&groups, key, own[i]->side == slower ? own[i]->ns : -own[i]->ns, &ids[i], err);
    }
    for (uint32_t id = 1; ok && id < groups.gains.count; id++) {
        double its = groups.gains.items[id], most = groups.gains.items[best];
        if (its > 0 && (most <= 0 || fabs(its - *gain) < fabs(most - *gain)))
            best = id;
    }
    size_t kept = 0;
    for (size_t i = 0; ok && i < *count; i++)
        if (ids[i] == best)
            own[kept++] = own[i];
    *count = kept;
    *gain = kept > 0 ? groups.gains.items[best] : 0;
    free(ids);
    interner_free(&groups.keys);
    ARRAY_FREE(&groups.gains);
    return ok;
}

static bool make_row(struct breakdown_row *row, const struct leaves *leaves,
                     const struct leaf **own, size_t count, struct error *err)
{
    struct sum sum = {0};
    for (size_t i = 0; i < count; i++)
        add_to(&sum, own[i], 0);
    *row = (struct breakdown_row){{sum.ns[SIDE_A], sum.ns[SIDE_B]},
                                  .error_ns = error_of(leaves, &sum)};
    int slower = row_delta_ns(row) > 0 ? SIDE_B : SIDE_A;
    double gain = fabs(row_delta_ns(row));
    if (!narrow(leaves, own, &count, slower, false, &gain, err))
        return false;
    row->like_leaf_share = gain > 0 ? fmin(1, gain / fabs(row_delta_ns(row))) : 0;
    if (!narrow(leaves, own, &count, slower, true, &gain, err))
        return false;
    row->line_share = gain > 0 ? fmin(1, gain / fabs(row_delta_ns(row))) : 0;
    const struct leaf *best = own[0];
    for (size_t i = 1; i < count; i++)
        if (own[i]->side != best->side ? own[i]->side == slower : own[i]->ns > best->ns)
            best = own[i];
    row->leaf = best->node;
    row->subject = node_named(leaves, best, best->row);
    return true;
}

static int compare_leaves(const void *left, const void *right)
{
    const struct leaf *a = *(const struct leaf *const *)left,
                      *b = *(const struct leaf *const *)right;
    return a->row != b->row ? COMPARE(a->row, b->row) : COMPARE(a, b);
}

static int compare_rows(const void *left, const void *right)
{
    const struct breakdown_row *a = left, *b = right;
    if (a->changed != b->changed)
        return COMPARE(b->changed, a->changed);
    int order = COMPARE(fabs(row_delta_ns(b)), fabs(row_delta_ns(a)));
    return order ? order
                 : strcmp(a->subject ? a->subject->name : "", b->subject ? b->subject->name : "");
}

/* `least_ns` is the smallest change that counts; infinite for a report. */
static bool fold(struct breakdown *breakdown, struct leaves *leaves, double least_ns,
                 struct arena *arena, struct error *err)
{
    size_t count = leaves->list.count;
    if (leaves->links.count == 0)
        return true;
    struct sum *sums = array_new(interner_count(&leaves->names), sizeof *sums, err);
    const struct leaf **sorted = array_new(count, sizeof *sorted, err);
    breakdown->rows =
        arena_new(arena, interner_count(&leaves->names), sizeof *breakdown->rows, err);
    bool ok = sums && sorted && breakdown->rows;
    if (ok) {
        assign_rows(leaves, sums, least_ns);
        for (size_t i = 0; i < count; i++)
            sorted[i] = &leaves->list.items[i];
        array_sort((void *)sorted, count, sizeof *sorted, compare_leaves);
    }
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        uint32_t name = sorted[first]->row;
        while (end < count && sorted[end]->row == name)
            end++;
        struct breakdown_row *row = &breakdown->rows[breakdown->count++];
        ok = make_row(row, leaves, sorted + first, end - first, err);
        row->changed =
            name > NAME_OF_OTHER_IDLE
                ? sums[name].changed
                : clear_change(leaves, &(struct sum){.ns = {row->ns[SIDE_A], row->ns[SIDE_B]}},
                               least_ns) > 0;
    }
    if (ok)
        array_sort(breakdown->rows, breakdown->count, sizeof *breakdown->rows, compare_rows);
    free(sums);
    free((void *)sorted);
    return ok;
}

bool breakdown_of_run(struct breakdown *breakdown, const struct digest *digest, enum level level,
                      struct arena *arena, struct error *err)
{
    struct leaves leaves = {.level = level};
    *breakdown = (struct breakdown){.level = level};
    bool ok = leaves_add(&leaves, &digest->contexts, SIDE_A, 1, IDLE_BY_STACK, err) &&
              fold(breakdown, &leaves, INFINITY, arena, err);
    leaves_free(&leaves);
    return ok;
}

bool breakdown_of_diff(struct breakdown *breakdown, const struct comparison *comparison,
                       enum level level, struct arena *arena, struct error *err)
{
    struct leaves leaves = {.level = level};
    enum idle_use idle;
    *breakdown = (struct breakdown){.level = level};
    if (!contexts_are_comparable(comparison, &idle))
        return true;
    bool ok = true;
    for (int at = 0; at < SIDE_COUNT; at++) {
        const struct side *side = &comparison->sides[at];
        for (size_t i = 0; ok && i < side->repeat_count; i++)
            ok = leaves_add(&leaves, &side->repeats[i].digest->contexts, at,
                            1 / (double)side->repeat_count, idle, err);
    }
    double least_ns = fmax(LEAST_OF_CHANGE * fabs(comparison_delta_ns(comparison)),
                           LEAST_OF_STEP * comparison_base_ns(comparison));
    ok = ok && fold(breakdown, &leaves, least_ns, arena, err);
    leaves_free(&leaves);
    return ok;
}

const char *level_name(enum level level)
{
    static const char *const names[] = {"auto",   "kernel",   "operator",
                                        "module", "function", "package"};
    return names[level];
}
