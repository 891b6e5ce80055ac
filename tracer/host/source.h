/* The host as a source of evidence (tracer/session/sources.h). It needs call sites prepared first.
 */
#ifndef TRACER_HOST_SOURCE_H
#define TRACER_HOST_SOURCE_H

#include "common/recording.h"
#include "common/trace/encoder.h"

void host_prepare(const struct recording_options *options);
void host_drain(struct trace_encoder *encoder);
void host_before_chunk(struct trace_encoder *encoder);
void host_restate(struct trace_encoder *encoder);

#endif
