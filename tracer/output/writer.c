#include "tracer/output/writer.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/facts.h"
#include "common/text.h"
#include "common/trace/header.h"
#include "tracer/base/say.h"
#include "tracer/output/buffers.h"
#include "tracer/output/description.h"
#include "tracer/output/flight.h"
#include "tracer/output/mailbox.h"
#include "tracer/output/monitor.h"
#include "tracer/session/sources.h"

/* With the flush period, the chunk period bounds what a killed process loses. */
#define ROUND_PERIOD (100 * MILLISECOND)
#define CHUNK_PERIOD (800 * MILLISECOND)

enum {
    END_CHUNK_BYTES = 8 << 10, /* kept free below --max-size */
    EVENT_BYTES = 24,          /* more than an event takes in a chunk */
    LARGEST_BACKLOG = 64 << 20,
};

/* The writer's thread alone uses this, but for the time between a request and its answer. */
static struct writer {
    struct writer_plan plan;
    struct trace_encoder *encoder;
    struct trace_file file;
    struct flight *flight;
    bool has_failed, is_full;
    struct error failure;
    int64_t from;             /* on the event clock */
    struct losses past_limit; /* events that came after the file was full */
    int64_t chunk_bytes;      /* a generous estimate */
    int64_t next_round, next_chunk;
    uint64_t kernel_launches, kernels;
    struct trace_span graph_launches; /* since the last chunk, where their work may be missing */
    bool has_gpu, has_reported_no_kernels, has_reported_graphs;
    uint32_t first_device; /* plus one; 0 before any GPU work */
    struct {
        uint64_t run;
        int64_t from, until;
        struct error *err;
        bool ok;
    } dump;
} writer;

enum request { REQUEST_NONE, REQUEST_DRAIN, REQUEST_DUMP, REQUEST_SAVE, REQUEST_STOP };

static _Atomic int64_t window_end, work_end; /* on the event clock */
static atomic_bool has_given_up;
static atomic_int request;
static struct bell served;

/* A flight recorder throws this chunk away, and needs the warning in each dump. */
static void add_warning(const char *text, bool lasts)
{
    (lasts || writer.flight ? description_add_warning : trace_add_warning)(writer.encoder, text);
}

static void warn(const char *text)
{
    if (writer.plan.path)
        say("%s", text);
    add_warning(text, false);
}

/* `cudelta capture` tells its own user. */
static void give_up(const struct error *err)
{
    if (writer.plan.path)
        say("%s; the program runs on untraced. Set " VARIABLE_OUTPUT
            " to a file on a writable disk with room",
            err->message);
    writer.failure = *err;
    writer.has_failed = true;
    has_given_up = true;
}

static void add_losses(struct losses losses, const char *reason)
{
    trace_add_losses(writer.encoder, losses.events, 0);
    if (losses.start > 0)
        trace_add_gap(writer.encoder, losses.start, losses.end, reason);
}

static void report_missing_graphs(void)
{
    struct trace_span span = writer.graph_launches;
    if (!span.end)
        return;
    trace_add_gap(writer.encoder, span.start, span.end, "CUPTI missed the kernels of CUDA graphs");
    if (!writer.has_reported_graphs)
        warn("the trace lacks the kernels of CUDA graphs that were made before its window, as "
             "CUPTI before 12.2 cannot attach to them: record from the start, or with --keep");
    writer.has_reported_graphs = true;
    writer.graph_launches = (struct trace_span){0};
}

static bool deliver(struct trace_bytes chunk, struct trace_clocks sealed, struct error *err)
{
    if (writer.flight) {
        flight_keep(writer.flight, chunk, sealed);
        return true;
    }
    if (writer.plan.path)
        return trace_file_append(&writer.file, chunk, err);
    return mailbox_backlog() < LARGEST_BACKLOG
               ? mailbox_append(chunk, err)
               : FAIL(err, "the trace was not copied out fast enough");
}

static void write_chunk(bool is_last)
{
    struct trace_bytes chunk;
    struct error err;
    if (writer.has_failed || (writer.is_full && !is_last))
        return;
    add_losses(buffers_take_losses(), "the trace could not be written fast enough");
    report_missing_graphs();
    monitor_add_facts(writer.encoder);
    if (!writer.is_full)
        sources_before_chunk(writer.encoder);
    struct trace_clocks now = trace_clocks_now();
    if (!trace_encoder_seal(writer.encoder, now, is_last, &chunk, &err) ||
        !deliver(chunk, now, &err))
        give_up(&err);
    writer.chunk_bytes = 0;
    writer.next_chunk = clock_steady() + CHUNK_PERIOD;
}

/* A flight recorder throws whole chunks away, so each is a small part of what it keeps. */
static int64_t room_left(void)
{
    const struct recording_options *options = &writer.plan.options;
    if (writer.flight)
        return options->keep_bytes / 2;
    return options->max_bytes ? options->max_bytes - END_CHUNK_BYTES - writer.file.size : INT64_MAX;
}

