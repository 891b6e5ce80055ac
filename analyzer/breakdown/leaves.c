#include "analyzer/breakdown/leaves.h"

#include <stdio.h>

#include "common/text.h"

/* Files move between installations and the user renames scripts, so a key has no more than needed.
 */
void context_key(const struct context *node, enum level level, char key[CONTEXT_KEY_SIZE])
{
    bool is_frame = node->kind == CONTEXT_FRAME;
    const char *text = "";
    if (level == LEVEL_FUNCTION && is_frame) {
        snprintf(key, CONTEXT_KEY_SIZE, "%.60s/%.60s/%.80s/%.300s", node->package,
                 node->is_own || !node->line ? "" : text_base_name(node->file), node->module,
                 node->name);
        return;
    }
    if (level == LEVEL_OPERATOR && node->kind == CONTEXT_OPERATOR)
        text = node->name;
    if (level == LEVEL_MODULE)
        text = node->module;
    if (level == LEVEL_PACKAGE && is_frame)
        text = node->is_own ? "/" : text_equals(node->package, "python") ? "" : node->package;
    snprintf(key, CONTEXT_KEY_SIZE, "%s", text);
}

/* The host's time is a package's wherever its code runs. A kernel is that of the code that asked.
 */
static bool may_name(const struct leaves *leaves, const struct context *node,
                     const struct context *leaf)
{
    if (leaves->level == LEVEL_PACKAGE)
        return !node->is_plumbing || (leaf->kind == CONTEXT_IDLE && node->line);
    return leaves->level != LEVEL_FUNCTION || !node->is_plumbing;
}

static bool add_links(struct leaves *leaves, struct leaf *leaf, const struct contexts *contexts,
                      const uint32_t *names, struct error *err)
{
    for (const struct context *node = leaf->node; node; node = node->parent) {
        struct name_link link = {names[node - contexts->items], node};
        bool is_wanted = link.name != NO_ID && may_name(leaves, node, leaf->node);
        for (uint32_t i = 0; is_wanted && i < leaf->count; i++)
            is_wanted = leaves->links.items[leaf->first + i].name != link.name;
        if (is_wanted && !ARRAY_PUSH(&leaves->links, err, link))
            return false;
        leaf->count += is_wanted;
        if (is_wanted && leaves->level == LEVEL_PACKAGE)
            break;
    }
    return true;
}

bool leaves_add(struct leaves *leaves, const struct contexts *contexts, int side, double weight,
                enum idle_use idle, struct error *err)
{
    uint32_t id, *names = array_new(contexts->count, sizeof *names, err);
    /* No key holds a NUL, so these two take the first IDs. */
    bool ok = names && interner_add(&leaves->names, "\0w", 2, &id, err) &&
              interner_add(&leaves->names, "\0i", 2, &id, err);
    for (size_t i = 0; ok && i < contexts->count; i++) {
        const struct context *node = &contexts->items[i];
        char key[CONTEXT_KEY_SIZE];
        context_key(node, leaves->level, key);
        names[i] = NO_ID;
        ok = !key[0] || interner_add(&leaves->names, key, strlen(key), &names[i], err);
        bool is_idle = node->kind == CONTEXT_IDLE;
        if (!ok || !(node->ns > 0) || (is_idle && idle == IDLE_LEFT_OUT))
            continue;
        struct leaf leaf = {node,
                            side,
                            node->ns * weight,
                            node->variance * weight * weight,
                            (uint32_t)leaves->links.count,
                            0,
                            NO_ID};
        leaves->idle_ns[side] += is_idle ? leaf.ns : 0;
        ok =
            ((is_idle && idle == IDLE_UNNAMED) || add_links(leaves, &leaf, contexts, names, err)) &&
            ARRAY_PUSH(&leaves->list, err, leaf);
    }
    free(names);
    return ok;
}

void leaves_free(struct leaves *leaves)
{
    interner_free(&leaves->names);
    ARRAY_FREE(&leaves->list);
    ARRAY_FREE(&leaves->links);
}

bool contexts_are_comparable(const struct comparison *comparison, enum idle_use *idle)
{
    enum metric metric = comparison->metric;
    const struct contexts *first = &comparison->sides[SIDE_A].repeats[0].digest->contexts;
    *idle = metric == METRIC_WALL ? IDLE_BY_STACK : IDLE_LEFT_OUT;
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < comparison->sides[side].repeat_count; i++) {
            const struct contexts *contexts = &comparison->sides[side].repeats[i].digest->contexts;
            if (contexts->count == 0 || contexts->has_frames != first->has_frames)
                return false;
            if (!contexts->has_host_samples && *idle == IDLE_BY_STACK)
                *idle = IDLE_UNNAMED;
        }
    }
    return metric == METRIC_WALL || metric == METRIC_GPU || metric == METRIC_ACTIVE;
}
