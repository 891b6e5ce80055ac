/*
 * Makes a trace that stands alone out of a ring's chunks: an empty chunk that gives the window,
 * the ring's chunks under new numbers, and an end chunk with all that is written only once.
 */
#ifndef TRACER_OUTPUT_DUMP_H
#define TRACER_OUTPUT_DUMP_H

#include "tracer/output/ring.h"
#include "tracer/output/trace_file.h"

struct dump {
    struct trace_file *file; /* NULL for the mailbox */
    uint64_t run;
    int64_t from, until; /* steady times; 0 for no limit */
    /* How far it has got, so that a file can be continued. */
    uint32_t sequence;
    uint64_t last_chunk;
    struct trace_losses losses;
};

/* The encoder that fills the ring, and what it records. */
struct dump_source {
    struct ring *ring;
    struct trace_encoder *encoder; /* it must have just been sealed */
    struct trace_process process;
    int64_t began; /* when recording did */
    void (*restate)(void);
};

MUST_CHECK bool dump_write(struct dump *dump, const struct dump_source *source, struct error *err);

#endif
