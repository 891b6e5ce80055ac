/* Growable arrays of any type. All zeroes is an empty array. Macro arguments are evaluated twice.
 */
#ifndef COMMON_ARRAY_H
#define COMMON_ARRAY_H

#include <stddef.h>
#include <stdlib.h>

#include "common/error.h"

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Just past the last item. An empty list's pointer can be NULL, and NULL + 0 is undefined. */
#define END_OF(items, count) ((count) ? (items) + (count) : (items))
#define ARRAY_END(array) END_OF((array)->items, (array)->count)

/* Makes room for `extra` more items. */
#define ARRAY_RESERVE(array, extra, err)                                                           \
    array_grow(&(array)->items, &(array)->capacity, (array)->count, extra, sizeof *(array)->items, \
               err)

/* ARRAY_PUSH(&array, err, value): the value comes last so that it can be a compound literal. */
#define ARRAY_PUSH(array, err, ...)                                                                \
    (((array)->count < (array)->capacity || ARRAY_RESERVE(array, 1, err)) &&                       \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

#define ARRAY_FREE(array)                                                                          \
    (free((void *)(array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* `items_address` is the address of the pointer to the items. */
MUST_CHECK bool array_grow(void *items_address, size_t *capacity, size_t count, size_t extra,
                           size_t item_size, struct error *err);

/* Reallocates the pointer at `items_address` to hold exactly `count` items. */
MUST_CHECK bool array_resize(void *items_address, size_t count, size_t item_size,
                             struct error *err);

/* Zeroed items for the caller to free. NULL only on failure, even for a count of 0. */
MUST_CHECK void *array_new(size_t count, size_t item_size, struct error *err);

/* qsort, but defined for an empty array whose pointer is NULL. */
void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *));

/* Orders int64_t values, or items that begin with one. */
int array_compare_int64(const void *left, const void *right);

/* Sets `index` to the first below `count` for which `holds` does, as it must for all later ones. */
#define BISECT(index, count, holds)                                                                \
    for (size_t low_ = 0, high_ = (count); (index) = low_ + (high_ - low_) / 2, low_ < high_;)     \
    (holds) ? (high_ = (index)) : (low_ = (index) + 1)

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
