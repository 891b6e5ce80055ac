/*
 * Turns the records of one process image into chunks (docs/trace-format.md). It does no I/O and
 * takes no lock. Records may come in any order, and strings are copied; NULL stands for "".
 */
#ifndef COMMON_TRACE_ENCODER_H
#define COMMON_TRACE_ENCODER_H

#include "common/error.h"
#include "common/gauge.h"
#include "common/trace/kernel_records.h"
#include "common/trace/records.h"

struct trace_encoder;

struct trace_bytes {
    const void *data;
    size_t size;
};

struct trace_losses {
    uint64_t dropped, untimed;
};

MUST_CHECK struct trace_encoder *trace_encoder_new(struct trace_origin origin, struct error *err);
void trace_encoder_free(struct trace_encoder *encoder);

/* Every later chunk repeats it. Call it before the first chunk, and again when it changes. */
void trace_set_process(struct trace_encoder *encoder, const struct trace_process *process);
/* Outside these steady times the records are incomplete, and are not read. 0 is no limit. */
void trace_set_window(struct trace_encoder *encoder, int64_t start, int64_t end);

/*
 * Adding never fails: a record that finds no room is counted as dropped, with a gap over it. One
 * whose times are zero or reversed is counted as untimed.
 */
void trace_add_op(struct trace_encoder *encoder, const struct trace_op *op);
void trace_add_call(struct trace_encoder *encoder, const struct trace_call *call);
void trace_add_range(struct trace_encoder *encoder, const struct trace_range *range);
void trace_add_allocation(struct trace_encoder *encoder, const struct trace_allocation *allocation);
void trace_add_pause(struct trace_encoder *encoder, int64_t start, int64_t end,
                     enum trace_pause_kind kind);
/*
 * Stacks are added from the outermost frame, whose caller is 0. The result names the frame until
 * the chunk is sealed, and is 0 where it found no room.
 */
uint32_t trace_add_frame(struct trace_encoder *encoder, const struct trace_frame *frame,
                         uint32_t caller);
/* `frame` is the innermost of the call with that ID. */
void trace_add_call_stack(struct trace_encoder *encoder, uint32_t correlation, uint32_t frame);
/* `frame` is the innermost of the thread's stack, or 0. */
void trace_add_reading(struct trace_encoder *encoder, const struct trace_reading *reading,
                       uint32_t frame);
/* A stretch in which events are missing. */
void trace_add_gap(struct trace_encoder *encoder, int64_t start, int64_t end, const char *reason);
/* Adds to the counts of records that the encoder never saw. */
void trace_add_losses(struct trace_encoder *encoder, uint64_t dropped, uint64_t untimed);
/* Gives those counts, and starts them again from 0. */
struct trace_losses trace_take_losses(struct trace_encoder *encoder);
void trace_add_sample(struct trace_encoder *encoder, int64_t time, const struct reading *reading);
void trace_add_code(struct trace_encoder *encoder, const char *name, const struct code_facts *code);
/* The operands of one launch must come together, and in one chunk. */
void trace_add_operand(struct trace_encoder *encoder, const struct trace_operand *operand);
void trace_add_count(struct trace_encoder *encoder, const struct trace_count *count);
/* Each of these is needed once. A later device or fact replaces one with its number or key. */
void trace_add_device(struct trace_encoder *encoder, const struct trace_device *device);
void trace_add_fact(struct trace_encoder *encoder, const char *key, const char *value);
void trace_add_warning(struct trace_encoder *encoder, const char *text);

/* Time to seal a chunk early. Ask after each record, or at least after every few thousand. */
bool trace_encoder_is_full(const struct trace_encoder *encoder);

/* Read them after the last record of a chunk was made. */
struct trace_clocks trace_clocks_now(void);

/*
 * Makes one chunk of all that was added, for one write, and starts the next. The bytes last until
 * the next call. A chunk that fails here or is never written reads as lost, and becomes a gap.
 * Seal one as soon as tracing starts: a step of the wall clock shows only between two chunks.
 */
MUST_CHECK bool trace_encoder_seal(struct trace_encoder *encoder, struct trace_clocks now,
                                   bool is_last, struct trace_bytes *chunk, struct error *err);

#endif
