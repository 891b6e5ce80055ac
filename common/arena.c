#include "common/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 8 };

/* Under AddressSanitizer each object is a block of its own, so that overruns show. */
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 32 * 1024 };
#endif

struct arena_block {
    struct arena_block *next;
    size_t used;
    size_t size;
    _Alignas(ALIGNMENT) unsigned char bytes[];
};

static struct arena_block *add_block(struct arena *arena, size_t needed)
{
    bool oversized = needed > BLOCK_SIZE / 4;
    size_t size = oversized ? needed : BLOCK_SIZE;
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->size = size;
    /* An oversized block goes second, so that the room left in the first is still used. */
    struct arena_block **place = oversized && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *place;
    *place = block;
    return block;
}

static void *take(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = arena->blocks;
    if (!block || block->size - block->used < size)
        block = add_block(arena, size);
    if (!block)
        return NULL;
    block->used += size;
    return block->bytes + block->used - size;
}

void *arena_new(struct arena *arena, size_t count, size_t item_size, struct error *err)
{
    size_t size;
    bool fits = !__builtin_mul_overflow(count, item_size, &size) && size < SIZE_MAX / 2;
    void *items = fits ? take(arena, size) : NULL;
    if (!items)
        error_set(err, "out of memory");
    return items;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size, struct error *err)
{
    void *copy = arena_new(arena, size < SIZE_MAX ? size + 1 : size, 1, err);
    if (copy && size)
        memcpy(copy, bytes, size);
    return copy;
}

char *arena_vprintf(struct arena *arena, struct error *err, const char *format, va_list args)
{
    va_list measured;
    va_copy(measured, args);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0) {
        error_set_errno(err, "cannot format text");
        return NULL;
    }
    char *text = arena_new(arena, (size_t)length + 1, 1, err);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, args);
    return text;
}

char *arena_printf(struct arena *arena, struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, err, format, args);
    va_end(args);
    return text;
}

bool arena_copy_string(struct arena *arena, const char **text, struct error *err)
{
    if (!*text)
        return true;
    *text = arena_copy(arena, *text, strlen(*text), err);
    return *text != NULL;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}
