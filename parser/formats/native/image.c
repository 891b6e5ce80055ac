#include "parser/formats/native/image.h"

#include <inttypes.h>
#include <string.h>

bool image_begin(struct image *image, struct run *run, int64_t anchor,
                 const struct trace_header *header, const struct unpacker *chunk, struct error *err)
{
    const struct process_row *row = trace_rows(&chunk->tables, TABLE_PROCESS);
    image->process = (uint32_t)run->processes.count;
    image->clock = event_clock_start(row->clock, anchor, header->clocks);
    image->last_op_end = image->wanted_work_end = UNKNOWN;
    image->window = (struct trace_span){INT64_MIN, INT64_MAX};
    if (!ARRAY_PUSH(&run->processes, err, (struct process){.start = UNKNOWN}))
        return false;
    image->run = run;
    return true;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static bool is_empty(struct trace_span span)
{
    return span.start == 0 && span.end == 0;
}

bool image_clip(const struct image *image, struct trace_span *span)
{
    span->start = larger(span->start, image->window.start);
    span->end = span->end < image->window.end ? span->end : image->window.end;
    return span->start <= span->end;
}

bool image_add_gap(struct image *image, struct trace_span span, const char *reason,
                   struct error *err)
{
    if (!image_clip(image, &span))
        return true;
    struct gap gap = {span.start, span.end, image->process, 0};
    return run_intern_string(image->run, reason, strlen(reason), &gap.reason, err) &&
           ARRAY_PUSH(&image->run->gaps, err, gap);
}

static bool describe_process(struct image *image, const struct unpacker *chunk, struct error *err)
{
    const struct process_row *row = trace_rows(&chunk->tables, TABLE_PROCESS);
    struct process *process = &image->run->processes.items[image->process];
    struct trace_span start = {row->start, row->start};
    if (process->start == UNKNOWN && row->start != UNKNOWN &&
        event_clock_place(&image->clock, &start))
        process->start = start.start;
    process->pid = row->pid;
    process->rank = row->rank;
    image->holds = (unsigned)row->holds;
    if (row->window_start)
        image->window.start = event_clock_place_steady(&image->clock, row->window_start);
    if (row->window_end)
        image->window.end = event_clock_place_steady(&image->clock, row->window_end);
    image->dropped = larger(image->dropped, row->dropped);
    image->untimed = larger(image->untimed, row->untimed);
    const char *name = chunk->strings.items[row->name];
    const char *host = chunk->strings.items[row->host];
    return run_intern_string(image->run, name, strlen(name), &process->name, err) &&
           run_intern_string(image->run, host, strlen(host), &process->host, err);
}

/* Nothing says when in the interval the step came, nor which side held-back records are from. */
static bool follow_clock(struct image *image, struct trace_clocks now, struct error *err)
{
    struct trace_span unsure = {event_clock_now(&image->clock), 0};
    if (!event_clock_advance(&image->clock, now))
        return true;
    unsure.end = event_clock_now(&image->clock);
    if (image->last_op_end != UNKNOWN && image->last_op_end < unsure.start)
        unsure.start = image->last_op_end;
    return image_add_gap(image, unsure, "the system clock was stepped", err) &&
           run_warn(image->run, err,
                    "the system clock was stepped during the run; times are corrected, and the "
                    "stretch around the step is left out");
}

/* A span that cannot be placed is taken to reach from the chunk before to this one. */
static struct trace_span place_span(const struct image *image, struct trace_span span,
                                    int64_t last_written)
{
    if (is_empty(span) || event_clock_place(&image->clock, &span))
        return span;
    return (struct trace_span){last_written, event_clock_now(&image->clock)};
}

bool image_add_chunk(struct image *image, const struct trace_header *header,
                     const struct unpacker *chunk, struct error *err)
{
    const struct process_row *row = trace_rows(&chunk->tables, TABLE_PROCESS);
    int64_t last_written = event_clock_now(&image->clock);
    if (!follow_clock(image, header->clocks, err))
        return false;
    struct receipt receipt = {
        .sequence = header->sequence,
        .is_described = true,
        .written = event_clock_now(&image->clock),
        .span = place_span(image, header->span, last_written),
        .previous = place_span(image, (struct trace_span){row->previous_start, row->previous_end},
                               last_written),
    };
    if (header->sequence >= image->last_sequence) {
        image->last_sequence = header->sequence;
        image->has_ended = header->kind == TRACE_CHUNK_END;
    }
    image->op_count += chunk->skimmed_ops;
    return ARRAY_PUSH(&image->receipts, err, receipt) && describe_process(image, chunk, err) &&
           image_add_events(image, chunk, header->sequence, err);
}

static int compare_receipts(const void *left, const void *right)
{
    return COMPARE(((const struct receipt *)left)->sequence,
                   ((const struct receipt *)right)->sequence);
}

/*
 * The chunk after a lost one says what it spanned. Where more are lost, the gap reaches back over
 * the last good chunk too, since the records that CUPTI held back from that one were in them.
 */
static struct trace_span lost_span(const struct image *image, const struct receipt *before,
                                   const struct receipt *after, uint64_t count)
{
    struct trace_span span = after->previous;
    if (count == 1 && after->is_described)
        return span;
    int64_t end = after->is_described ? after->written : event_clock_now(&image->clock);
    int64_t start = image->run->processes.items[image->process].start;
    if (before)
        start = is_empty(before->span) ? before->written : before->span.start;
    trace_span_cover(&span, start != UNKNOWN && start < end ? start : end, end);
    return span;
}

/* Sets `intact_from` to the number after the last lost chunk's. */
static bool add_lost_chunks(struct image *image, uint64_t *intact_from, struct error *err)
{
    array_sort(image->receipts.items, image->receipts.count, sizeof(struct receipt),
               compare_receipts);
    const struct receipt *before = NULL;
    uint64_t expected = 0, lost = 0;
    for (size_t i = 0; i < image->receipts.count; i++) {
        const struct receipt *receipt = &image->receipts.items[i];
        uint64_t count = receipt->sequence - expected;
        if (count > 0) {
            struct trace_span span = lost_span(image, before, receipt, count);
            if (!is_empty(span) && !image_add_gap(image, span, "a chunk was lost", err))
                return false;
            if (image->receipts.items[0].sequence > 0 && !is_empty(span))
                image->holds &= ~(unsigned)TRACE_HOLDS_STARTUP;
            *intact_from = receipt->sequence;
        }
        lost += count;
        expected = (uint64_t)receipt->sequence + 1;
        before = receipt->is_described ? receipt : before;
    }
    image->run->cut_short |= lost > 0;
    return lost == 0 || image->run->warnings.count >= WARNING_LIMIT ||
           run_warn(image->run, err, "process %" PRId64 " lacks %" PRIu64 " of %" PRIu64 " chunks",
                    image->run->processes.items[image->process].pid, lost, expected);
}

/* One whose end may have been in a lost chunk has no known length, and is left out. */
static bool end_open_ranges(struct image *image, uint64_t intact_from, struct error *err)
{
    int64_t now = event_clock_now(&image->clock);
    for (uint32_t i = 0; i < image->open_ranges.count; i++) {
        const struct open_range *open = &image->open_ranges.items[i];
        const struct open_range_key *key = interner_key(&image->open_range_keys, i);
        struct trace_span span = {open->start, larger(open->start, now)};
        bool is_inside = image_clip(image, &span);
        struct range range = {span.start, span.end, key->name, key->thread, NO_ID, RANGE_MARKER};
        if (is_inside && !open->was_closed && open->sequence >= intact_from &&
            !ARRAY_PUSH(&image->run->ranges, err, range))
            return false;
    }
    return true;
}

/* Work that had not reached the file leaves its launches looking as if the GPU had idled. */
static bool add_missing_end(struct image *image, struct error *err)
{
    struct run *run = image->run;
    struct trace_span span = {image->last_op_end, event_clock_now(&image->clock)};
    run->cut_short = true;
    if (span.start != UNKNOWN && span.start < span.end &&
        !image_add_gap(image, span, "the trace was cut short", err))
        return false;
    return run->warnings.count >= WARNING_LIMIT ||
           run_warn(run, err,
                    "the trace of process %" PRId64 " was cut short: the process was killed, "
                    "crashed or is still running, or the file is truncated",
                    run->processes.items[image->process].pid);
}

bool image_finish(struct image *image, struct error *err)
{
    uint64_t intact_from = 0;
    run_add_losses(image->run, image->dropped, image->untimed);
    return add_lost_chunks(image, &intact_from, err) && end_open_ranges(image, intact_from, err) &&
           (image->has_ended || add_missing_end(image, err));
}

void image_free(struct image *image)
{
    ARRAY_FREE(&image->receipts);
    ARRAY_FREE(&image->facts);
    interner_free(&image->device_numbers);
    ARRAY_FREE(&image->devices);
    interner_free(&image->open_range_keys);
    ARRAY_FREE(&image->open_ranges);
}
