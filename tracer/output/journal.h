/* Takes the events that the tracer makes itself, from any thread. Adding one only copies it. */
#ifndef TRACER_OUTPUT_JOURNAL_H
#define TRACER_OUTPUT_JOURNAL_H

#include "tracer/output/event.h"

enum journal_state {
    JOURNAL_CLOSED,  /* at first: it ignores what it is given */
    JOURNAL_WAITING, /* between windows: it takes only what describes the run */
    JOURNAL_OPEN,
};

/* Safe after fork. */
void journal_set_state(enum journal_state state);

void journal_add(const struct event *event);
/* The key must live for ever. */
void journal_add_fact(const char *key, const char *format, ...) PRINTF_LIKE(2, 3);
void journal_add_gap(int64_t start, int64_t end, const char *reason);
/* Says it on stderr, and keeps it in the trace for whoever reads that. */
void journal_warn(const char *format, ...) PRINTF_LIKE(1, 2);

/* Hands what has been added to the writer. */
void journal_flush(void);

#endif
