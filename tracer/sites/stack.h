/*
 * A thread's stack from the innermost frame outwards, packed so that equal stacks have equal bytes.
 * Python frames hold their names. Native ones hold an address, which the writer's thread names.
 */
#ifndef TRACER_SITES_STACK_H
#define TRACER_SITES_STACK_H

#include "common/trace/records.h"

enum { STACK_MAX_PYTHON = 160, STACK_MAX_NATIVE = 96 };

struct stack {
    size_t size;
    char bytes[20 << 10];
};

/* What begins each frame. The texts that no earlier frame holds follow it. */
struct packed_frame {
    uint32_t line;                   /* 0 for native code, whose address follows */
    uint16_t file, function, module; /* offsets from the first Python frame; 0 for none */
    uint16_t size;                   /* with what follows */
};

/* Native frames come before all Python ones. One that finds no room is left out. */
void stack_add_address(struct stack *stack, uintptr_t address);

/* A stack with its frames apart. The Python ones point into the packed bytes. */
struct unpacked_stack {
    size_t address_count, frame_count;
    uintptr_t addresses[STACK_MAX_NATIVE];
    struct trace_frame frames[STACK_MAX_PYTHON];
    const char *python_bytes; /* those frames alone, packed */
    size_t python_size;
};

void stack_unpack(const char *bytes, size_t size, struct unpacked_stack *unpacked);

#endif
