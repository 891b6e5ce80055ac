/*
 * A stretch of recording, with CUPTI attached and a writer running. One can be open at a time, and
 * only the thread that starts CUDA, and after it the control thread, may call these.
 */
#ifndef TRACER_SESSION_WINDOW_H
#define TRACER_SESSION_WINDOW_H

#include "tracer/session/setup.h"

struct window_plan {
    bool is_late; /* the program is already using CUDA */
    int64_t from; /* unless 0, CUPTI runs from now, and the trace begins at this steady time */
    bool cupti_is_taken; /* by a profiler of the program's */
    bool is_empty;       /* the process is ending, and the trace need only say so */
    bool to_mailbox;
    uint64_t run; /* for the mailbox */
};

/* Without CUPTI a window to the mailbox fails, and one to the file keeps the reason. */
MUST_CHECK bool window_open(const struct setup *setup, struct window_plan plan, struct error *err);
bool window_is_open(void);

/* Call ten times a second. */
void window_tick(void);

/* Leaves CUPTI to another profiler. The rest of the window is a gap. */
void window_yield(void);

/* Makes the trace complete, and carries on. */
void window_save(void);

/* Whether CUPTI has handed over all work that finished by that steady time. */
bool window_has_delivered(int64_t time);
/* Sends that stretch of the flight recorder to the mailbox. */
MUST_CHECK bool window_dump(uint64_t run, int64_t from, int64_t until, struct error *err);

/* False where the trace could not be written. Unless the process `lives_on`, it only flushes. */
MUST_CHECK bool window_close(bool lives_on, struct error *err);

#endif
