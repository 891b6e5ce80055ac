#include "tracer/output/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/facts.h"
#include "tracer/base/clock.h"
#include "tracer/base/say.h"
#include "tracer/output/buffers.h"
#include "tracer/output/trace_file.h"
#include "tracer/session/sources.h"

/* With the flush period, the chunk period bounds what a killed process loses. */
#define ROUND_PERIOD (100 * MILLISECOND)
#define SAMPLE_PERIOD (250 * MILLISECOND)
#define CHUNK_PERIOD (800 * MILLISECOND)
#define NOT_YET INT64_MAX

enum {
    MAX_DEVICES = 64,
    END_CHUNK_BYTES = 8 << 10, /* kept free below --max-size */
    EVENT_BYTES = 24,          /* more than an event takes in a chunk */
};

/* The writer's thread alone uses this, once it has started. */
static struct {
    struct writer_plan plan;
    struct trace_encoder *encoder;
    struct machine *machine;
    struct trace_file file;
    bool has_failed, is_full;
    struct losses past_limit; /* events that came after the file was full */
    int64_t chunk_bytes;      /* a generous estimate */
    int64_t next_round, next_sample, next_chunk;
    uint64_t kernel_launches, kernels;
    bool has_gpu, has_reported_no_kernels;
    struct {
        char name[128];
        uint8_t uuid[MACHINE_UUID_SIZE];
    } devices[MAX_DEVICES];
    uint32_t first_device; /* plus one; 0 before any GPU work */
} writer;

enum request { REQUEST_NONE, REQUEST_FINISH, REQUEST_FINISH_FOR_GOOD };

static _Atomic int64_t admitted_from = NOT_YET;
static atomic_bool has_given_up;
static atomic_int request;
static struct bell served;

static void add_fact(void *encoder, const char *key, const char *value)
{
    trace_add_fact(encoder, key, value);
}

static void warn(const char *text)
{
    say("%s", text);
    trace_add_warning(writer.encoder, text);
}

static void give_up(const struct error *err)
{
    say("%s; the program runs on untraced. Set " VARIABLE_OUTPUT
        " to a file on a writable disk with room",
        err->message);
    writer.has_failed = true;
    has_given_up = true;
}

static void add_losses(struct losses losses, const char *reason)
{
    trace_add_losses(writer.encoder, losses.events, 0);
    if (losses.start > 0)
        trace_add_gap(writer.encoder, losses.start, losses.end, reason);
}

static void write_chunk(bool is_last)
{
    struct trace_bytes chunk;
    struct error err;
    if (writer.has_failed || (writer.is_full && !is_last))
        return;
    add_losses(buffers_take_losses(), "the trace could not be written fast enough");
    machine_facts(writer.machine, add_fact, writer.encoder);
    if (admitted_from != NOT_YET && !writer.is_full)
        sources_before_chunk(writer.encoder);
    if (!trace_encoder_seal(writer.encoder, trace_clocks_now(), is_last, &chunk, &err) ||
        !trace_file_append(&writer.file, chunk, &err))
        give_up(&err);
    writer.chunk_bytes = 0;
    writer.next_chunk = clock_steady() + CHUNK_PERIOD;
}

static int64_t room_left(void)
{
    int64_t limit = writer.plan.options.max_bytes;
    return limit ? limit - END_CHUNK_BYTES - writer.file.size : INT64_MAX;
}

static void check_size(void)
{
    if (writer.is_full || room_left() > END_CHUNK_BYTES)
        return;
    writer.is_full = true;
    has_given_up = true;
    warn("recording stopped at the size limit (--max-size)");
}

static void add_op(const struct event *event)
{
    const struct trace_op *op = event->op;
    writer.kernels += op->kind == TRACE_KERNEL || op->kind == TRACE_GRAPH;
    if (writer.first_device == 0 && op->device < MAX_DEVICES)
        writer.first_device = op->device + 1;
    trace_add_op(writer.encoder, op);
    sources_on_op(writer.encoder, op);
}

static void add_device(const struct device_event *device)
{
    uint32_t number = device->properties.number;
    trace_add_device(writer.encoder, &device->properties);
    if (number >= MAX_DEVICES || !device->properties.name)
        return;
    snprintf(writer.devices[number].name, sizeof writer.devices[number].name, "%s",
             device->properties.name);
    memcpy(writer.devices[number].uuid, device->uuid, MACHINE_UUID_SIZE);
}

