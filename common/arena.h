/* Memory that is freed all at once, by its one owner. All zeroes is an empty arena. */
#ifndef COMMON_ARENA_H
#define COMMON_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#include "common/error.h"

struct arena {
    struct arena_block *blocks;
};

/* Each returns NULL only on failure. Items are zeroed and aligned to 8 bytes. */
MUST_CHECK void *arena_new(struct arena *arena, size_t count, size_t item_size, struct error *err);
/* A copy of `size` bytes, followed by a NUL. */
MUST_CHECK void *arena_copy(struct arena *arena, const void *bytes, size_t size, struct error *err);
MUST_CHECK char *arena_printf(struct arena *arena, struct error *err, const char *format, ...)
    PRINTF_LIKE(3, 4);
MUST_CHECK char *arena_vprintf(struct arena *arena, struct error *err, const char *format,
                               va_list args) PRINTF_LIKE(3, 0);

/* Replaces the string by a copy in the arena, unless it is NULL. */
MUST_CHECK bool arena_copy_string(struct arena *arena, const char **text, struct error *err);

void arena_free(struct arena *arena);

#endif
