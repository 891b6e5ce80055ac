/* A tree of contexts while it grows. Nodes go by ID, and NO_ID is the root. */
#ifndef ANALYZER_ACCOUNT_CONTEXTS_TREE_H
#define ANALYZER_ACCOUNT_CONTEXTS_TREE_H

#include "analyzer/account/contexts/contexts.h"

struct tree {
    const struct context_scope *scope;
    const struct run *run;
    struct arena *arena;
    struct interner keys;
    ARRAY(struct context) nodes; /* for each of those */
    struct interner stacks;     /* each stack that was added, with the node that it was put under */
    ARRAY(uint32_t) stack_ends; /* for each of those */
    const char **texts;         /* for each of the run's strings, its copy once there is one */
};

/* These move `*node` down to the child, which they add if it is new. */
MUST_CHECK bool tree_enter_stack(struct tree *tree, uint32_t *node, uint32_t frame,
                                 struct error *err);
/* `name` is one of the run's strings. */
MUST_CHECK bool tree_enter_operator(struct tree *tree, uint32_t *node, uint32_t name,
                                    struct error *err);
MUST_CHECK bool tree_enter_work(struct tree *tree, uint32_t *node, uint32_t item,
                                struct error *err);
MUST_CHECK bool tree_enter_wait(struct tree *tree, uint32_t *node, uint32_t api, struct error *err);
/* `sample` is NULL for idle time that no reading explains. */
MUST_CHECK bool tree_enter_idle(struct tree *tree, uint32_t *node, const struct host_sample *sample,
                                struct error *err);

/* calls.c and idle.c add the leaves. */
MUST_CHECK bool tree_add_calls(struct tree *tree, struct error *err);
MUST_CHECK bool tree_add_idle_time(struct tree *tree, struct idle_evidence *evidence,
                                   struct error *err);

#endif
