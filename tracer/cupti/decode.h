#ifndef TRACER_CUPTI_DECODE_H
#define TRACER_CUPTI_DECODE_H

#include "tracer/output/event.h"

/* Gives the sink an event for each activity record. `clock_offset` is taken off their times. */
bool decode_records(uint8_t *bytes, size_t size, int64_t clock_offset, event_sink *sink,
                    void *context);

/*
 * Records point to names that CUPTI frees when it is finalised. Once another profiler may do that,
 * this makes decode_records stop and return false. Safe in any thread.
 */
void decode_forbid(void);

#endif