static void check_size(void)
{
    if (writer.is_full || room_left() > END_CHUNK_BYTES)
        return;
    writer.is_full = true;
    has_given_up = true;
    warn("recording stopped at the size limit (--max-size)");
}

static void restate(void)
{
    monitor_restate(writer.encoder);
    description_restate(writer.encoder);
    sources_restate(writer.encoder);
}

static void add_op(const struct trace_op *op)
{
    if (writer.first_device == 0)
        writer.first_device = op->device + 1;
    if (writer.flight)
        flight_note_progress(writer.flight, op->end);
    trace_add_op(writer.encoder, op);
    sources_on_op(writer.encoder, op);
}

static void add_call(const struct event *event)
{
    writer.kernel_launches += event->call.launched_kernel;
    if (writer.plan.misses_graphs && text_contains(event->call.name, "GraphLaunch"))
        trace_span_cover(&writer.graph_launches, event->start, event->end);
    trace_add_call(writer.encoder,
                   &(struct trace_call){event->start, event->end, event->call.name,
                                        event->call.thread, event->call.correlation});
}

static void follow_delivery(const struct event *event)
{
    if (!writer.flight || !flight_follow(writer.flight, event->start, event->end))
        return;
    if (event->start < event->end - DELIVERY_PATIENCE)
        trace_add_gap(writer.encoder, clock_event_from_steady(event->start), clock_event_now(),
                      GAP_STILL_RUNNING);
    sources_drain(writer.encoder);
    write_chunk(false);
    flight_dump_stall(writer.flight);
}

static void encode(const struct event *event)
{
    struct trace_encoder *encoder = writer.encoder;
    switch (event->kind) {
    case EVENT_OP:
        add_op(event->op);
        break;
    case EVENT_CALL:
        add_call(event);
        break;
    case EVENT_RANGE:
        trace_add_range(encoder, &(struct trace_range){event->start, event->end, event->text,
                                                       event->range_thread, false});
        break;
    case EVENT_ALLOCATION:
        trace_add_allocation(encoder, &event->allocation);
        break;
    case EVENT_PAUSE:
        trace_add_pause(encoder, event->start, event->end, event->pause);
        break;
    case EVENT_DEVICE:
        description_add_device(encoder, event->device);
        break;
    case EVENT_GAP:
        trace_add_gap(encoder, event->start, event->end, event->text);
        break;
    case EVENT_DROPPED:
        trace_add_losses(encoder, event->dropped, 0);
        break;
    case EVENT_DELIVERED:
        follow_delivery(event);
        break;
    case EVENT_FACT:
        description_add_fact(encoder, event->fact_key, event->text);
        break;
    case EVENT_WARNING:
        add_warning(event->text, event->warning_lasts);
        break;
    }
}

static bool is_outside_window(const struct event *event)
{
    return (event->end > 0 && event->end < writer.from) ||
           (event->kind == EVENT_OP ? event->end > work_end : event->start > window_end);
}

static void take_event(void *unused, const struct event *event)
{
    (void)unused;
    bool is_timed = event->kind < EVENT_DEVICE;
    writer.kernels += event->kind == EVENT_OP &&
                      (event->op->kind == TRACE_KERNEL || event->op->kind == TRACE_GRAPH);
    if (is_timed && (writer.has_failed || is_outside_window(event)))
        return;
    if (is_timed && writer.is_full) {
        losses_add(&writer.past_limit, event);
        return;
    }
    encode(event);
    /* Near the size limit chunks shrink, so that the last one still fits. */
    writer.chunk_bytes += EVENT_BYTES;
    if (trace_encoder_is_full(writer.encoder) || writer.chunk_bytes > room_left()) {
        write_chunk(false);
        check_size();
    }
}

static void take_queue(bool all)
{
    for (struct buffer *buffer; (buffer = buffers_next());) {
        buffer->walk(buffer, take_event, NULL);
        buffers_recycle(buffer);
        if (!all && clock_steady() >= writer.next_round)
            break;
    }
}

/* A machine may have several GPUs: the run's is the first that it works on. */
static void name_gpu(void)
{
    const struct device_event *gpu = description_device(writer.first_device - 1);
    if (writer.has_gpu || !gpu)
        return;
    writer.has_gpu = true;
    description_add_fact(writer.encoder, FACT_GPU, gpu->properties.name);
    if (request < REQUEST_SAVE || !writer.plan.path) /* starting NVML would hold up the exit */
        monitor_use_gpu(gpu->uuid);
}

static void do_round(void)
{
    int64_t now = clock_steady();
    writer.next_round = now + ROUND_PERIOD;
    if (has_given_up || now < writer.plan.from)
        return;
    name_gpu();
    sources_drain(writer.encoder);
    monitor_add_samples(writer.encoder);
}

static void do_last_round(void)
{
    do_round();
    if (!has_given_up && clock_steady() >= writer.plan.from)
        monitor_catch_up(writer.encoder);
}

