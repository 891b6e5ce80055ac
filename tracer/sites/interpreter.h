/* Finds the CPython in this process, and makes sure that it is one whose memory can be read. */
#ifndef TRACER_SITES_INTERPRETER_H
#define TRACER_SITES_INTERPRETER_H

#include <stddef.h>

#include "common/error.h"
#include "tracer/sites/python_layout.h"

/* Neither function needs the GIL. */
struct interpreter {
    const struct python_layout *layout;
    const char *code_type, *cell_type;
    const char *(*this_thread)(void);
    int (*is_finalizing)(void);
    void *const volatile *finalizer; /* 3.6 has this variable in place of that function */
};

/* Whether the process holds any Python, known or not. */
bool interpreter_is_present(void);

/* A symbol that the interpreter exports, or NULL. */
void *interpreter_symbol(const char *name);

MUST_CHECK bool interpreter_open(struct interpreter *interpreter, struct error *err);

static inline bool interpreter_is_ending(const struct interpreter *interpreter)
{
    return interpreter->is_finalizing ? interpreter->is_finalizing() != 0
                                      : *interpreter->finalizer != NULL;
}

#endif
