/*
 * A step's time by where in the program it came from: one tree of frames and operators, whose
 * leaves are GPU work, idle time and waits. A table by function, module, operator or package is a
 * fold of it.
 */
#ifndef ANALYZER_DIGEST_CONTEXTS_H
#define ANALYZER_DIGEST_CONTEXTS_H

#include "analyzer/digest/place.h"
#include "common/thread_state.h"
#include "parser/model/work.h"

enum context_kind {
    CONTEXT_FRAME,
    CONTEXT_OPERATOR,
    CONTEXT_WORK,
    /* The GPU idles while the thread is here. Below a blocked one is the thread that it waits for.
     */
    CONTEXT_IDLE,
    CONTEXT_WAIT, /* a call that waits for the GPU; it is counted, and has no time */
};

struct context {
    const struct context *parent; /* an earlier one, or NULL */
    enum context_kind kind;
    /* Texts are "" where they do not apply. Functions are demangled, and work has its label. */
    const char *name, *file, *module, *package;
    uint32_t line;    /* 0 for native code */
    bool is_own;      /* the user's own code */
    bool is_plumbing; /* it only passes the work on, so it explains nothing */
    uint32_t item;    /* of work */
    enum work_kind work;
    enum thread_state state;
    enum thread_activity activity;
    bool is_worker;
    /* Its own, a step. The variance is what sampling adds to `ns`. */
    double ns, variance, calls;
};

/* Empty where the source has no stacks and no operators. */
struct contexts {
    struct context *items;
    size_t count;
    bool has_frames, has_host_samples;
};

static inline struct call_site context_site(const struct context *frame)
{
    return frame ? (struct call_site){frame->file, frame->name, frame->line}
                 : (struct call_site){0};
}

/* The nearest of that kind, from `from` outwards; or NULL. */
const struct context *context_within(const struct context *from, enum context_kind kind);
/* Likewise the nearest frame that is no plumbing, and the nearest such of the user's own. */
const struct context *context_frame(const struct context *from);
const struct context *context_own_frame(const struct context *from);
/* Those two frames. */
struct place context_place(const struct context *from);

/* The places with most of some time. Each is given by its costliest leaf. */
struct top_leaves {
    struct top_leaf {
        const struct context *leaf;
        double share;
    } items[MOST_PLACES];
    size_t count;
};

/* Work is ranked by line and operator, and idle time by function. The lists come empty. */
MUST_CHECK bool contexts_rank(const struct contexts *contexts, struct top_leaves *of_items,
                              size_t item_count, struct top_leaves *of_idle_time,
                              struct error *err);

#endif
