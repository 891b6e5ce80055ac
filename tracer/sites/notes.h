/* The stacks noted since the last drain, in fixed memory, with each distinct stack stored once. */
#ifndef TRACER_SITES_NOTES_H
#define TRACER_SITES_NOTES_H

#include <stdint.h>

#include "tracer/sites/stack.h"

struct note {
    uint64_t tag;         /* the owner's */
    uint32_t start, size; /* of its stack, in `bytes` */
};

/* All zeroes is empty. */
struct notes {
    size_t count, used;
    struct note recent[1024]; /* by the hash of the stack */
    struct note items[1 << 15];
    char bytes[2 << 20];
};

/* False where the note does not fit. */
bool notes_add(struct notes *notes, uint64_t tag, const struct stack *stack);
void notes_clear(struct notes *notes);

#endif
