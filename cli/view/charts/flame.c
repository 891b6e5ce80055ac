/* Both sides' contexts as one tree of functions, under a root for GPU work and one for idle time.
 */
#include <stdio.h>
#include <string.h>

#include "analyzer/breakdown/leaves.h"
#include "cli/view/build.h"
#include "cli/view/contexts.h"

enum { DEEPEST_BAR = 48, MOST_FLAME_BARS = 1500 };

struct merger {
    struct view *view;
    struct interner keys;
    ARRAY(struct flame_bar) bars; /* for each of those */
};

/* PyTorch's own modules are plumbing too, but they show what a model is made of. */
static bool has_a_bar(const struct context *node)
{
    return !node->is_plumbing || node->module[0];
}

/* `node` is NULL for a root, which `label` then names. */
static bool enter(struct merger *merger, uint32_t *bar, const struct context *node,
                  const char *label)
{
    struct prose *prose = &merger->view->prose;
    struct {
        uint32_t parent;
        char name[CONTEXT_KEY_SIZE];
    } key = {*bar, ""};
    if (node && node->kind == CONTEXT_FRAME)
        context_key(node, LEVEL_FUNCTION, key.name);
    else
        snprintf(key.name, sizeof key.name, "%s", node ? phrase_context(prose, node) : label);
    return interner_add(&merger->keys, &key, sizeof key.parent + strlen(key.name), bar,
                        prose->err) &&
           (*bar < merger->bars.count ||
            ARRAY_PUSH(&merger->bars, prose->err,
                       (struct flame_bar){key.parent, label, node, {0}}));
}

static bool add_leaf(struct merger *merger, const struct context *leaf, int side, double ns)
{
    const struct context *path[DEEPEST_BAR];
    size_t depth = 0;
    for (const struct context *node = leaf; node && depth < DEEPEST_BAR; node = node->parent)
        if (has_a_bar(node))
            path[depth++] = node;
    uint32_t bar = NO_ID;
    if (!enter(merger, &bar, NULL, leaf->kind == CONTEXT_IDLE ? "GPU idle" : "GPU work"))
        return false;
    merger->bars.items[bar].ns[side] += ns;
    while (depth-- > 0) {
        if (!enter(merger, &bar, path[depth], NULL))
            return false;
        merger->bars.items[bar].ns[side] += ns;
    }
    return true;
}

static bool add_run(struct merger *merger, const struct digest *digest, int side, size_t repeats,
                    enum idle_use idle)
{
    const struct contexts *contexts = &digest->contexts;
    for (size_t index = 0; index < contexts->count; index++) {
        const struct context *leaf = &contexts->items[index];
        static const struct context unnamed = {.kind = CONTEXT_IDLE, .module = ""};
        bool is_idle = leaf->kind == CONTEXT_IDLE;
        if (leaf->ns > 0 && !(is_idle && idle == IDLE_LEFT_OUT) &&
            !add_leaf(merger, is_idle && idle == IDLE_UNNAMED ? &unnamed : leaf, side,
                      leaf->ns / (double)repeats))
            return false;
    }
    return true;
}

static double width_of(const struct flame_bar *bar)
{
    return fmax(bar->ns[SIDE_A], bar->ns[SIDE_B]);
}

/* A bar is never wider than its parent, so the widest ones are a tree too. */
static void keep_widest(struct view *view, const struct merger *merger)
{
    double least = 0.001 * fmax(digest_step_ns(view->digests[SIDE_A]),
                                digest_step_ns(view->digests[view->side_count - 1]));
    for (size_t count = SIZE_MAX; count > MOST_FLAME_BARS;) {
        count = 0;
        for (size_t i = 0; i < merger->bars.count; i++)
            count += width_of(&merger->bars.items[i]) > least;
        least = count > MOST_FLAME_BARS ? 2 * least + 1 : least;
    }
    uint32_t *places = view_array(view, merger->bars.count, sizeof *places);
    view->flame = view_array(view, MOST_FLAME_BARS, sizeof *view->flame);
    for (size_t i = 0; view->prose.ok && i < merger->bars.count; i++) {
        struct flame_bar bar = merger->bars.items[i];
        if (!(width_of(&bar) > least))
            continue;
        bar.parent = bar.parent == NO_ID ? NO_ID : places[bar.parent];
        bar.label = bar.node ? phrase_context(&view->prose, bar.node) : bar.label;
        if (bar.node && bar.node->kind == CONTEXT_IDLE && !bar.node->state && !bar.node->activity)
            bar.label = "GPU idle";
        places[i] = (uint32_t)view->flame_count;
        view->flame[view->flame_count++] = bar;
    }
}

void make_flame_chart(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    enum idle_use idle = IDLE_BY_STACK;
    if (!view->prose.ok || !view->digests[SIDE_A]->contexts.has_frames ||
        (comparison && !contexts_are_comparable(comparison, &idle)))
        return;
    struct merger merger = {.view = view};
    bool ok = comparison || add_run(&merger, view->digests[SIDE_A], SIDE_A, 1, idle);
    for (int at = 0; comparison && at < SIDE_COUNT; at++) {
        const struct side *side = &comparison->sides[at];
        for (size_t i = 0; ok && i < side->repeat_count; i++)
            ok = add_run(&merger, side->repeats[i].digest, at, side->repeat_count, idle);
    }
    view->prose.ok &= ok;
    keep_widest(view, &merger);
    interner_free(&merger.keys);
    ARRAY_FREE(&merger.bars);
}
