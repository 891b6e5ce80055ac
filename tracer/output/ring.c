#include "tracer/output/ring.h"

#include <stdlib.h>
#include <string.h>

static void drop_oldest(struct ring *ring)
{
    struct ring_chunk *chunk = ring->oldest;
    ring->oldest = chunk->next;
    ring->bytes -= (int64_t)(sizeof *chunk + chunk->size);
    ring->complete_from = chunk->sealed.steady;
    free(chunk);
}

void ring_add(struct ring *ring, struct trace_bytes chunk, struct trace_clocks sealed,
              struct trace_losses losses)
{
    size_t size = sizeof(struct ring_chunk) + chunk.size;
    while (ring->oldest &&
           (ring->bytes + (int64_t)size > ring->max_bytes ||
            (ring->max_age && sealed.steady - ring->oldest->sealed.steady > ring->max_age)))
        drop_oldest(ring);
    struct ring_chunk *added = malloc(size);
    ring->count++;
    if (!added) {
        ring_free(ring);
        ring->complete_from = sealed.steady;
        return;
    }
    *added = (struct ring_chunk){NULL, ring->count, sealed, losses, chunk.size};
    memcpy(added->bytes, chunk.data, chunk.size);
    *(ring->oldest ? &ring->newest->next : &ring->oldest) = added;
    ring->newest = added;
    ring->bytes += (int64_t)size;
}

void ring_free(struct ring *ring)
{
    while (ring->oldest)
        drop_oldest(ring);
}
