/* The calls that captured a CUDA graph's kernels, whose stacks say more than its launch's does. */
#ifndef ANALYZER_ACCOUNT_CONTEXTS_CAPTURES_H
#define ANALYZER_ACCOUNT_CONTEXTS_CAPTURES_H

#include "analyzer/plan/lanes.h"

/* All captures of that many kernels. */
struct capture {
    size_t first, count; /* in `calls` */
    bool is_ambiguous;   /* they are of different code */
};

struct captures {
    const struct lane *lane;
    ARRAY(struct capture) list;
    ARRAY(uint32_t) calls;
    /* The launch that was last asked about: its ops in the lane, and how far they were read. */
    size_t end, at;
    const uint32_t *next; /* NULL where it matches no capture */
};

/* Free the result after a failure too. */
MUST_CHECK bool captures_find(struct captures *captures, const struct lane *lane,
                              struct error *err);
void captures_free(struct captures *captures);

/* The call that captured the op at that position, or else the one that launched it. */
uint32_t captures_origin(struct captures *captures, size_t position);

#endif
