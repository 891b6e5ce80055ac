#include "tracer/host/readings.h"

#include <pthread.h>

#include "common/array.h"
#include "common/text.h"
#include "tracer/base/clock.h"
#include "tracer/sites/frames.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct batch {
    struct notes stacks;
    struct trace_reading readings[8192]; /* for each of those */
} batches[2];
static int filling;

void readings_add(const struct trace_reading *reading, const struct stack *stack)
{
    pthread_mutex_lock(&lock);
    struct batch *batch = &batches[filling];
    size_t index = batch->stacks.count;
    if (index < COUNT_OF(batch->readings) && notes_add(&batch->stacks, 0, stack))
        batch->readings[index] = *reading;
    pthread_mutex_unlock(&lock);
}

/* Code that runs only while something is compiled, by part of its path and by its function. */
static const struct {
    const char *file, *function;
} compilers[] = {
    {"/torch/_dynamo/convert_frame.py", "_compile"},
    {"/torch/_inductor/compile_fx.py", "compile_fx_inner"},
    {"/triton/compiler/compiler.py", "compile"},
    {"/jax/_src/compiler.py", "compile_or_get_cached"},
    {"/numba/core/dispatcher.py", "compile"},
    {"/cupy/cuda/compiler.py", NULL},
    {"/libnvrtc", NULL},
    {"/libnvJitLink", NULL},
    {"/libnvidia-ptxjitcompiler", NULL},
    {"/libnvidia-gpucomp", NULL},
};

static enum thread_activity activity_of(const struct trace_frame *frame)
{
    if (text_starts_with(frame->file, "<frozen importlib._bootstrap"))
        return ACTIVITY_IMPORT;
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        if ((!compilers[i].function || text_equals(frame->function, compilers[i].function)) &&
            text_contains(frame->file, compilers[i].file))
            return ACTIVITY_COMPILATION;
    return ACTIVITY_NONE;
}

/* The outermost counts: what a compiler imports is part of compiling. */
static enum thread_activity find_activity(const struct trace_frame *frames, size_t count)
{
    enum thread_activity activity = ACTIVITY_NONE;
    while (!activity && count-- > 0)
        activity = activity_of(&frames[count]);
    return activity;
}

void readings_drain(struct trace_encoder *encoder)
{
    pthread_mutex_lock(&lock);
    struct batch *batch = &batches[filling];
    filling = !filling;
    pthread_mutex_unlock(&lock);
    frames_prepare(&batch->stacks);
    for (size_t i = 0; i < batch->stacks.count; i++) {
        const struct note *note = &batch->stacks.items[i];
        struct unpacked_stack stack;
        struct trace_frame native[STACK_MAX_NATIVE];
        stack_unpack(batch->stacks.bytes + note->start, note->size, &stack);
        size_t count = frames_name(&stack, native);
        struct trace_reading reading = batch->readings[i];
        reading.time = clock_event_from_steady(reading.time);
        enum thread_activity activity = find_activity(stack.frames, stack.frame_count);
        activity = activity ? activity : find_activity(native, count);
        reading.activity = activity ? activity : reading.activity;
        uint32_t frame = frames_add(encoder, stack.frames, stack.frame_count, 0);
        trace_add_reading(encoder, &reading, frames_add(encoder, native, count, frame));
    }
    notes_clear(&batch->stacks);
}