static void encode(const struct event *event)
{
    struct trace_encoder *encoder = writer.encoder;
    switch (event->kind) {
    case EVENT_OP:
        add_op(event);
        break;
    case EVENT_CALL:
        writer.kernel_launches += event->call.launched_kernel;
        trace_add_call(encoder, &(struct trace_call){event->start, event->end, event->call.name,
                                                     event->call.thread, event->call.correlation});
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
        add_device(event->device);
        break;
    case EVENT_GAP:
        trace_add_gap(encoder, event->start, event->end, event->text);
        break;
    case EVENT_DROPPED:
        trace_add_losses(encoder, event->dropped, 0);
        break;
    case EVENT_FACT:
        trace_add_fact(encoder, event->fact_key, event->text);
        break;
    case EVENT_WARNING:
        trace_add_warning(encoder, event->text);
        break;
    }
}

static bool is_before_window(const struct event *event)
{
    int64_t from = admitted_from;
    return from == NOT_YET || (event->end > 0 && event->end < from);
}

static void take_event(void *unused, const struct event *event)
{
    (void)unused;
    bool is_timed = event->kind < EVENT_DEVICE;
    if (writer.has_failed || (is_timed && is_before_window(event)))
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

static void take_queue(void)
{
    for (struct buffer *buffer; (buffer = buffers_next());) {
        buffer->walk(buffer, take_event, NULL);
        buffers_recycle(buffer);
        if (request == REQUEST_NONE && clock_steady() >= writer.next_round)
            break;
    }
}

/* A machine may have several GPUs: the run's is the first that it works on. */
static void name_gpu(void)
{
    if (writer.has_gpu || !writer.first_device || !writer.devices[writer.first_device - 1].name[0])
        return;
    writer.has_gpu = true;
    trace_add_fact(writer.encoder, FACT_GPU, writer.devices[writer.first_device - 1].name);
    if (request == REQUEST_NONE) /* starting NVML would hold up the exit */
        machine_use_gpu(writer.machine, writer.devices[writer.first_device - 1].uuid);
}

static void do_round(void)
{
    int64_t now = clock_steady();
    writer.next_round = now + ROUND_PERIOD;
    if (admitted_from == NOT_YET || has_given_up)
        return;
    name_gpu();
    sources_drain(writer.encoder);
    if (now >= writer.next_sample) {
        struct reading reading = machine_read(writer.machine);
        trace_add_sample(writer.encoder, clock_event_now(), &reading);
        writer.next_sample = now + SAMPLE_PERIOD - ROUND_PERIOD / 2;
    }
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
    take_queue();
    do_round();
    if (!has_given_up)
        report_missing_kernels();
    /* Records come in no order, so the stretch before the limit is incomplete, but nothing is lost
     * that was asked for. */
    add_losses((struct losses){0, writer.past_limit.start, writer.past_limit.end},
               "the size limit was reached");
    write_chunk(true);
}

static void open_file(void)
{
    const struct writer_plan *plan = &writer.plan;
    struct trace_bytes chunk;
    struct error err;
    if (!trace_encoder_seal(writer.encoder, trace_clocks_now(), false, &chunk, &err) ||
        !trace_file_open(&writer.file, plan->path, plan->origin.run, plan->options.force, chunk,
                         &err))
        give_up(&err);
    else
        check_size();
}

static void *run(void *unused)
{
    open_file();
    for (int asked = REQUEST_NONE; asked != REQUEST_FINISH_FOR_GOOD;) {
        unsigned heard = bell_listen(buffers_bell());
        asked = request;
        if (asked != REQUEST_NONE) {
            finish();
            request = REQUEST_NONE;
            bell_ring(&served);
            continue;
        }
        take_queue();
        if (clock_steady() < writer.next_round) {
            bell_wait(buffers_bell(), heard, writer.next_round);
            continue;
        }
        trace_file_measure(&writer.file);
        do_round();
        if (clock_steady() >= writer.next_chunk && admitted_from != NOT_YET) {
            write_chunk(false);
            check_size();
        }
    }
    return unused;
}

bool writer_start(const struct writer_plan *plan, struct error *err)
{
    writer.plan = *plan;
    writer.file.descriptor = -1;
    writer.encoder = trace_encoder_new(plan->origin, err);
    writer.machine = writer.encoder ? machine_open(&plan->machine, err) : NULL;
    if (writer.machine) {
        trace_set_process(writer.encoder, &plan->process);
        if (thread_start("cudelta-writer", run, err))
            return true;
    }
    writer_free();
    return false;
}

void writer_free(void)
{
    buffers_close();
    trace_file_close(&writer.file);
    machine_close(writer.machine);
    trace_encoder_free(writer.encoder);
    writer.machine = NULL;
    writer.encoder = NULL;
}

void writer_admit_from(int64_t time)
{
    admitted_from = time;
}

bool writer_has_given_up(void)
{
    return has_given_up;
}

void writer_finish(bool for_good)
{
    request = for_good ? REQUEST_FINISH_FOR_GOOD : REQUEST_FINISH;
    bell_ring(buffers_bell());
    for (unsigned heard; heard = bell_listen(&served), request != REQUEST_NONE;)
        bell_wait(&served, heard, clock_steady() + SECOND);
}
