#include "analyzer/account/contexts/tree.h"

#include "analyzer/account/plumbing.h"
#include "analyzer/identity/name/demangle.h"

enum { DEEPEST_STACK = 512 }; /* a deeper one loses its outer frames */

struct key {
    uint32_t parent, kind, subject;
};

/* `*added` is the new node to fill in, or NULL. */
static bool enter(struct tree *tree, uint32_t *node, enum context_kind kind, uint32_t subject,
                  struct context **added, struct error *err)
{
    struct key key = {*node, kind, subject};
    struct context blank = {.kind = kind, .name = "", .file = "", .module = "", .package = ""};
    *added = NULL;
    if (!interner_add(&tree->keys, &key, sizeof key, node, err))
        return false;
    if (*node < tree->nodes.count)
        return true;
    if (!ARRAY_PUSH(&tree->nodes, err, blank))
        return false;
    *added = &tree->nodes.items[*node];
    return true;
}

static bool copy_text(struct tree *tree, uint32_t string, const char **text, struct error *err)
{
    const char **copy = &tree->texts[string];
    if (!*copy) {
        const char *own = run_string(tree->run, string);
        own = arena_copy_string(tree->arena, &own, err) ? own : NULL;
        *copy = own ? demangle(own, tree->arena, err) : NULL;
    }
    *text = *copy;
    return *copy != NULL;
}

bool tree_enter_operator(struct tree *tree, uint32_t *node, uint32_t name, struct error *err)
{
    struct context *added;
    return enter(tree, node, CONTEXT_OPERATOR, name, &added, err) &&
           (!added || copy_text(tree, name, &added->name, err));
}

static bool enter_frame(struct tree *tree, uint32_t *node, uint32_t id, struct error *err)
{
    const struct frame *frame = run_frame(tree->run, id);
    struct context *added;
    if (frame_is_operator(frame))
        return tree_enter_operator(tree, node, frame->function, err);
    if (!enter(tree, node, CONTEXT_FRAME, id, &added, err))
        return false;
    if (!added)
        return true;
    added->line = frame->line;
    added->is_own = frame->is_own;
    added->is_plumbing = frame_is_plumbing(tree->run, frame);
    return copy_text(tree, frame->function, &added->name, err) &&
           copy_text(tree, frame->file, &added->file, err) &&
           copy_text(tree, frame->module, &added->module, err) &&
           copy_text(tree, frame->package, &added->package, err);
}

bool tree_enter_stack(struct tree *tree, uint32_t *node, uint32_t frame, struct error *err)
{
    uint32_t key[] = {*node, frame}, id;
    if (!interner_add(&tree->stacks, key, sizeof key, &id, err))
        return false;
    if (id < tree->stack_ends.count) {
        *node = tree->stack_ends.items[id];
        return true;
    }
    uint32_t path[DEEPEST_STACK];
    size_t depth = 0;
    for (; frame != NO_ID && depth < DEEPEST_STACK; frame = run_frame(tree->run, frame)->caller)
        path[depth++] = frame;
    while (depth-- > 0)
        if (!enter_frame(tree, node, path[depth], err))
            return false;
    return ARRAY_PUSH(&tree->stack_ends, err, *node);
}

bool tree_enter_work(struct tree *tree, uint32_t *node, uint32_t item, struct error *err)
{
    struct context *added;
    if (!enter(tree, node, CONTEXT_WORK, item, &added, err))
        return false;
    if (added) {
        added->name = tree->scope->lane->tables->items[item].label;
        added->item = item;
        added->work = tree->scope->lane->tables->items[item].kind;
    }
    return true;
}

bool tree_enter_wait(struct tree *tree, uint32_t *node, uint32_t api, struct error *err)
{
    struct context *added;
    if (!enter(tree, node, CONTEXT_WAIT, api, &added, err))
        return false;
    if (added)
        added->name = run_api_name(tree->run, api);
    return !added || arena_copy_string(tree->arena, &added->name, err);
}

bool tree_enter_idle(struct tree *tree, uint32_t *node, const struct host_sample *sample,
                     struct error *err)
{
    struct host_sample of = sample ? *sample : (struct host_sample){0};
    uint32_t subject = (uint32_t)of.is_worker << 16 | (uint32_t)of.activity << 8 | of.state;
    struct context *added;
    if (!enter(tree, node, CONTEXT_IDLE, subject, &added, err))
        return false;
    if (added) {
        added->state = of.state;
        added->activity = of.activity;
        added->is_worker = of.is_worker;
    }
    return true;
}

static bool finish(struct contexts *contexts, const struct tree *tree, struct error *err)
{
    contexts->items = arena_new(tree->arena, tree->nodes.count, sizeof *contexts->items, err);
    if (!contexts->items)
        return false;
    double work = tree->scope->work;
    for (uint32_t id = 0; id < tree->nodes.count; id++) {
        const struct key *key = interner_key(&tree->keys, id);
        struct context *context = &contexts->items[contexts->count++];
        *context = tree->nodes.items[id];
        context->parent = key->parent == NO_ID ? NULL : &contexts->items[key->parent];
        context->ns /= work;
        context->calls /= work;
        context->variance /= work * work;
        contexts->has_frames |= context->kind == CONTEXT_FRAME;
    }
    return true;
}

static bool has_operators(const struct run *run)
{
    for (size_t i = 0; i < run->ranges.count; i++)
        if (run->ranges.items[i].kind == RANGE_OPERATOR)
            return true;
    return false;
}

bool contexts_make(struct contexts *contexts, struct idle_evidence *evidence,
                   const struct context_scope *scope, struct arena *arena, struct error *err)
{
    const struct run *run = scope->lane->run;
    *contexts = (struct contexts){.has_host_samples = run->host_samples.count > 0};
    *evidence = (struct idle_evidence){0};
    if (interner_count(&run->frames) == 0 && !has_operators(run))
        return true;
    struct tree tree = {.scope = scope, .run = run, .arena = arena};
    tree.texts = array_new(interner_count(&run->strings), sizeof *tree.texts, err);
    bool ok = tree.texts && tree_add_calls(&tree, err) &&
              tree_add_idle_time(&tree, evidence, err) && finish(contexts, &tree, err);
    free((void *)tree.texts);
    interner_free(&tree.keys);
    interner_free(&tree.stacks);
    ARRAY_FREE(&tree.nodes);
    ARRAY_FREE(&tree.stack_ends);
    return ok;
}
