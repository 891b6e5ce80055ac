/*
 * The source of kernels' code facts. Each module is read as the driver loads it, and a kernel's
 * facts go into the trace when it first runs. No code is kept.
 */
#ifndef TRACER_CODE_CODE_H
#define TRACER_CODE_CODE_H

#include "common/recording.h"
#include "common/trace/encoder.h"

void code_prepare(const struct recording_options *options);
bool code_is_wanted(void);

/* These run on the program's thread, and the bytes do not last. */
void code_on_module(const void *cubin, size_t size);
/* Reads what the driver has accepted as a library. False where its module may be other code. */
bool code_on_library(const void *image);

/* The driver finished compiling PTX, or taking the result from its cache, at that event time. */
void code_on_jit(int64_t time);
void code_drain(struct trace_encoder *encoder);
void code_on_op(struct trace_encoder *encoder, const struct trace_op *op);
void code_restate(struct trace_encoder *encoder);

#endif
