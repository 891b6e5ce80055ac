/*
 * The recording of one process. A control thread flushes CUPTI, opens and closes windows, and
 * does whatever must be done at the end. Other threads only ask it, and wait with a deadline: if
 * CUPTI or the disk hangs, the program does not.
 */
#ifndef TRACER_SESSION_SESSION_H
#define TRACER_SESSION_SESSION_H

#include <stdbool.h>
#include <stdint.h>

#include "tracer/base/clock.h"

/* The longest that the program is ever kept waiting. */
#define SESSION_PATIENCE (3 * SECOND)

/* These run on the control thread. */
struct session_hooks {
    void (*on_tick)(void);
    void (*on_late_load)(
        void); /* as soon as CUPTI is loaded, and again once it has set itself up */
};

/* Call once, when CUDA starts. False if nothing records. */
bool session_start(struct session_hooks hooks);

enum session_request {
    SESSION_SAVE,  /* make the trace complete, but carry on if the process does */
    SESSION_END,   /* the process is ending */
    SESSION_YIELD, /* another profiler is about to use CUPTI */
};

/*
 * False where the deadline, on the steady clock, passed first. It may be called in a signal handler
 * and in a forked child, and returns at once where this process has no session.
 */
bool session_ask(enum session_request request, int64_t deadline);

#endif
