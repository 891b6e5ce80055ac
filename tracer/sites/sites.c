#include "tracer/sites/sites.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "common/array.h"
#include "tracer/base/thread.h"
#include "tracer/sites/budget.h"
#include "tracer/sites/frames.h"
#include "tracer/sites/native_stack.h"
#include "tracer/sites/notes.h"
#include "tracer/sites/operators.h"
#include "tracer/sites/python_stack.h"

enum {
    KIND_COUNT = API_LOAD + 1,
    NATIVE_KINDS = 1 << API_COPY | 1 << API_SYNC | 1 << API_ALLOC,
    PYTHON_KINDS = NATIVE_KINDS | 1 << API_LAUNCH | 1 << API_LOAD,
    LAUNCHES_EARN_ONE_IN = 100,
    OTHERS_EARN_ONE_IN = 150,
    /* An allowance for CUPTI's way to the callbacks and back, which cannot be timed from here. */
    CALLBACK_NS = 700,
};

/* Set once, by sites_start. */
static struct interpreter interpreter;
static bool is_python;
static atomic_uint kinds; /* set last, since the writer may be running already */

static atomic_uint wanted;
static atomic_uint callers[SITES_CALLER_SLOTS];

/* The lock guards the budgets, the choice of notes, and the notes that are being filled. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct budget budgets[KIND_COUNT];
static struct notes notes[2];
static int filling;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static const char *start_python(void)
{
    static struct error notice;
    if (!interpreter_open(&interpreter, &notice)) {
        error_wrap(&notice, "Python lines are off");
        return notice.message;
    }
    is_python = true;
    bool can_peek = peek_start();
    if (can_peek)
        operators_start();
    kinds = PYTHON_KINDS;
    if (!can_peek)
        return "Python lines are for the main thread only: this system refuses process_vm_writev";
    return NULL;
}

static void start_native(void)
{
    (void)peek_start(); /* without it, only the program's own functions have names */
    struct stack stack;
    stack.size = 0;
    native_stack_read(&stack); /* the first loads the unwinder, which is unsafe in a callback */
    kinds = NATIVE_KINDS;
}

const char *sites_start(bool python, bool anonymous)
{
    frames_start(anonymous);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        budgets[kind] =
            budget_new(kind == API_LAUNCH ? LAUNCHES_EARN_ONE_IN : OTHERS_EARN_ONE_IN, now());
    const char *notice = NULL;
    if (!interpreter_is_present())
        start_native();
    else if (python)
        notice = start_python();
    atomic_store(&wanted, kinds);
    return notice;
}

unsigned sites_wanted(void)
{
    return atomic_load_explicit(&wanted, memory_order_acquire);
}

const struct interpreter *sites_interpreter(void)
{
    return kinds == PYTHON_KINDS ? &interpreter : NULL;
}

uint32_t sites_caller(size_t slot)
{
    return atomic_load_explicit(&callers[slot], memory_order_relaxed);
}

void sites_note(enum api_kind kind, uint32_t correlation)
{
    /* The driver call inside a runtime call has the same ID. */
    static _Thread_local uint32_t last_correlation;
    if (!(sites_wanted() & 1U << kind) || correlation == last_correlation)
        return;
    last_correlation = correlation;

    int64_t start = now();
    struct stack stack;
    stack.size = 0;
    uint64_t node = 0;
    if (is_python) {
        node = operators_read(&stack);
        python_stack_add_own(&interpreter, &stack);
    } else {
        native_stack_read(&stack);
    }
    uint32_t thread = thread_id();
    atomic_store_explicit(&callers[thread % SITES_CALLER_SLOTS], thread, memory_order_relaxed);

    pthread_mutex_lock(&lock);
    /* A note that does not fit is left out, as if its call had not been sampled. */
    if (stack.size > 0)
        notes_add(&notes[filling], node << 32 | correlation, &stack);
    int64_t end = now();
    budget_spend(&budgets[kind], end - start + CALLBACK_NS, end);
    if (!budgets[kind].is_open)
        atomic_fetch_and(&wanted, ~(1U << kind));
    pthread_mutex_unlock(&lock);
}

/* Reopens the budgets that are due, and takes the notes so far. */
static struct notes *turn_over(void)
{
    unsigned open = 0;
    pthread_mutex_lock(&lock);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        budget_review(&budgets[kind], now());
        open |= (unsigned)budgets[kind].is_open << kind;
    }
    atomic_store(&wanted, open & kinds);
    struct notes *taken = &notes[filling];
    filling = !filling;
    pthread_mutex_unlock(&lock);
    return taken;
}

/* The innermost frame of each stack that this drain has added, since most notes repeat one. */
struct added {
    const char *bytes;
    uint32_t frame;
};

static uint32_t add_python_stack(struct trace_encoder *encoder, const struct unpacked_stack *stack,
                                 struct added *added, size_t slots)
{
    struct added *slot = &added[(uintptr_t)stack->python_bytes % slots];
    if (slot->bytes != stack->python_bytes)
        *slot = (struct added){stack->python_bytes,
                               frames_add(encoder, stack->frames, stack->frame_count, 0)};
    return slot->frame;
}

static void add_notes(struct trace_encoder *encoder, const struct notes *taken)
{
    struct added added[1021] = {{0}};
    for (const struct note *note = taken->items; note < taken->items + taken->count; note++) {
        struct unpacked_stack stack;
        struct trace_frame native[STACK_MAX_NATIVE];
        stack_unpack(taken->bytes + note->start, note->size, &stack);
        size_t count = frames_name(&stack, native);
        uint32_t frame = 0;
        if (is_python) {
            char name[OPERATOR_NAME_SIZE];
            const char *own_bytes = stack.python_bytes;
            operators_explain(native, count, note->tag >> 32, &stack, name);
            if (stack.python_bytes != own_bytes)
                frame = frames_add(encoder, stack.frames, stack.frame_count, 0);
            else if (stack.frame_count > 0)
                frame = add_python_stack(encoder, &stack, added, COUNT_OF(added));
            struct trace_frame operator_frame = {
                .function = name, .owner = TRACE_OWNER_LIBRARY, .package = "torch"};
            frame = name[0] ? trace_add_frame(encoder, &operator_frame, frame) : frame;
        } else {
            size_t caller = native_stack_find_caller(native, count);
            frame = frames_add(encoder, native + caller, count - caller, 0);
        }
        trace_add_call_stack(encoder, (uint32_t)note->tag, frame);
    }
}

void sites_drain(struct trace_encoder *encoder)
{
    if (!kinds)
        return;
    struct notes *taken = turn_over();
    frames_prepare(taken);
    add_notes(encoder, taken);
    notes_clear(taken);
}