static void report_missing_kernels(void)
{
    if (writer.kernels > 0 || writer.kernel_launches == 0 || writer.has_reported_no_kernels)
        return;
    char text[300];
    snprintf(text, sizeof text,
             "the capture FAILED: %" PRIu64 " kernels were launched and CUPTI reported none. It is "
             "probably too old for this GPU: set " VARIABLE_CUPTI " to a newer libcupti",
             writer.kernel_launches);
    warn(text);
    writer.has_reported_no_kernels = true;
}

static void finish(void)
{
    struct error err;
    do_last_round();
    if (!has_given_up)
        report_missing_kernels();
    /* Records come in no order, so the stretch before the limit is incomplete, but nothing is lost
     * that was asked for. */
    add_losses((struct losses){0, writer.past_limit.start, writer.past_limit.end},
               "the size limit was reached");
    write_chunk(!writer.flight);
    if (writer.flight && !writer.has_failed && !flight_dump_to_file(writer.flight, &err))
        give_up(&err);
}

static void serve(enum request asked)
{
    take_queue(true);
    if (asked == REQUEST_DUMP) {
        do_last_round();
        write_chunk(false);
        *writer.dump.err = writer.failure;
        writer.dump.ok = !writer.has_failed &&
                         flight_dump_to_mailbox(writer.flight, writer.dump.run, writer.dump.from,
                                                writer.dump.until, writer.dump.err);
    } else if (asked != REQUEST_DRAIN) {
        finish();
    }
    request = REQUEST_NONE;
    bell_ring(&served);
}

static bool open_output(struct error *err)
{
    const struct writer_plan *plan = &writer.plan;
    struct trace_bytes chunk;
    if (!plan->path)
        restate();
    if (!trace_encoder_seal(writer.encoder, trace_clocks_now(), false, &chunk, err))
        return false;
    if (!plan->path)
        return mailbox_append(chunk, err);
    if (!trace_file_open(&writer.file, plan->path, plan->origin.run, plan->options.force, chunk,
                         err))
        return false;
    if (!plan->options.keep_bytes)
        return true;
    trace_set_window(writer.encoder, 0, 0); /* each dump has its own */
    struct dump_source source = {.encoder = writer.encoder,
                                 .process = plan->process,
                                 .began = plan->from ? plan->from : clock_steady(),
                                 .restate = restate};
    writer.flight = flight_new(&plan->options, &source, &writer.file, plan->origin.run, err);
    return writer.flight != NULL;
}

static void *run(void *unused)
{
    struct error err;
    if (open_output(&err))
        check_size();
    else
        give_up(&err);
    for (int asked = REQUEST_NONE; asked != REQUEST_STOP;) {
        unsigned heard = bell_listen(buffers_bell());
        asked = request;
        if (asked != REQUEST_NONE) {
            serve(asked);
            continue;
        }
        take_queue(false);
        if (clock_steady() < writer.next_round) {
            bell_wait(buffers_bell(), heard, writer.next_round);
            continue;
        }
        trace_file_measure(&writer.file);
        do_round();
        if (clock_steady() >= writer.next_chunk && clock_steady() >= writer.plan.from) {
            write_chunk(false);
            check_size();
        }
    }
    return unused;
}

bool writer_start(const struct writer_plan *plan, struct error *err)
{
    writer = (struct writer){.plan = *plan,
                             .from = plan->from ? clock_event_from_steady(plan->from) : 0,
                             .encoder = trace_encoder_new(plan->origin, err)};
    window_end = work_end = INT64_MAX;
    has_given_up = false;
    if (!writer.encoder)
        return false;
    trace_set_process(writer.encoder, &plan->process);
    trace_set_window(writer.encoder, plan->from, 0);
    if (monitor_start(plan->machine, plan->from, err) && thread_start("cudelta-writer", run, err))
        return true;
    monitor_stop();
    writer_free();
    return false;
}

void writer_free(void)
{
    buffers_release();
    flight_free(writer.flight);
    trace_file_close(&writer.file);
    trace_encoder_free(writer.encoder);
    writer.flight = NULL;
    writer.encoder = NULL;
}

void writer_close_window(void)
{
    window_end = clock_event_now();
}

void writer_cut_work(void)
{
    work_end = clock_event_now();
}

bool writer_has_given_up(void)
{
    return has_given_up;
}

static void ask(enum request asked)
{
    request = asked;
    bell_ring(buffers_bell());
    for (unsigned heard; heard = bell_listen(&served), request != REQUEST_NONE;)
        bell_wait(&served, heard, clock_steady() + SECOND);
}

void writer_drain(void)
{
    ask(REQUEST_DRAIN);
}

void writer_save(void)
{
    ask(REQUEST_SAVE);
}

bool writer_stop(struct error *err)
{
    ask(REQUEST_STOP);
    monitor_stop();
    *err = writer.failure;
    return !writer.has_failed;
}

bool writer_dump(uint64_t run, int64_t from, int64_t until, struct error *err)
{
    writer.dump.run = run;
    writer.dump.from = from;
    writer.dump.until = until;
    writer.dump.err = err;
    ask(REQUEST_DUMP);
    return writer.dump.ok;
}
