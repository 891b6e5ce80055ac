/*
 * Reads a thread's Python frames, with or without the GIL. Names are copied each time, so nothing
 * goes stale when a code object is freed and its address reused.
 */
#ifndef TRACER_SITES_PYTHON_STACK_H
#define TRACER_SITES_PYTHON_STACK_H

#include "tracer/sites/interpreter.h"
#include "tracer/sites/peek.h"
#include "tracer/sites/stack.h"

/* The frames alone, which change far more often than the code objects that name them. */
struct python_chain {
    size_t count;
    struct python_link {
        const char *frame, *code;
        int64_t offset; /* in the bytecode */
    } links[STACK_MAX_PYTHON];
};

/*
 * `thread` is a PyThreadState. A stack that is too deep loses its middle. False where the chain
 * breaks off, as it can while its thread runs.
 */
bool python_chain_read(const struct interpreter *interpreter, const struct memory *memory,
                       const char *thread, struct python_chain *chain);

/* Appends the frames to the stack. False where one is not a frame of Python code after all. */
bool python_chain_pack(const struct interpreter *interpreter, const struct memory *memory,
                       const struct python_chain *chain, struct stack *stack);

/* Appends the calling thread's frames. While it is in a CUDA call, they cannot change. */
void python_stack_add_own(const struct interpreter *interpreter, struct stack *stack);

#endif
