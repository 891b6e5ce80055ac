/*
 * The source behind `record --deep`: operands and hardware counters, for a few short stretches.
 * Each stretch is marked by a gap, so that no timing rests on it.
 */
#ifndef TRACER_DEEP_DEEP_H
#define TRACER_DEEP_DEEP_H

#include "common/recording.h"
#include "common/trace/encoder.h"

void deep_prepare(const struct recording_options *options);
void deep_begin(void);
void deep_end(void);
void deep_drain(struct trace_encoder *encoder);
void deep_on_op(struct trace_encoder *encoder, const struct trace_op *op);

/* Before a context is destroyed: ends the open stretch, and waits until it has been read. */
void deep_hurry(void);

bool deep_wants_launches(void);
/* Before a launch is made. It waits, for two seconds at most, while the counters are set up. */
void deep_on_launch(const char *name, uint32_t correlation, void *context);

#endif
