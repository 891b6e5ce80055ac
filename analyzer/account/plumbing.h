/* Tells the frames that explain a cost from those that only pass work on, such as module.py's. */
#ifndef ANALYZER_ACCOUNT_PLUMBING_H
#define ANALYZER_ACCOUNT_PLUMBING_H

#include "parser/model/run.h"

static inline bool frame_is_operator(const struct frame *frame)
{
    return frame->file == 0 && frame->line == 0 && frame->function != 0;
}

bool frame_is_plumbing(const struct run *run, const struct frame *frame);

/* The innermost frame that is no plumbing, from that one outwards; or NO_ID. */
uint32_t frame_that_explains(const struct run *run, uint32_t frame);

#endif
