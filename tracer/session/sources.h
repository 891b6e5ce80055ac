/*
 * A source of evidence beside CUPTI's records, such as call sites. To add one, give it a row in
 * sources.c. Any member may be NULL, and none can fail: a source says what it lacks with
 * journal_warn or a not_checked fact.
 *
 * A process can have many windows, with nothing recorded between them, and a flight recorder
 * throws its older chunks away. So a chunk must not lean on an earlier one, except for what
 * `restate` writes.
 */
#ifndef TRACER_SESSION_SOURCES_H
#define TRACER_SESSION_SOURCES_H

#include "common/recording.h"
#include "common/trace/encoder.h"

struct source {
    /* Once, on the thread that starts CUDA. CUPTI may not be loaded yet. Add no cost here. */
    void (*prepare)(const struct recording_options *options);
    /* A window opens, with CUPTI attached. The first may do so inside the program's cuInit. */
    void (*begin)(void);
    /* It closes, or the process ends. One more `drain` follows. Leave no thread and no cost. */
    void (*end)(void);

    /* These run on the writer's thread. */
    void (*drain)(struct trace_encoder *encoder); /* ten times a second */
    void (*before_chunk)(struct trace_encoder *encoder);
    void (*on_op)(struct trace_encoder *encoder, const struct trace_op *op);
    /* Another trace needs all that the source writes only once: add it again. */
    void (*restate)(struct trace_encoder *encoder);
};

/* Each calls that member of every source. */
void sources_prepare(const struct recording_options *options);
void sources_begin(void);
void sources_end(void);
void sources_drain(struct trace_encoder *encoder);
void sources_before_chunk(struct trace_encoder *encoder);
void sources_on_op(struct trace_encoder *encoder, const struct trace_op *op);
void sources_restate(struct trace_encoder *encoder);

#endif
