/*
 * Names the PyTorch operator behind a CUDA call, and ties a call of the backward pass to the Python
 * frames of the forward one. It hooks nothing, so calls that are not sampled cost nothing.
 */
#ifndef TRACER_SITES_OPERATORS_H
#define TRACER_SITES_OPERATORS_H

#include "tracer/sites/stack.h"

enum { OPERATOR_NAME_SIZE = 96 };

/* Call it once, after peek_start has succeeded. Without PyTorch, the others do nothing. */
void operators_start(void);

/* For a thread in a CUDA call: adds its native frames, and gives the number of its autograd node.
 */
uint32_t operators_read(struct stack *stack);

/*
 * For the writer thread, on each call in order. `native` are the stack's frames by name. Gives the
 * operator, or "". A backward call gets the Python frames of its forward call, if that
 * was sampled; they last until the next call of this.
 */
void operators_explain(const struct trace_frame *native, size_t count, uint32_t node,
                       struct unpacked_stack *stack, char name[OPERATOR_NAME_SIZE]);

#endif
