/*
 * The facts, warnings and devices that have passed through the writer. Each comes once, and every
 * later trace of the process needs it too. For the writer's thread.
 */
#ifndef TRACER_OUTPUT_DESCRIPTION_H
#define TRACER_OUTPUT_DESCRIPTION_H

#include "common/trace/encoder.h"
#include "tracer/output/event.h"

/* Each adds its record to the trace, and remembers it. */
void description_add_fact(struct trace_encoder *encoder, const char *key, const char *value);
void description_add_warning(struct trace_encoder *encoder, const char *text);
void description_add_device(struct trace_encoder *encoder, const struct device_event *device);

/* NULL for one that has not been described. */
const struct device_event *description_device(uint32_t number);

void description_restate(struct trace_encoder *encoder);

#endif
