#include "tracer/output/flight.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/array.h"
#include "tracer/base/clock.h"
#include "tracer/base/say.h"
#include "tracer/output/buffers.h"
#include "tracer/output/stalls.h"

/* What a dump is taken to last where --keep gives a size. */
#define NOMINAL_SPAN (20 * SECOND)

struct flight {
    struct ring ring;
    struct dump_source source;
    struct dump to_file;
    int64_t keep_ns;
    int64_t clock_offset; /* the event clock less the steady one */
    int64_t known;        /* up to when stalls have been judged */
    int64_t stall_length; /* of the one that is due */
    struct stalls stalls;
};

struct flight *flight_new(const struct recording_options *options, const struct dump_source *source,
                          struct trace_file *file, uint64_t run, struct error *err)
{
    struct flight *flight = array_new(1, sizeof *flight, err);
    if (!flight)
        return NULL;
    flight->keep_ns = options->keep_ns;
    flight->ring.max_bytes = options->keep_bytes;
    /* A dump ends a little before it is made. */
    flight->ring.max_age = options->keep_ns ? options->keep_ns + DELIVERY_PATIENCE : 0;
    flight->source = *source;
    flight->source.ring = &flight->ring;
    flight->to_file = (struct dump){.file = file, .run = run, .sequence = 1};
    flight->clock_offset = clock_event_from_steady(0);
    flight->stalls.limit = options->stall_ns;
    flight->stalls.span = options->keep_ns ? options->keep_ns : NOMINAL_SPAN;
    return flight;
}

void flight_free(struct flight *flight)
{
    if (flight)
        ring_free(&flight->ring);
    free(flight);
}

void flight_keep(struct flight *flight, struct trace_bytes chunk, struct trace_clocks sealed)
{
    ring_add(&flight->ring, chunk, sealed, trace_take_losses(flight->source.encoder));
}

void flight_note_progress(struct flight *flight, int64_t time)
{
    if (flight->stalls.limit)
        stalls_note_progress(&flight->stalls, time - flight->clock_offset);
}

bool flight_follow(struct flight *flight, int64_t delivered, int64_t now)
{
    if (!flight->stalls.limit)
        return false;
    flight->clock_offset = clock_event_from_steady(0);
    /* A kernel that never ends holds its buffer back for ever, and is a stall too. */
    flight->known = delivered > now - DELIVERY_PATIENCE ? delivered : now - DELIVERY_PATIENCE;
    flight->stall_length = stalls_judge(&flight->stalls, flight->known);
    return flight->stall_length > 0;
}

static int64_t start_of(const struct flight *flight, int64_t until)
{
    return flight->keep_ns && until > flight->keep_ns ? until - flight->keep_ns : 0;
}

static bool write_stall(struct flight *flight, struct trace_file *file, struct error *err)
{
    char tag[64], stamp[24] = "", path[PATH_MAX];
    time_t now = time(NULL);
    struct tm utc;
    if (gmtime_r(&now, &utc))
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &utc);
    snprintf(tag, sizeof tag, "stall-%s-%" PRId64 "-%" PRIu64, stamp, flight->source.process.pid,
             flight->stalls.dump_count);
    struct dump dump = {.file = file,
                        .run = recording_new_id(),
                        .from = start_of(flight, flight->known),
                        .until = flight->known};
    return recording_tag_path(flight->to_file.file->path, tag, path, err) &&
           trace_file_create_like(file, path, flight->to_file.file, err) &&
           dump_write(&dump, &flight->source, err);
}

void flight_dump_stall(struct flight *flight)
{
    struct trace_file file = {0};
    struct error err;
    int64_t ms = flight->stall_length / MILLISECOND;
    if (write_stall(flight, &file, &err))
        say("no GPU work finished for %" PRId64 " ms: wrote %s", ms, file.path);
    else
        say("no GPU work finished for %" PRId64 " ms, and the dump failed: %s", ms, err.message);
    trace_file_close(&file);
    if (stalls_are_over_quota(&flight->stalls, flight->known))
        say("that makes %d dumps in 24 hours; the next comes a day after the first of them",
            STALL_DUMPS_A_DAY);
}

bool flight_dump_to_file(struct flight *flight, struct error *err)
{
    if (!flight->to_file.last_chunk)
        flight->to_file.from = start_of(flight, clock_steady());
    return dump_write(&flight->to_file, &flight->source, err);
}

bool flight_dump_to_mailbox(struct flight *flight, uint64_t run, int64_t from, int64_t until,
                            struct error *err)
{
    int64_t earliest = start_of(flight, until);
    struct dump dump = {.run = run, .from = from > earliest ? from : earliest, .until = until};
    return dump_write(&dump, &flight->source, err);
}
