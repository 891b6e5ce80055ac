/*
 * The NVTX ranges that are open. They may open before CUDA starts, so they are kept whether or not
 * anything is being recorded; a range goes to the journal when it closes.
 */
#ifndef TRACER_NVTX_RANGES_H
#define TRACER_NVTX_RANGES_H

#include "common/trace/encoder.h"

/* Call once, before the program can use any of the rest. */
void ranges_init(void);

/* A domain is its interned name, or NULL. These two return the depth, as NVTX does. */
int ranges_push(const char *domain, const char *name);
int ranges_pop(const char *domain);

uint64_t ranges_start(const char *domain, const char *name);
void ranges_end(uint64_t id);

/* A copy that lives for ever, the same one for equal texts. NULL where memory runs out. */
const char *ranges_intern(const char *text);

/* Adds the ranges that have opened since the last call and are still open. */
void ranges_add_open(struct trace_encoder *encoder);
/* The same for every open range, whether it was added before or not. */
void ranges_restate(struct trace_encoder *encoder);

#endif
