/* Spreads IDs over 64 bits, so that a sum of them tells one set from another. */
#ifndef ANALYZER_SCATTER_H
#define ANALYZER_SCATTER_H

#include <stdint.h>

static inline uint64_t scatter(uint64_t id)
{
    id = (id + 1) * UINT64_C(0x9E3779B97F4A7C15);
    return (id ^ id >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
}

#endif
