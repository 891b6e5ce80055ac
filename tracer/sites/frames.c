#include "tracer/sites/frames.h"

#include <stdio.h>

#include "common/interner.h"
#include "common/own_code.h"
#include "common/text.h"
#include "tracer/sites/symbols.h"

enum { PACKAGE_NAME_SIZE = 128 };

static bool is_anonymous;
static struct interner folders;
static ARRAY(const char *) packages; /* for each of those */

void frames_start(bool anonymous)
{
    is_anonymous = anonymous;
}

void frames_add_package(const char *folder, const char *package)
{
    struct error ignored;
    uint32_t id;
    if (interner_find(&folders, folder, strlen(folder)) != NO_ID)
        return;
    const char *name = arena_copy(&folders.keys, package, strlen(package), &ignored);
    if (name && ARRAY_RESERVE(&packages, 1, &ignored) &&
        interner_add(&folders, folder, strlen(folder), &id, &ignored))
        packages.items[packages.count++] = name;
}

void frames_prepare(const struct notes *notes)
{
    if (notes->count == 0)
        return;
    symbols_refresh();
    struct unpacked_stack stack;
    size_t seen = 0; /* a stack that is new lies after all earlier ones */
    for (const struct note *note = notes->items; note < notes->items + notes->count; note++) {
        if (note->start < seen)
            continue;
        seen = note->start + note->size;
        stack_unpack(notes->bytes + note->start, note->size, &stack);
        for (size_t i = 0; i < stack.address_count; i++)
            symbols_ask(stack.addresses[i]);
    }
}

size_t frames_name(const struct unpacked_stack *stack, struct trace_frame named[STACK_MAX_NATIVE])
{
    size_t count = 0;
    for (size_t i = 0; i < stack->address_count; i++) {
        struct trace_frame *frame = &named[count];
        if (symbols_find(stack->addresses[i], frame) &&
            (count == 0 || frame->function[0] || frame[-1].function[0] ||
             frame->file != frame[-1].file))
            count++;
    }
    return count;
}

/* A reader judges by the path, so a frame says whose it is where the path misleads or is cut. */
static void judge(struct trace_frame *frame, char package[PACKAGE_NAME_SIZE])
{
    for (uint32_t id = 0; id < packages.count; id++) {
        if (text_starts_with(frame->file, interner_key(&folders, id))) {
            frame->owner = TRACE_OWNER_LIBRARY;
            frame->package = packages.items[id];
        }
    }
    if (!is_anonymous)
        return;
    if (!frame->owner) {
        size_t length;
        const char *name = code_package(frame->file, &length);
        snprintf(package, PACKAGE_NAME_SIZE, "%.*s", (int)length, name);
        frame->package = package;
        frame->owner =
            is_own_code(frame->file, frame->line == 0) ? TRACE_OWNER_USER : TRACE_OWNER_LIBRARY;
    }
    frame->file = text_base_name(frame->file);
}

uint32_t frames_add(struct trace_encoder *encoder, const struct trace_frame *frames, size_t count,
                    uint32_t caller)
{
    while (count-- > 0) {
        struct trace_frame frame = frames[count];
        char package[PACKAGE_NAME_SIZE];
        judge(&frame, package);
        caller = trace_add_frame(encoder, &frame, caller);
    }
    return caller;
}
