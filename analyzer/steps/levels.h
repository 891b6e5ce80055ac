/*
 * Programs repeat at several levels: layers within tokens within requests. This finds the levels
 * of the last sustained repetition, and says which of them a user would call a step.
 */
#ifndef ANALYZER_STEPS_LEVELS_H
#define ANALYZER_STEPS_LEVELS_H

#include "analyzer/steps/anchors.h"

enum {
    MOST_LEVELS = 12,
    LEAST_MAIN_LENGTH = 4, /* autotuning repeats fewer kernels than this at a time */
    LEAST_PHASE_STEPS = 4,
    /* Of two phases' launches a step. A step that autotunes is further from a plain one. */
    MOST_PHASE_RATIO = 12,
};

struct level {
    struct anchor anchor;
    /* Nearly every repeat waits for the GPU or exchanges data with the host, as a frame, batch or
     * token does and a layer does not. */
    bool is_self_contained;
};

struct levels {
    struct level items[MOST_LEVELS]; /* the outermost first */
    size_t count;
    size_t preferred;
};

MUST_CHECK bool levels_find(struct levels *levels, const struct beats *beats, struct error *err);

#endif
