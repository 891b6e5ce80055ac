/*
 * Samples what the program's threads are doing, from a thread of its own (docs/host-samples.md).
 * Nothing here can fail: what cannot be read is left out.
 */
#ifndef TRACER_HOST_SAMPLER_H
#define TRACER_HOST_SAMPLER_H

/* Call it once, after sites_start. Without this call, the others do nothing. */
void sampler_prepare(void);

/* These start and end its thread. The readings come out through readings_drain. */
void sampler_begin(void);
void sampler_end(void);

#endif
