#include "parser/model/order.h"

#include <string.h>

bool order_is_ascending(const int64_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (keys[i] < keys[i - 1])
            return false;
    return true;
}

/* Merges order[0, middle) with order[middle, count), moving only the part where they interleave. */
static void merge(const int64_t *keys, uint32_t *order, size_t middle, size_t count,
                  uint32_t *scratch)
{
    size_t out = middle;
    while (out > 0 && keys[order[out - 1]] > keys[order[middle]])
        out--;
    size_t left_count = middle - out;
    memcpy(scratch, order + out, left_count * sizeof *order);
    for (size_t left = 0, right = middle; left < left_count; out++) {
        bool right_first = right < count && keys[order[right]] < keys[scratch[left]];
        order[out] = right_first ? order[right++] : scratch[left++];
    }
}

uint32_t *order_by_keys(const int64_t *keys, size_t count, struct error *err)
{
    uint32_t *order = column_new(count, sizeof *order, err);
    uint32_t *scratch = column_new(count, sizeof *scratch, err);
    if (!order || !scratch) {
        column_free(order);
        column_free(scratch);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t first = 0; first + width < count; first += 2 * width) {
            size_t length = count - first < 2 * width ? count - first : 2 * width;
            if (keys[order[first + width - 1]] > keys[order[first + width]])
                merge(keys, order + first, width, length, scratch);
        }
    }
    column_free(scratch);
    return order;
}
