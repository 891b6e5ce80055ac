/* What a session does once, on the thread that starts CUDA. It loads no CUPTI. */
#ifndef TRACER_SESSION_SETUP_H
#define TRACER_SESSION_SETUP_H

#include "tracer/cupti/capture.h"
#include "tracer/output/writer.h"

struct setup {
    struct writer_plan plan; /* but for what depends on the window */
    struct capture_options capture;
    int64_t started; /* when the process did, on the steady clock */
    bool has_driver;
    bool may_trace; /* without it, the trace tells why, and what the machine is */
    struct error refusal;
};

/* Reads the variables, checks this user's access, and prepares the sources. */
MUST_CHECK bool setup_run(struct setup *setup, struct error *err);

/* Adds the facts about a CUPTI that has been attached. */
void setup_note_capture(const struct setup *setup);

/* The version of the CUDA runtime can be read only once the program has loaded it. */
void setup_note_runtime(void);

/* Says that CUDA is not traced, and why. */
void setup_warn_untraced(const struct setup *setup, const char *reason);

#endif
