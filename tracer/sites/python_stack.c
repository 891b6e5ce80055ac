#include "tracer/sites/python_stack.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/text.h"
#include "tracer/sites/python_lines.h"
#include "tracer/sites/python_text.h"

enum {
    MAX_DEPTH = 2048,
    OUTER_KEPT = 64, /* of a stack that is too deep */
    INNER_KEPT = STACK_MAX_PYTHON - OUTER_KEPT,
    MAX_PACKED_FRAME = sizeof(struct packed_frame) + 3 * (size_t)PYTHON_TEXT_SIZE,
    MAX_OBJECT = 256, /* offsets in a layout are one byte */
    POINTER_TAGS = 3, /* from 3.14, in a frame's references */
    MAX_BASES = 12,
    TEXT_SLOTS = 64,
};

static const char *pointer_at(const char *object, size_t offset)
{
    const char *pointer;
    memcpy(&pointer, object + offset, sizeof pointer);
    return pointer;
}

static int int_at(const char *object, size_t offset)
{
    int value;
    memcpy(&value, object + offset, sizeof value);
    return value;
}

static const char *untagged(const char *pointer)
{
    uintptr_t tags = (uintptr_t)pointer & POINTER_TAGS;
    return (uintptr_t)pointer == tags ? NULL : pointer - tags;
}

static int64_t bytecode_offset(const struct python_layout *layout, const char *frame,
                               const char *code)
{
    if (layout->lines == PYTHON_LINES_LOCATIONS)
        return (int64_t)((uintptr_t)pointer_at(frame, layout->frame.position) - (uintptr_t)code -
                         layout->code.size);
    int64_t position = int_at(frame, layout->frame.position);
    return layout->lines == PYTHON_LINES_RANGES ? 2 * position : position;
}

static void add_link(struct python_chain *chain, struct python_link link)
{
    if (chain->count == STACK_MAX_PYTHON) {
        memmove(chain->links + INNER_KEPT, chain->links + INNER_KEPT + 1,
                (OUTER_KEPT - 1) * sizeof link);
        chain->count--;
    }
    chain->links[chain->count++] = link;
}

bool python_chain_read(const struct interpreter *interpreter, const struct memory *memory,
                       const char *thread, struct python_chain *chain)
{
    const struct python_layout *layout = interpreter->layout;
    size_t frame_size =
        layout->frame.owner ? layout->frame.owner + 1U : layout->frame.position + sizeof(int);
    const char *address = peek_pointer(memory, thread, layout->thread.frame);
    if (layout->thread.within_cframe >= 0)
        address = peek_pointer(memory, address, (size_t)layout->thread.within_cframe);
    chain->count = 0;
    char frame[MAX_OBJECT];
    for (int depth = 0; depth < MAX_DEPTH && peek(memory, frame, address, frame_size); depth++) {
        const char *code = untagged(pointer_at(frame, layout->frame.code));
        if (code && !(layout->frame.owner && frame[layout->frame.owner] >= PYTHON_FIRST_SHIM_OWNER))
            add_link(chain,
                     (struct python_link){address, code, bytecode_offset(layout, frame, code)});
        address = pointer_at(frame, layout->frame.previous);
    }
    return !address;
}

struct packer {
    const struct interpreter *interpreter;
    const struct memory *memory;
    struct stack *stack;
    size_t start; /* of the first Python frame */
    /* The code objects of one module share one string, and so do functions of one name. */
    struct {
        const char *object;
        uint16_t offset;
    } texts[TEXT_SLOTS];
};

static uint16_t keep_text(struct packer *packer, size_t length)
{
    uint16_t offset = (uint16_t)(packer->stack->size - packer->start);
    packer->stack->size += length + 1;
    return offset;
}

static uint16_t pack_string(struct packer *packer, const char *string)
{
    size_t slot = ((uintptr_t)string * UINT64_C(0x9e3779b97f4a7c15) >> 40) % TEXT_SLOTS;
    if (!string || packer->texts[slot].object != string) {
        char *text = packer->stack->bytes + packer->stack->size;
        size_t length = python_string(packer->interpreter->layout, packer->memory, string, text);
        packer->texts[slot].object = string;
        packer->texts[slot].offset = keep_text(packer, length);
    }
    return packer->texts[slot].offset;
}

static bool is_type_named(const struct memory *memory, const char *type, const char *wanted)
{
    char name[PYTHON_TYPE_NAME_SIZE];
    python_type_name(memory, type, name);
    return text_equals(name, wanted);
}

