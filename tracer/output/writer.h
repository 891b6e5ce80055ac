/* The thread that encodes events, samples the machine and writes chunks. It never calls CUPTI. */
#ifndef TRACER_OUTPUT_WRITER_H
#define TRACER_OUTPUT_WRITER_H

#include "common/recording.h"
#include "common/trace/encoder.h"
#include "tracer/machine/machine.h"

struct writer_plan {
    const char *path; /* the strings here must live for ever */
    struct recording_options options;
    struct trace_origin origin;
    struct trace_process process;
    struct machine_options machine;
};

MUST_CHECK bool writer_start(const struct writer_plan *plan, struct error *err);

/* Until it is first called, and before that time on the event clock, events are left out. */
void writer_admit_from(int64_t time);

/* The file is full or cannot be written, so capturing more is pointless. */
bool writer_has_given_up(void);

/*
 * Writes all that was submitted, then an end chunk, and waits for that. With `for_good` the thread
 * then ends; without, it carries on in case the process does.
 */
void writer_finish(bool for_good);

/* After finishing for good, for a process that lives on. */
void writer_free(void);

#endif
