#include "tracer/host/python_threads.h"

#include <pthread.h>
#include <string.h>

#include "common/array.h"
#include "tracer/base/thread.h"

enum {
    MAX_STATE_WORDS = 4096, /* what is searched of the interpreter's private structures */
    MAX_PTHREAD_BYTES = 1024,
    TRIES = 8,
};

static const struct memory own_memory;

/* The offset differs between builds, but the function that reads it is public: ask that. */
static size_t find_first_thread(void)
{
    size_t (*first_thread_of)(const void *) = interpreter_symbol("PyInterpreterState_ThreadHead");
    size_t offsets[MAX_STATE_WORDS];
    for (size_t i = 0; i < MAX_STATE_WORDS; i++)
        offsets[i] = i * sizeof *offsets;
    return first_thread_of ? first_thread_of(offsets) : 0;
}

static size_t find_id_in_pthread(void)
{
    const char *self = (const char *)pthread_self(); /* NOLINT(performance-no-int-to-ptr) */
    uint32_t id;
    for (size_t at = 0; at < MAX_PTHREAD_BYTES; at += sizeof id)
        if (peek(&own_memory, &id, self + at, sizeof id) && id == thread_id())
            return at;
    return 0;
}

/*
 * From 3.7 to 3.12 the collector's state has three generations, a pointer back to the first, a
 * fourth, 72 bytes of statistics and then the flag. Builds differ in where it lies, and in the size
 * of a generation, but that pointer gives both away.
 */
static const char *search_collector(const char *within)
{
    enum { GENERATIONS = 3, STATISTICS = 72, WORDS = 256 };
    static const struct {
        size_t size, alignment;
    } kinds[] = {{24, 8}, {32, 8}, {48, 16}};
    for (size_t at = 0; within && at < WORDS * sizeof(void *); at += sizeof(void *)) {
        uintptr_t back = (uintptr_t)within + at - (uintptr_t)peek_pointer(&own_memory, within, at);
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (back == GENERATIONS * kinds[i].size)
                return within + at + kinds[i].alignment + kinds[i].size + STATISTICS;
    }
    return NULL;
}

static const char *find_collecting(const struct python_layout *layout, const char *state)
{
    const char *runtime = interpreter_symbol("_PyRuntime");
    if (!layout->gc.state)
        return layout->minor < 7 ? NULL : search_collector(layout->minor < 9 ? runtime : state);
    size_t collector = (uintptr_t)peek_pointer(&own_memory, runtime, layout->gc.state);
    size_t flag = (uintptr_t)peek_pointer(&own_memory, runtime, layout->gc.collecting);
    return collector && flag ? state + collector + flag : NULL;
}

bool python_process_open(struct python_process *python, const struct interpreter *interpreter)
{
    int (*has_started)(void) = interpreter_symbol("Py_IsInitialized");
    const char *(*main_state)(void) = interpreter_symbol(
        interpreter->layout->minor < 7 ? "PyInterpreterState_Head" : "PyInterpreterState_Main");
    if (!has_started || !main_state || !has_started())
        return false;
    *python = (struct python_process){
        .interpreter = interpreter,
        .evaluator = (uintptr_t)interpreter_symbol("_PyEval_EvalFrameDefault"),
        .state = main_state(),
        .first_thread = find_first_thread(),
        .id_in_pthread = find_id_in_pthread(),
    };
    python->collecting = find_collecting(interpreter->layout, python->state);
    if (!interpreter->layout->thread.status)
        python->holder = interpreter_symbol("_PyThreadState_UncheckedGet");
    return python->state && python->first_thread && python->id_in_pthread &&
           objects_find(python->evaluator, &python->binary);
}

const char *python_first_thread(const struct python_process *python, const struct memory *memory)
{
    return peek_pointer(memory, python->state, python->first_thread);
}

const char *python_next_thread(const struct memory *memory, const char *thread)
{
    return peek_pointer(memory, thread, PYTHON_THREAD_NEXT);
}

pid_t python_thread_id(const struct python_process *python, const struct memory *memory,
                       const char *thread)
{
    const char *pthread = peek_pointer(memory, thread, python->interpreter->layout->thread.id);
    pid_t id = (pid_t)(uintptr_t)peek_pointer(memory, pthread, python->id_in_pthread);
    return id > 0 ? id : 0;
}

static bool is_collecting(const struct python_process *python, const struct memory *memory,
                          const char *thread)
{
    int flag;
    if (!peek(memory, &flag, python->collecting, sizeof flag) || flag != 1)
        return false;
    size_t status = python->interpreter->layout->thread.status;
    if (status)
        return (uintptr_t)peek_pointer(memory, thread, status) & PYTHON_THREAD_ACTIVE;
    return memory->child || (python->holder && python->holder() == thread);
}

/*
 * The thread may return or call while its frames are copied. A torn chain mostly leads to something
 * that is no code object. It can also end early, at a frame that has just been freed, so one that
 * ends somewhere new is believed only when the next ends there too.
 */
bool python_thread_read(const struct python_process *python, struct python_reader *reader,
                        pid_t child, struct python_view *view, struct stack *stack)
{
    struct memory frames = {.child = child, .cache = &reader->frames};
    struct memory code = {.child = child, .cache = &reader->code};
    for (int try = 0; try < TRIES; try++) {
        struct python_chain chain;
        peek_refresh(&frames);
        view->is_collecting = is_collecting(python, &frames, view->thread);
        if (!python_chain_read(python->interpreter, &frames, view->thread, &chain))
            continue;
        const char *before = view->outermost;
        view->outermost = chain.count > 0 ? chain.links[chain.count - 1].frame : NULL;
        if (view->outermost != before)
            continue;
        stack->size = 0;
        peek_refresh(&code);
        if (python_chain_pack(python->interpreter, &code, &chain, stack))
            return true;
    }
    stack->size = 0;
    return false;
}
