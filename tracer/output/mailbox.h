/*
 * The tracer's side of common/mailbox.h. The control thread owns it, and lets the writer append
 * between a request and its answer.
 */
#ifndef TRACER_OUTPUT_MAILBOX_H
#define TRACER_OUTPUT_MAILBOX_H

#include "common/trace/encoder.h"

struct capture_request {
    uint64_t run;
    int64_t duration_ns; /* 0 where none was given */
};

/* Makes a mailbox, unless there is one that the program has left alone. */
MUST_CHECK bool mailbox_open(struct error *err);
/* Safe after fork. */
void mailbox_close(void);

bool mailbox_has_request(struct capture_request *request);
bool mailbox_client_waits(void);

MUST_CHECK bool mailbox_append(struct trace_bytes chunk, struct error *err);
/* The bytes that the command has yet to copy out. */
int64_t mailbox_backlog(void);

/* Ends the request, with `failure` or with NULL, and opens the next mailbox. */
void mailbox_answer(const struct error *failure);

#endif
