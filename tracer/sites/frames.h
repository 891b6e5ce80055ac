/* Turns packed stacks into the frames of a trace. For the writer thread. */
#ifndef TRACER_SITES_FRAMES_H
#define TRACER_SITES_FRAMES_H

#include "common/trace/encoder.h"
#include "tracer/sites/notes.h"

/* With `anonymous`, frames hold no folders. */
void frames_start(bool anonymous);

/* The files under `folder`, which ends with a slash, are those of an installed package. */
void frames_add_package(const char *folder, const char *package);

/* Looks up the native functions of all these notes at once. Call it before frames_name. */
void frames_prepare(const struct notes *notes);

/* Names the native frames, and gives their count. Nameless neighbours in one library become one. */
size_t frames_name(const struct unpacked_stack *stack, struct trace_frame named[STACK_MAX_NATIVE]);

/* Adds the frames, which come innermost first, below `caller`. Returns the innermost. */
uint32_t frames_add(struct trace_encoder *encoder, const struct trace_frame *frames, size_t count,
                    uint32_t caller);

#endif
