/*
 * Reads the machine's gauges on a thread of its own, since NVML can block for seconds, and a writer
 * that waited for it would lose records. It has the machine from its start to its stop.
 */
#ifndef TRACER_OUTPUT_MONITOR_H
#define TRACER_OUTPUT_MONITOR_H

#include "common/trace/encoder.h"
#include "tracer/machine/machine.h"

/* The first sample is taken at `from`, on the steady clock. */
MUST_CHECK bool monitor_start(struct machine *machine, int64_t from, struct error *err);
void monitor_stop(void);

/* The rest is for the writer. It names one GPU at most. */
void monitor_use_gpu(const uint8_t uuid[MACHINE_UUID_SIZE]);

/* Adds the samples, or the facts, that are new. While a gauge is being read they are left. */
void monitor_add_samples(struct trace_encoder *encoder);
void monitor_add_facts(struct trace_encoder *encoder);

/* Before a trace ends: does what is due, waiting if it must, and adds both. */
void monitor_catch_up(struct trace_encoder *encoder);

/* Adds all facts anew, waiting if it must. */
void monitor_restate(struct trace_encoder *encoder);

#endif
