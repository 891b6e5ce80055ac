#include "tracer/sites/stack.h"

#include <string.h>

void stack_add_address(struct stack *stack, uintptr_t address)
{
    struct packed_frame frame = {.size = sizeof frame + sizeof address};
    if (stack->size >= (size_t)STACK_MAX_NATIVE * frame.size)
        return;
    memcpy(stack->bytes + stack->size, &frame, sizeof frame);
    memcpy(stack->bytes + stack->size + sizeof frame, &address, sizeof address);
    stack->size += frame.size;
}

void stack_unpack(const char *bytes, size_t size, struct unpacked_stack *unpacked)
{
    unpacked->address_count = unpacked->frame_count = 0;
    const char *texts = bytes;
    struct packed_frame frame;
    for (const char *at = bytes; at < bytes + size; at += frame.size) {
        memcpy(&frame, at, sizeof frame);
        if (frame.line == 0) {
            memcpy(&unpacked->addresses[unpacked->address_count++], at + sizeof frame,
                   sizeof(uintptr_t));
            texts = at + frame.size;
            continue;
        }
        unpacked->frames[unpacked->frame_count++] = (struct trace_frame){
            .file = texts + frame.file,
            .function = texts + frame.function,
            .module = frame.module ? texts + frame.module : NULL,
            .line = frame.line,
        };
    }
    unpacked->python_bytes = texts;
    unpacked->python_size = size - (size_t)(texts - bytes);
}
