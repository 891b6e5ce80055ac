/* Contexts in words. */
#ifndef CLI_VIEW_CONTEXTS_H
#define CLI_VIEW_CONTEXTS_H

#include "analyzer/breakdown/breakdown.h"
#include "cli/view/prose.h"

/* "collecting garbage", "blocked on a lock": what an idle node says of its thread. */
const char *phrase_idle(const struct context *node);
/* "encode()", "LlamaMLP.forward()", "llm.py" for a file's top level, or a leaf's own name. */
const char *phrase_context(struct prose *prose, const struct context *node);
/* A row's name at its level. */
const char *phrase_row(struct prose *prose, const struct breakdown_row *row, enum level level);
/* "compiling in libnvrtc.so.13", "blocked on a lock"; for GPU work, its operator or its label. */
const char *phrase_doing(struct prose *prose, const struct context *leaf);

/* A step's idle time while the host is in cuDNN. */
double idle_ns_in_cudnn(const struct contexts *contexts);
/*
 * What to do about an idle leaf's time; NULL where it is not known what the host did. `frame` is
 * the function that the output names for it, or NULL.
 */
const char *advice_for_host(struct prose *prose, const struct context *leaf,
                            const struct context *frame);
/* NULL for none. */
const char *advice_for_activity(enum thread_activity activity);

#endif
