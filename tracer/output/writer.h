/*
 * The thread that encodes events, samples the machine and writes chunks. It lasts for one window,
 * and never switches anything in CUPTI. One thread at a time may call these. Times are steady.
 */
#ifndef TRACER_OUTPUT_WRITER_H
#define TRACER_OUTPUT_WRITER_H

#include "common/recording.h"
#include "common/trace/encoder.h"
#include "tracer/machine/machine.h"

struct writer_plan {
    const char *path; /* NULL for the mailbox; the strings here must live for ever */
    struct recording_options options;
    struct trace_origin origin;
    struct trace_process process;
    struct machine *machine;
    int64_t from;       /* earlier events are left out; 0 for none */
    bool misses_graphs; /* CUPTI reports no work of the graphs that were made before that */
};

MUST_CHECK bool writer_start(const struct writer_plan *plan, struct error *err);

/* Leaves out what the host begins after this moment. */
void writer_close_window(void);
/* Leaves out the GPU work that ends after this moment. */
void writer_cut_work(void);

/* The trace is full or cannot be written, so capturing more is pointless. */
bool writer_has_given_up(void);

/* Each of the following waits until the writer has done it, with all that was submitted. */

/* Nothing is then left that points into CUPTI. */
void writer_drain(void);
/* Writes an end chunk, and carries on in case the process does. */
void writer_save(void);
/* The same, and the thread ends. False where the trace could not be written. */
MUST_CHECK bool writer_stop(struct error *err);
/* Sends that stretch of the flight recorder to the mailbox, as the run with that ID. */
MUST_CHECK bool writer_dump(uint64_t run, int64_t from, int64_t until, struct error *err);

/* After writer_stop, for a process that lives on. */
void writer_free(void);

#endif
