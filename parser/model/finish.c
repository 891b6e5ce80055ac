#include "common/parallel.h"
#include "parser/model/derive.h"
#include "parser/model/link.h"
#include "parser/model/run.h"

/* Outer ranges come before the inner ones that start with them. */
static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->end != b->end)
        return COMPARE(b->end, a->end);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->name, b->name);
}

#define SORT(array, compare)                                                                       \
    array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)

static bool cover(struct run *run, int64_t start, int64_t end, struct error *err)
{
    run->start = start < run->start ? start : run->start;
    run->end = end > run->end ? end : run->end;
    return time_span_check(start, end, err);
}

static bool cover_columns(struct run *run, const int64_t *start, const int64_t *end, size_t count,
                          struct error *err)
{
    int64_t total = 0;
    int64_t last = -TIME_LIMIT;
    for (size_t i = 0; i < count; i++) {
        last = end[i] > last ? end[i] : last;
        if (__builtin_add_overflow(total, end[i] - start[i], &total) || total > TIME_SPAN_LIMIT)
            return FAIL(err, "its events add up to years");
    }
    return count == 0 || cover(run, start[0], last, err);
}

static bool cover_ranges(struct run *run, struct error *err)
{
    int64_t total = 0;
    for (size_t i = 0; i < run->ranges.count; i++) {
        const struct range *range = &run->ranges.items[i];
        if (!cover(run, range->start, range->end, err))
            return false;
        if (__builtin_add_overflow(total, range->end - range->start, &total) ||
            total > TIME_SPAN_LIMIT)
            return FAIL(err, "its ranges add up to years");
    }
    return true;
}

static bool measure_span(struct run *run, struct error *err)
{
    run->start = TIME_LIMIT;
    run->end = -TIME_LIMIT;
    bool ok = cover_columns(run, run->ops.start, run->ops.end, run->ops.count, err) &&
              cover_columns(run, run->calls.start, run->calls.end, run->calls.count, err) &&
              cover_ranges(run, err);
    for (size_t i = 0; ok && i < run->pauses.count; i++)
        ok = time_span_check(run->pauses.items[i].start, run->pauses.items[i].end, err);
    for (size_t i = 0; ok && i < run->gaps.count; i++)
        ok = time_span_check(run->gaps.items[i].start, run->gaps.items[i].end, err);
    for (size_t i = 0; ok && i < run->host_samples.count; i++) {
        const struct host_sample *sample = &run->host_samples.items[i];
        ok = time_span_check(sample->time, sample->time, err) &&
             time_span_check(0, sample->duration, err);
    }
    if (run->start > run->end)
        run->start = run->end = 0;
    return ok;
}

/* nsys gives the sizes of copies in a table of their own, which can be in another file. */
static bool join_sizes(struct run *run, struct error *err)
{
    struct summary *summary = &run->summary;
    const struct summary_row **by_work =
        array_new(interner_count(&run->works), sizeof *by_work, err);
    if (!by_work)
        return false;
    for (size_t i = 0; i < summary->sizes.count; i++)
        by_work[summary->sizes.items[i].subject] = &summary->sizes.items[i];
    for (size_t i = 0; i < summary->work.count; i++) {
        struct summary_row *row = &summary->work.items[i];
        const struct summary_row *size = by_work[row->subject];
        if (size && size->timing.count == row->timing.count && row->bytes == UNKNOWN) {
            row->bytes = size->bytes;
            by_work[row->subject] = NULL;
        }
    }
    free((void *)by_work);
    ARRAY_FREE(&summary->sizes);
    return true;
}

static bool sort_events(void *context, size_t table, struct error *err)
{
    struct run *run = context;
    return table == 0 ? gpu_ops_sort(&run->ops, err) : api_calls_sort(&run->calls, err);
}

static bool list_waits(struct run *run, struct error *err)
{
    for (uint32_t call = 0; call < run->calls.count; call++)
        if (run_api_kind(run, run->calls.api[call]) == API_SYNC &&
            !ARRAY_PUSH(&run->waits, err, call))
            return false;
    return true;
}

bool run_finish(struct run *run, struct error *err)
{
    if (run->ranges.count >= NO_ID)
        return FAIL(err, "too many ranges");
    SORT(&run->ranges, compare_ranges);
    /* These begin with their time. */
    SORT(&run->host_samples, array_compare_int64);
    SORT(&run->allocations, array_compare_int64);
    SORT(&run->pauses, array_compare_int64);
    SORT(&run->gaps, array_compare_int64);
    return parallel_each(2, sort_events, run, err) && list_waits(run, err) &&
           measure_span(run, err) && kernel_details_finish(run, err) &&
           link_correlations(run, err) && link_ranges(run, err) && join_sizes(run, err) &&
           derive_facts(run, err);
}
