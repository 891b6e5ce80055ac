#include "parser/formats/native/excerpt.h"

/* How much more is read on either side. Half of it allows for a wrong guess at the first event. */
enum { MARGIN_NS = 1000 * 1000 * 1000 };

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Correlation IDs rise with time, and come round again. */
static bool id_precedes(uint32_t id, uint32_t other)
{
    return (int32_t)(id - other) < 0;
}

static int64_t read_from(const struct excerpt *excerpt)
{
    return excerpt->first_event + excerpt->from - MARGIN_NS;
}

static int64_t wanted_until(const struct excerpt *excerpt)
{
    return excerpt->first_event + excerpt->to;
}

static bool is_everything(const struct excerpt *excerpt)
{
    return excerpt->from == 0 && excerpt->to == TIME_SPAN_LIMIT;
}

struct excerpt excerpt_start(int64_t from, int64_t to)
{
    return (struct excerpt){.from = from > 0 ? smaller(from, TIME_SPAN_LIMIT) : 0,
                            .to = to > 0 ? smaller(to, TIME_SPAN_LIMIT) : TIME_SPAN_LIMIT,
                            .first_event = TIME_LIMIT,
                            .skimmed_by = UNKNOWN};
}

bool excerpt_skims(struct excerpt *excerpt, struct image *image, const struct trace_header *header)
{
    struct event_clock clock = image->clock;
    struct trace_span span = header->span;
    if (is_everything(excerpt) || header->kind == TRACE_CHUNK_END || span.end == 0 ||
        !unpacker_header_is_sound(header) || event_clock_advance(&clock, header->clocks) ||
        !event_clock_place(&clock, &span) || span.start < excerpt->first_event)
        return false;
    /* Sites are of the time since the last chunk, while CUPTI can hold ops and calls back. */
    bool is_early = span.end < read_from(excerpt) && event_clock_now(&clock) < read_from(excerpt);
    int64_t start = smaller(span.start, event_clock_now(&image->clock)) - MARGIN_NS;
    if (!is_early && (start <= wanted_until(excerpt) || start <= image->wanted_work_end))
        return false;
    if (excerpt->skimmed_by == UNKNOWN)
        excerpt->skimmed_by = excerpt->first_event;
    image->lacks_early_calls |= is_early;
    image->last_op_end = span.end > image->last_op_end ? span.end : image->last_op_end;
    return true;
}

static void follow_first_event(struct excerpt *excerpt, const struct run *run)
{
    int64_t first = excerpt->first_event;
    for (size_t op = excerpt->ops; op < run->ops.count; op++)
        first = smaller(first, run->ops.start[op]);
    for (size_t call = excerpt->calls; call < run->calls.count; call++)
        first = smaller(first, run->calls.start[call]);
    for (; excerpt->ranges < run->ranges.count; excerpt->ranges++)
        first = smaller(first, run->ranges.items[excerpt->ranges].start);
    excerpt->first_event = first;
}

static void keep_lowest(uint32_t *lowest, uint32_t id)
{
    if (id != 0 && (*lowest == 0 || id_precedes(id, *lowest)))
        *lowest = id;
}

/* The host can be far ahead of the GPU, so reading goes on while wanted work is still running. */
void excerpt_follow(struct excerpt *excerpt, struct image *image)
{
    const struct run *run = image->run;
    if (is_everything(excerpt))
        return;
    follow_first_event(excerpt, run);
    for (; excerpt->calls < run->calls.count; excerpt->calls++) {
        int64_t start = run->calls.start[excerpt->calls];
        if (start >= read_from(excerpt))
            keep_lowest(&image->first_read_id, run->calls.correlation[excerpt->calls]);
        if (start >= wanted_until(excerpt))
            keep_lowest(&image->first_late_id, run->calls.correlation[excerpt->calls]);
    }
    for (; excerpt->ops < run->ops.count; excerpt->ops++) {
        uint32_t id = run->ops.call[excerpt->ops];
        bool is_wanted = id != 0 && (image->holds & TRACE_HOLDS_CALLS) &&
                         (image->first_late_id == 0 || id_precedes(id, image->first_late_id));
        if (is_wanted && run->ops.end[excerpt->ops] > image->wanted_work_end)
            image->wanted_work_end = run->ops.end[excerpt->ops];
    }
}

bool excerpt_suffices(struct excerpt *excerpt, const struct run *run)
{
    /* Operands and counters describe a kernel wherever it runs, and need the ops that they met. */
    bool is_deep = run->kernels.operand_marks.count > 0 || run->kernels.counts.count > 0;
    bool suffices = excerpt->skimmed_by == UNKNOWN ||
                    (!is_deep && excerpt->skimmed_by - MARGIN_NS / 2 <= excerpt->first_event);
    struct excerpt again =
        is_deep ? excerpt_start(0, 0) : excerpt_start(excerpt->from, excerpt->to);
    again.first_event = excerpt->first_event;
    *excerpt = again;
    return suffices;
}

bool excerpt_drop_early_launches(const struct excerpt *excerpt, struct run *run,
                                 const struct image *images, size_t image_count, struct error *err)
{
    if (excerpt->skimmed_by == UNKNOWN)
        return true;
    size_t *image_of_process = array_new(run->processes.count, sizeof *image_of_process, err);
    if (!image_of_process)
        return false;
    for (size_t i = 0; i < image_count; i++)
        if (images[i].run == run)
            image_of_process[images[i].process] = i;
    struct gpu_ops *ops = &run->ops;
    size_t kept = 0;
    for (size_t op = 0; op < ops->count; op++) {
        const struct image *image =
            &images[image_of_process[run_stream(run, ops->stream[op])->process]];
        uint32_t id = ops->call[op];
        if (image->lacks_early_calls && (image->holds & TRACE_HOLDS_CALLS) && id != 0 &&
            ops->start[op] >= read_from(excerpt) &&
            (image->first_read_id == 0 || id_precedes(id, image->first_read_id)))
            continue;
        ops->start[kept] = ops->start[op];
        ops->end[kept] = ops->end[op];
        ops->work[kept] = ops->work[op];
        ops->stream[kept] = ops->stream[op];
        ops->call[kept++] = id;
    }
    ops->count = kept;
    free(image_of_process);
    return true;
}
