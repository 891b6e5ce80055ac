#include "tracer/sites/notes.h"

#include <string.h>

#include "common/array.h"

/* Stacks are told apart by their bytes; this only picks a slot, so the last few can be left out. */
static uint32_t hash(const struct stack *stack)
{
    uint64_t value = stack->size;
    for (size_t at = 0; at + sizeof value <= stack->size; at += sizeof value) {
        uint64_t word;
        memcpy(&word, stack->bytes + at, sizeof word);
        value = (value ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        value ^= value >> 32;
    }
    return (uint32_t)value;
}

bool notes_add(struct notes *notes, uint64_t tag, const struct stack *stack)
{
    if (notes->count == COUNT_OF(notes->items))
        return false;
    struct note *known = &notes->recent[hash(stack) % COUNT_OF(notes->recent)];
    if (known->size != stack->size ||
        memcmp(notes->bytes + known->start, stack->bytes, stack->size) != 0) {
        if (stack->size > sizeof notes->bytes - notes->used)
            return false;
        memcpy(notes->bytes + notes->used, stack->bytes, stack->size);
        *known = (struct note){.start = (uint32_t)notes->used, .size = (uint32_t)stack->size};
        notes->used += stack->size;
    }
    notes->items[notes->count++] = (struct note){tag, known->start, known->size};
    return true;
}

void notes_clear(struct notes *notes)
{
    if (notes->count > 0)
        memset(notes->recent, 0, sizeof notes->recent);
    notes->count = notes->used = 0;
}
