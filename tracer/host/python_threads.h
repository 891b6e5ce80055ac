/* The threads of an interpreter, in this process or a forked one, as another thread sees them. */
#ifndef TRACER_HOST_PYTHON_THREADS_H
#define TRACER_HOST_PYTHON_THREADS_H

#include "tracer/sites/objects.h"
#include "tracer/sites/python_stack.h"

struct python_process {
    const struct interpreter *interpreter;
    struct object binary;
    uintptr_t evaluator;         /* the function that runs bytecode */
    const char *state;           /* the main PyInterpreterState */
    size_t first_thread;         /* its offset there */
    size_t id_in_pthread;        /* where glibc keeps the kernel's ID for a thread */
    const char *collecting;      /* the garbage collector's flag, or NULL */
    const char *(*holder)(void); /* of the GIL, up to 3.11 */
};

/* False while there is no interpreter to read, as before it starts. */
bool python_process_open(struct python_process *python, const struct interpreter *interpreter);

/* These give a PyThreadState, or NULL. The newest comes first. */
const char *python_first_thread(const struct python_process *python, const struct memory *memory);
const char *python_next_thread(const struct memory *memory, const char *thread);

/* The kernel's ID for it; 0 once it has ended. */
pid_t python_thread_id(const struct python_process *python, const struct memory *memory,
                       const char *thread);

/* Reads a thread that may be running. All zeroes is ready for use. */
struct python_reader {
    struct peek_cache frames, code;
};

struct python_view {
    const char *thread;
    const char *outermost; /* frame at the last reading */
    bool is_collecting;    /* garbage */
};

/* Replaces the stack. False where no sound one was had; it is then empty. */
bool python_thread_read(const struct python_process *python, struct python_reader *reader,
                        pid_t child, struct python_view *view, struct stack *stack);

#endif
