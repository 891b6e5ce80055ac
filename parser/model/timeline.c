#include "parser/model/timeline.h"

#include <inttypes.h>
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
    size_t wanted = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    if (wanted >= NO_ID)
        return FAIL(err, "more than %zu events", *capacity);
    for (size_t i = 0; i < COUNT_OF(columns.times); i++)
        if (!array_resize(columns.times[i], wanted, sizeof(int64_t), err))
            return false;
    for (size_t i = 0; i < COUNT_OF(columns.ids); i++)
        if (!array_resize(columns.ids[i], wanted, sizeof(uint32_t), err))
            return false;
    *capacity = wanted;
    return true;
}

static bool sort(struct columns columns, size_t count, struct error *err)
{
    if (order_is_ascending(*columns.times[0], count))
        return true;
    uint32_t *order = order_by_keys(*columns.times[0], count, err);
    void *scratch = order ? array_new(count, sizeof(int64_t), err) : NULL;
    bool ok = scratch != NULL;
    for (size_t column = 0; ok && column < COUNT_OF(columns.times); column++) {
        int64_t *times = *columns.times[column];
        memcpy(scratch, times, count * sizeof *times);
        for (size_t i = 0; i < count; i++)
            times[i] = ((const int64_t *)scratch)[order[i]];
    }
    for (size_t column = 0; ok && column < COUNT_OF(columns.ids); column++) {
        uint32_t *ids = *columns.ids[column];
        memcpy(scratch, ids, count * sizeof *ids);
        for (size_t i = 0; i < count; i++)
            ids[i] = ((const uint32_t *)scratch)[order[i]];
    }
    free(scratch);
    free(order);
    return ok;
}

static void free_columns(struct columns columns)
{
    for (size_t i = 0; i < COUNT_OF(columns.times); i++)
        free(*columns.times[i]);
    for (size_t i = 0; i < COUNT_OF(columns.ids); i++)
        free(*columns.ids[i]);
}

bool time_span_check(int64_t start, int64_t end, struct error *err)
{
    if (start > -TIME_LIMIT && start <= end && end < TIME_LIMIT)
        return true;
    return FAIL(err, "an event has impossible times, %" PRId64 " to %" PRId64 " ns", start, end);
}

bool gpu_ops_push(struct gpu_ops *ops, const struct gpu_op *op, struct error *err)
{
    if (!time_span_check(op->start, op->end, err))
        return false;
    if (ops->count == ops->capacity && !grow(columns_of_ops(ops), &ops->capacity, err))
        return false;
    size_t at = ops->count++;
    ops->start[at] = op->start;
    ops->end[at] = op->end;
    ops->work[at] = op->work;
    ops->stream[at] = op->stream;
    ops->call[at] = op->correlation;
    return true;
}

bool api_calls_push(struct api_calls *calls, const struct api_call *call, struct error *err)
{
    if (!time_span_check(call->start, call->end, err))
        return false;
    if (calls->count == calls->capacity && !grow(columns_of_calls(calls), &calls->capacity, err))
        return false;
    size_t at = calls->count++;
    calls->start[at] = call->start;
    calls->end[at] = call->end;
    calls->api[at] = call->api;
    calls->thread[at] = call->thread;
    calls->correlation[at] = call->correlation;
    return true;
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
    free(calls->frame);
    free(calls->site);
    free(calls->range);
    *calls = (struct api_calls){0};
}
