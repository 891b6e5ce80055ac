#include "parser/model/totals.h"

/* A subject's ID in `subjects` is its index in `rows`. */
static bool count_event(summary_rows *rows, struct interner *subjects, uint32_t subject,
                        int64_t duration, int64_t bytes, struct error *err)
{
    uint32_t index;
    if (!interner_add(subjects, &subject, sizeof subject, &index, err))
        return false;
    if (index >= rows->count) {
        struct summary_row first = {.subject = subject, .timing = timing_unknown()};
        first.timing.count = first.timing.total = 0;
        if (!ARRAY_PUSH(rows, err, first))
            return false;
    }
    struct summary_row *row = &rows->items[index];
    if (bytes == UNKNOWN || row->bytes == UNKNOWN ||
        __builtin_add_overflow(row->bytes, bytes, &row->bytes))
        row->bytes = UNKNOWN;
    if (__builtin_add_overflow(row->timing.total, duration, &row->timing.total))
        return FAIL(err, "its events add up to years");
    row->timing.mean = row->timing.total / ++row->timing.count;
    return true;
}

bool totals_of_ops(const struct run *run, summary_rows *rows, struct error *err)
{
    const struct gpu_ops *ops = &run->ops;
    struct interner works = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < ops->count; i++)
        ok = count_event(rows, &works, ops->work[i], ops->end[i] - ops->start[i],
                         run_work(run, ops->work[i])->bytes, err);
    interner_free(&works);
    return ok;
}

bool totals_of_calls(const struct run *run, summary_rows *rows, struct error *err)
{
    const struct api_calls *calls = &run->calls;
    struct interner apis = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < calls->count; i++)
        ok = count_event(rows, &apis, calls->api[i], calls->end[i] - calls->start[i], UNKNOWN, err);
    interner_free(&apis);
    return ok;
}
