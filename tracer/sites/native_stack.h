/* The stack of a program in C or C++: addresses on the calling thread, names on the writer's. */
#ifndef TRACER_SITES_NATIVE_STACK_H
#define TRACER_SITES_NATIVE_STACK_H

#include "common/trace/records.h"
#include "tracer/sites/stack.h"

void native_stack_read(struct stack *stack);

/* The index of the first frame that is not the tracer's, CUPTI's, the driver's or the runtime's. */
size_t native_stack_find_caller(const struct trace_frame *frames, size_t count);

#endif
