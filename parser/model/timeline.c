#include "parser/model/timeline.h"

#include <string.h>

#include "parser/model/order.h"

enum { FIRST_CAPACITY = 1024 };

/* Both tables have two columns of times and three of IDs, so one set of routines serves them. */
struct columns {
    int64_t **times[2];
    uint32_t **ids[3];
};

static struct columns columns_of_ops(struct gpu_ops *ops)
{
    return (struct columns){{&ops->start, &ops->end}, {&ops->work, &ops->stream, &ops->call}};
}

static struct columns columns_of_calls(struct api_calls *calls)
{
    return (struct columns){{&calls->start, &calls->end},
                            {&calls->api, &calls->thread, &calls->correlation}};
}

static bool grow(struct columns columns, size_t *capacity, struct error *err)
{
    size_t wanted = *capacity + *capacity / 4 + FIRST_CAPACITY;
    if (wanted > INT32_MAX)
        return FAIL(err, "more than %zu events", *capacity);
    for (size_t i = 0; i < COUNT_OF(columns.times); i++)
        if (!column_resize(columns.times[i], wanted, sizeof(int64_t), err))
            return false;
    for (size_t i = 0; i < COUNT_OF(columns.ids); i++)
        if (!column_resize(columns.ids[i], wanted, sizeof(uint32_t), err))
            return false;
    *capacity = wanted;
    return true;
}

/* Moves the rows from `first` up to `end`, which `order` only exchanges among themselves. */
static void reorder(struct columns columns, const uint32_t *order, size_t first, size_t end,
                    void *scratch)
{
    for (size_t column = 0; column < COUNT_OF(columns.times); column++) {
        int64_t *times = *columns.times[column], *sorted = scratch;
        for (size_t i = first; i < end; i++)
            sorted[i - first] = times[order[i]];
        memcpy(times + first, sorted, (end - first) * sizeof *times);
    }
    for (size_t column = 0; column < COUNT_OF(columns.ids); column++) {
        uint32_t *ids = *columns.ids[column], *sorted = scratch;
        for (size_t i = first; i < end; i++)
            sorted[i - first] = ids[order[i]];
        memcpy(ids + first, sorted, (end - first) * sizeof *ids);
    }
}

/* Events are seldom far from their places, so they are moved a stretch at a time, in the cache. */
static bool sort(struct columns columns, size_t count, struct error *err)
{
    enum { SHORTEST_STRETCH = 4096 };
    if (order_is_ascending(*columns.times[0], count))
        return true;
    uint32_t *order = order_by_keys(*columns.times[0], count, err);
    void *scratch = order ? column_new(count, sizeof(int64_t), err) : NULL;
    bool ok = scratch != NULL;
    for (size_t first = 0, i = 0, furthest = 0; ok && i < count; i++) {
        furthest = order[i] > furthest ? order[i] : furthest;
        if (furthest == i && (i - first >= SHORTEST_STRETCH || i + 1 == count)) {
            reorder(columns, order, first, i + 1, scratch);
            first = i + 1;
        }
    }
    column_free(scratch);
    column_free(order);
    return ok;
}

static void free_columns(struct columns columns)
{
    for (size_t i = 0; i < COUNT_OF(columns.times); i++)
        column_free(*columns.times[i]);
    for (size_t i = 0; i < COUNT_OF(columns.ids); i++)
        column_free(*columns.ids[i]);
}

bool gpu_ops_grow(struct gpu_ops *ops, struct error *err)
{
    return grow(columns_of_ops(ops), &ops->capacity, err);
}

bool api_calls_grow(struct api_calls *calls, struct error *err)
{
    return grow(columns_of_calls(calls), &calls->capacity, err);
}

bool gpu_ops_sort(struct gpu_ops *ops, struct error *err)
{
    return sort(columns_of_ops(ops), ops->count, err);
}

bool api_calls_sort(struct api_calls *calls, struct error *err)
{
    return sort(columns_of_calls(calls), calls->count, err);
}

void gpu_ops_free(struct gpu_ops *ops)
{
    free_columns(columns_of_ops(ops));
    *ops = (struct gpu_ops){0};
}

void api_calls_free(struct api_calls *calls)
{
    free_columns(columns_of_calls(calls));
    column_free(calls->frame);
    column_free(calls->site);
    column_free(calls->range);
    *calls = (struct api_calls){0};
}
