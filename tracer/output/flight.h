/* The flight recorder: keeps the writer's chunks, and dumps them. For the writer's thread. */
#ifndef TRACER_OUTPUT_FLIGHT_H
#define TRACER_OUTPUT_FLIGHT_H

#include "common/recording.h"
#include "tracer/output/dump.h"

struct flight;

/*
 * `file` is the process's trace, which has one chunk so far, and must outlive the recorder. The
 * source's ring is ignored.
 */
MUST_CHECK struct flight *flight_new(const struct recording_options *options,
                                     const struct dump_source *source, struct trace_file *file,
                                     uint64_t run, struct error *err);
void flight_free(struct flight *flight);

void flight_keep(struct flight *flight, struct trace_bytes chunk, struct trace_clocks sealed);

/* GPU work has finished at this time, on the event clock. */
void flight_note_progress(struct flight *flight, int64_t time);

/*
 * By the steady time `now`, CUPTI had delivered all work that finished before `delivered`. True
 * where flight_dump_stall is due.
 */
bool flight_follow(struct flight *flight, int64_t delivered, int64_t now);

/* Each needs the encoder to have just been sealed. */
void flight_dump_stall(struct flight *flight);
MUST_CHECK bool flight_dump_to_file(struct flight *flight, struct error *err);
MUST_CHECK bool flight_dump_to_mailbox(struct flight *flight, uint64_t run, int64_t from,
                                       int64_t until, struct error *err);

#endif
