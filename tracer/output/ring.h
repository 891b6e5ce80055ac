/*
 * The flight recorder's memory: the latest chunks, up to an age and a size. Times are steady.
 *
 * A chunk holds only what happened before it was sealed, though CUPTI may deliver that late. So
 * the chunks that are left hold everything from the sealing of the last one that was thrown away.
 */
#ifndef TRACER_OUTPUT_RING_H
#define TRACER_OUTPUT_RING_H

#include "common/trace/encoder.h"

struct ring_chunk {
    struct ring_chunk *next;
    uint64_t number; /* from 1 */
    struct trace_clocks sealed;
    struct trace_losses losses; /* since the chunk before */
    size_t size;
    uint8_t bytes[];
};

/* Set the limits, and leave the rest zero. */
struct ring {
    int64_t max_bytes;
    int64_t max_age; /* 0 for none */
    struct ring_chunk *oldest, *newest;
    int64_t bytes;
    int64_t complete_from; /* 0 while nothing has been thrown away */
    uint64_t count;        /* of all chunks ever added */
};

/* Without memory for the chunk, the ring starts afresh after it. */
void ring_add(struct ring *ring, struct trace_bytes chunk, struct trace_clocks sealed,
              struct trace_losses losses);
void ring_free(struct ring *ring);

#endif
