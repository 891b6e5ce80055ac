/* Carries readings from the sampler's thread to the writer's. */
#ifndef TRACER_HOST_READINGS_H
#define TRACER_HOST_READINGS_H

#include "common/trace/encoder.h"
#include "tracer/sites/stack.h"

/* Its time is on the steady clock. One that finds no room is left out. */
void readings_add(const struct trace_reading *reading, const struct stack *stack);

void readings_drain(struct trace_encoder *encoder);

#endif
