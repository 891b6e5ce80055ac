/* Who this process is, so that a reader can tell it from the others of its run. */
#ifndef TRACER_SESSION_IDENTITY_H
#define TRACER_SESSION_IDENTITY_H

#include "common/trace/records.h"

struct trace_origin identity_origin(uint64_t run);

/* When the process began, on the steady clock; now, where /proc does not say. */
int64_t identity_start_time(void);

/* Whether only the tracer's threads are left, as after pthread_exit in main. */
bool identity_program_has_no_thread(void);

/* All but the clock, the start and what the trace holds. Its strings live for ever. */
struct trace_process identity_process(bool anonymous);

#endif
