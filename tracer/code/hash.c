#include "tracer/code/hash.h"

#include <string.h>

/* It is invertible, so a change to one word always changes the result. */
static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return state ^ state >> 29;
}

/* Four independent lanes keep the multiplier busy: PyTorch loads hundreds of megabytes of code. */
uint64_t hash_bytes(const void *bytes, size_t size)
{
    uint64_t a = 1, b = 2, c = 3, d = 4, words[4];
    const char *at = bytes;
    for (size_t left = size; left > 0;) {
        size_t taken = sizeof words;
        if (left >= taken) {
            memcpy(words, at, sizeof words);
        } else {
            taken = left;
            memset(words, 0, sizeof words);
            memcpy(words, at, taken);
        }
        a = mix(a, words[0]);
        b = mix(b, words[1]);
        c = mix(c, words[2]);
        d = mix(d, words[3]);
        at += taken;
        left -= taken;
    }
    return mix(mix(mix(mix(mix(size, 0), a), b), c), d);
}
