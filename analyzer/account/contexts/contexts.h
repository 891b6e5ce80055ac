/* Makes the tree of contexts for a lane's steady steps. */
#ifndef ANALYZER_ACCOUNT_CONTEXTS_CONTEXTS_H
#define ANALYZER_ACCOUNT_CONTEXTS_CONTEXTS_H

#include "analyzer/digest/contexts.h"
#include "analyzer/plan/steps.h"

/* What the host's readings say about the GPU's long idle stretches, as shares of their time. */
struct idle_evidence {
    double input; /* the program waited for a socket or a device */
    double own;   /* it ran, or waited for a lock, a file or its workers */
};

struct context_scope {
    const struct lane *lane;
    const step_list *steps;
    double work;             /* that the totals are divided by */
    int64_t long_stretch_ns; /* as in struct host_view */
};

/* The contexts live in the arena, as the labels of the lane's tables must. */
MUST_CHECK bool contexts_make(struct contexts *contexts, struct idle_evidence *evidence,
                              const struct context_scope *scope, struct arena *arena,
                              struct error *err);

#endif