/* The class of the frame's first argument, if that is an nn.Module. */
static uint16_t pack_module(struct packer *packer, const char *frame)
{
    const struct memory *memory = packer->memory;
    const char *self =
        untagged(peek_pointer(memory, frame, packer->interpreter->layout->frame.locals));
    const char *type = peek_pointer(memory, self, PYTHON_OBJECT_TYPE);
    if (type == packer->interpreter->cell_type)
        type =
            peek_pointer(memory, peek_pointer(memory, self, PYTHON_CELL_VALUE), PYTHON_OBJECT_TYPE);
    const char *base = type;
    for (int i = 0; i < MAX_BASES && (base = peek_pointer(memory, base, PYTHON_TYPE_BASE)); i++)
        if (is_type_named(memory, base, "Module"))
            return keep_text(
                packer, python_type_name(memory, type, packer->stack->bytes + packer->stack->size));
    return 0;
}

static bool pack_frame(struct packer *packer, const struct python_link *link)
{
    const struct python_layout *layout = packer->interpreter->layout;
    struct stack *stack = packer->stack;
    char code[MAX_OBJECT];
    if (!peek(packer->memory, code, link->code, layout->code.size) ||
        pointer_at(code, PYTHON_OBJECT_TYPE) != packer->interpreter->code_type)
        return false;
    int first_line = int_at(code, layout->code.first_line);
    struct packed_frame frame = {0};
    if (link->offset >= 0)
        frame.line =
            python_line(packer->memory, layout->lines, pointer_at(code, layout->code.line_table),
                        first_line, link->offset);
    if (frame.line == 0) /* it has not begun, or is at an instruction of the compiler's own */
        frame.line = first_line > 0 ? (uint32_t)first_line : 0;
    if (frame.line == 0) /* the interpreter's own, such as what stands below an __init__ */
        return true;
    size_t at = stack->size;
    stack->size += sizeof frame;
    frame.file = pack_string(packer, pointer_at(code, layout->code.file));
    frame.function = pack_string(packer, pointer_at(code, layout->code.name));
    const char *texts = stack->bytes + packer->start;
    if (text_equals(texts + frame.function, "forward") &&
        int_at(code, layout->code.argument_count) > 0)
        frame.module = pack_module(packer, link->frame);
    frame.size = (uint16_t)(stack->size - at);
    memcpy(stack->bytes + at, &frame, sizeof frame);
    return true;
}

bool python_chain_pack(const struct interpreter *interpreter, const struct memory *memory,
                       const struct python_chain *chain, struct stack *stack)
{
    struct packer packer = {interpreter, memory, stack, stack->size, {{0}}};
    /* Room stays for native frames, which the sampler adds later. */
    size_t limit = sizeof stack->bytes - MAX_PACKED_FRAME -
                   STACK_MAX_NATIVE * (sizeof(struct packed_frame) + sizeof(uintptr_t));
    bool is_sound = true;
    for (size_t i = 0; i < chain->count && stack->size <= limit; i++)
        is_sound &= pack_frame(&packer, &chain->links[i]);
    return is_sound;
}

/*
 * When Python shuts down, its main thread frees and unmaps the frames of the threads that still
 * run, at any moment. So only the main thread reads directly. The others share one cache, and do
 * without it while it is taken.
 */
void python_stack_add_own(const struct interpreter *interpreter, struct stack *stack)
{
    static struct peek_cache cache;
    static atomic_flag cache_is_taken = ATOMIC_FLAG_INIT;
    static _Thread_local enum { NOT_ASKED, MAIN, OTHER } role;
    const char *thread = interpreter_is_ending(interpreter) ? NULL : interpreter->this_thread();
    if (!thread)
        return;
    if (role == NOT_ASKED)
        role = syscall(SYS_gettid) == getpid() ? MAIN : OTHER;
    struct memory memory = {.is_direct = role == MAIN};
    if (role != MAIN && !atomic_flag_test_and_set(&cache_is_taken))
        memory.cache = &cache;
    peek_refresh(&memory);
    size_t before = stack->size;
    struct python_chain chain;
    python_chain_read(interpreter, &memory, thread, &chain);
    python_chain_pack(interpreter, &memory, &chain, stack);
    if (memory.cache)
        atomic_flag_clear(&cache_is_taken);
    /* What was read during shutdown may have been freed. */
    if (interpreter_is_ending(interpreter))
        stack->size = before;
}
