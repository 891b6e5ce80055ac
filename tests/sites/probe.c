#include "tests/sites/probe.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/array.h"
#include "tracer/sites/python_stack.h"
#include "tracer/sites/python_text.h"
#include "tracer/sites/sites.h"

static struct interpreter interpreter;
static FILE *drained;

/* Of one drain. */
static struct added_frame {
    char text[2 * PYTHON_TEXT_SIZE];
    uint32_t caller;
} added[1 << 12];
static uint32_t added_count;

uint32_t trace_add_frame(struct trace_encoder *encoder, const struct trace_frame *frame,
                         uint32_t caller)
{
    (void)encoder;
    if (added_count == COUNT_OF(added))
        abort();
    struct added_frame *row = &added[added_count++];
    snprintf(row->text, sizeof row->text, "%s\t%s\t%u\n", frame->file ? frame->file : "",
             frame->function, frame->line);
    row->caller = caller;
    return added_count;
}

void trace_add_call_stack(struct trace_encoder *encoder, uint32_t correlation, uint32_t frame)
{
    (void)encoder;
    if (frame > 0)
        fprintf(drained, "%u\n", correlation);
    for (; frame > 0; frame = added[frame - 1].caller)
        fputs(added[frame - 1].text, drained);
}

static void read_own_stack(struct stack *stack, struct unpacked_stack *unpacked)
{
    stack->size = 0;
    python_stack_add_own(&interpreter, stack);
    stack_unpack(stack->bytes, stack->size, unpacked);
}

const char *probe_start(bool python, bool anonymous)
{
    struct error err;
    if (!interpreter_open(&interpreter, &err))
        interpreter.layout = NULL;
    return sites_start(python, anonymous);
}

unsigned probe_wanted(void)
{
    return sites_wanted();
}

void probe_note(int kind, unsigned correlation)
{
    sites_note(kind, correlation);
}

const char *probe_drain(void)
{
    static char *text;
    size_t size;
    free(text);
    drained = open_memstream(&text, &size);
    if (!drained)
        abort();
    added_count = 0;
    sites_drain(NULL);
    fclose(drained);
    return text;
}

const char *probe_python_stack(void)
{
    static _Thread_local char text[4 * sizeof(struct stack)];
    struct stack stack;
    struct unpacked_stack unpacked;
    read_own_stack(&stack, &unpacked);
    text[0] = '\0';
    FILE *out = fmemopen(text, sizeof text, "w");
    if (!out)
        abort();
    for (size_t i = 0; i < unpacked.frame_count; i++) {
        const struct trace_frame *frame = &unpacked.frames[i];
        fprintf(out, "%s\t%s\t%u%s\n", frame->file, frame->function, frame->line,
                frame->module ? frame->module : "");
    }
    fclose(out);
    return text;
}

void probe_read_for_ever(void)
{
    struct unpacked_stack unpacked;
    for (struct stack stack;;)
        read_own_stack(&stack, &unpacked);
}

static void *count_frames(void *count)
{
    struct stack stack;
    struct unpacked_stack unpacked;
    read_own_stack(&stack, &unpacked);
    *(long *)count = (long)unpacked.frame_count;
    return NULL;
}

long probe_foreign_thread(void)
{
    long count = -1;
    pthread_t thread;
    if (pthread_create(&thread, NULL, count_frames, &count) == 0)
        pthread_join(thread, NULL);
    return count;
}
