#include "common/array.h"

#include <string.h>

enum { FIRST_CAPACITY = 8 };

bool array_resize(void *items_address, size_t count, size_t item_size, struct error *err)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, item_size, &bytes))
        return FAIL_MEMORY(err);
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, bytes ? bytes : 1);
    if (!items)
        return FAIL_MEMORY(err);
    memcpy(items_address, &items, sizeof items);
    return true;
}

bool array_grow(void *items_address, size_t *capacity, size_t count, size_t extra, size_t item_size,
                struct error *err)
{
    size_t needed;
    if (__builtin_add_overflow(count, extra, &needed))
        return FAIL_MEMORY(err);
    if (needed <= *capacity)
        return true;
    size_t wanted = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    if (wanted < needed)
        wanted = needed;
    if (!array_resize(items_address, wanted, item_size, err))
        return false;
    *capacity = wanted;
    return true;
}

void *array_new(size_t count, size_t item_size, struct error *err)
{
    void *items = calloc(count ? count : 1, item_size);
    if (!items)
        error_set(err, "out of memory");
    return items;
}

void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}

int array_compare_int64(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}
