/*
 * The native stack at a launch holds at::_ops::NAME::call for each operator that is under way, or
 * generated::NAME::apply for an autograd node. Nodes are numbered as a thread makes them, just
 * before their forward kernels run. So at a forward launch the thread's latest number is its
 * node's, and at a backward launch the running node holds the same number:
 *
 *     forward   model.py:12 > linear > addmm   latest number 41
 *     backward  AddmmBackward0                 node 41, so it belongs to model.py:12
 *
 * An operator that makes no node sees an earlier one's number, so the names must agree too.
 */
#include "tracer/sites/operators.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "common/interner.h"
#include "common/text.h"
#include "tracer/base/loaded.h"
#include "tracer/sites/interpreter.h"
#include "tracer/sites/unwind.h"

enum {
    NODE_NUMBER = 24, /* after the table of methods and enable_shared_from_this */
    USE_COUNT = 8,    /* in a shared_ptr's control block */
    REMEMBERED_NODES = 8192,
    MAX_REMEMBERED_BYTES = 2 << 20,
};

#define IS_RUNNING (UINT32_C(1) << 31) /* in a node's number, at a backward call */

/* A std::shared_ptr. The third member makes C return it through memory, as C++ does. */
struct shared_pointer {
    const char *object;
    char *control;
    void *unused;
};

/* Set once, by operators_start. */
static struct {
    uintptr_t evaluator; /* the frames outside this function are Python's */
    uint64_t (*next_number)(void);
    struct shared_pointer (*running_node)(void);
} torch;

void operators_start(void)
{
    static const char library[] = "libtorch_cpu.so";
    torch.next_number = loaded_symbol(library, "_ZN2at15sequence_number4peekEv");
    if (!torch.next_number)
        return;
    torch.evaluator = (uintptr_t)interpreter_symbol("_PyEval_EvalFrameDefault");
    /* This function's name shows that nodes are held and laid out as assumed here. */
    if (loaded_symbol(
            library,
            "_ZN5torch8autograd4impl20set_grad_accumulatorERKN2at6TensorESt8weak_ptrINS0_4NodeEE"))
        torch.running_node = loaded_symbol(library, "_ZN5torch8autograd16get_current_nodeEv");
}

static uint32_t node_number(void)
{
    struct shared_pointer node =
        torch.running_node ? torch.running_node() : (struct shared_pointer){0};
    uint64_t number = torch.next_number() - 1;
    if (node.object)
        memcpy(&number, node.object + NODE_NUMBER, sizeof number);
    number = node.object ? number | IS_RUNNING : number & ~IS_RUNNING;
    /* The thread holds the node too, so this is never the last reference. */
    if (node.control)
        atomic_fetch_sub((atomic_int *)(void *)(node.control + USE_COUNT), 1);
    return (uint32_t)number;
}

/* 0 where the thread runs on a stack that is not its own, as in a coroutine. */
static size_t bytes_above(uintptr_t sp)
{
    static _Thread_local void *bottom;
    static _Thread_local size_t size;
    static _Thread_local bool has_asked;
    pthread_attr_t attributes;
    if (!has_asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    has_asked = true;
    size_t below = sp - (uintptr_t)bottom;
    return below < size ? size - below : 0;
}

uint32_t operators_read(struct stack *stack)
{
    enum { CALLS_A_REFRESH = 256 };
    static struct unwinder unwinder;
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    static unsigned calls;
    ucontext_t context;
    if (!torch.next_number || getcontext(&context) != 0 || atomic_flag_test_and_set(&is_taken))
        return 0;
    if (calls++ % CALLS_A_REFRESH == 0)
        unwinder_refresh(&unwinder);
    struct thread_image image = thread_image_of(&context);
    image.bytes = (const char *)image.sp; /* NOLINT(performance-no-int-to-ptr) */
    image.size = bytes_above(image.sp);
    uintptr_t functions[STACK_MAX_NATIVE];
    size_t count = unwind(&unwinder, &image, torch.evaluator, functions);
    atomic_flag_clear(&is_taken);
    for (size_t i = 0; i < count; i++)
        stack_add_address(stack, functions[i]);
    return node_number();
}

/* The name that follows the scope in a mangled symbol, if `method` follows that. */
static bool read_class(const char *symbol, const char *scope, const char *method,
                       char name[OPERATOR_NAME_SIZE])
{
    if (!text_starts_with(symbol, scope))
        return false;
    char *text;
    unsigned long length = strtoul(symbol + strlen(scope), &text, 10);
    if (length == 0 || strnlen(text, length) < length || !text_starts_with(text + length, method))
        return false;
    snprintf(name, OPERATOR_NAME_SIZE, "%.*s", (int)length, text);
    return true;
}

static bool read_node(const char *symbol, char name[OPERATOR_NAME_SIZE])
{
    return read_class(symbol, "_ZN5torch8autograd9generated", "5apply", name) ||
           read_class(symbol, "_ZN5torch8autograd", "5apply", name);
}

/* The class is named for the operator and its overload, as in add_Tensor and where_self. */
static bool read_operator(const char *symbol, char name[OPERATOR_NAME_SIZE])
{
    static const char *const overloads[] = {"_dtype_layout", "_dtype", "_device", "_self",
                                            "_int",          "_dim",   "_vec",    "_other",
                                            "_out",          "_input"};
    if (!read_class(symbol, "_ZN2at4_ops", "4call", name) &&
        !read_class(symbol, "_ZN2at4_ops", "10redispatch", name))
        return false;
    for (char *at = name + 1; *at; at++)
        if (at[0] == '_' && isupper((unsigned char)at[1]))
            at[0] = at[1] = '\0';
    for (size_t i = 0; i < COUNT_OF(overloads); i++)
        if (text_ends_with(name, overloads[i]))
            name[strlen(name) - strlen(overloads[i])] = '\0';
    return true;
}

/* One bit that cudnn_batch_norm and CudnnBatchNormBackward0 share. */
static uint64_t bit_of(const char *name)
{
    uint32_t hash = 0;
    for (; *name && !text_starts_with(name, "Backward"); name++)
        if (*name != '_')
            hash = (hash + (uint32_t)tolower((unsigned char)*name)) * 0x9e3779b1U;
    return UINT64_C(1) << (hash >> 26);
}

static struct {
    struct interner stacks;
    size_t bytes;
    struct forward_call {
        uint32_t node, stack;
        uint64_t operators; /* the bits of those that were under way; 0 in an unused slot */
    } calls[REMEMBERED_NODES];
} forward;

static void remember(uint32_t node, uint64_t operators, const struct unpacked_stack *stack)
{
    if (forward.bytes > MAX_REMEMBERED_BYTES) {
        interner_free(&forward.stacks);
        memset(&forward, 0, sizeof forward);
    }
    struct forward_call *call = &forward.calls[node % REMEMBERED_NODES];
    struct error ignored;
    uint32_t id, count = interner_count(&forward.stacks);
    if ((call->operators && call->node == node) ||
        !interner_add(&forward.stacks, stack->python_bytes, stack->python_size, &id, &ignored))
        return;
    forward.bytes += id == count ? stack->python_size : 0;
    *call = (struct forward_call){node, id, operators};
}

/* The engine itself launches work for a node, such as a sum over a broadcast. It has no name. */
static void recall(uint32_t node, const char *name, struct unpacked_stack *stack)
{
    node &= ~IS_RUNNING;
    const struct forward_call *call = &forward.calls[node % REMEMBERED_NODES];
    if (call->node != node || !(call->operators & (name ? bit_of(name) : UINT64_MAX)))
        return;
    const struct interner_entry *entry = &forward.stacks.entries.items[call->stack];
    stack_unpack(entry->key, entry->size, stack);
}

void operators_explain(const struct trace_frame *native, size_t count, uint32_t node,
                       struct unpacked_stack *stack, char name[OPERATOR_NAME_SIZE])
{
    char found[OPERATOR_NAME_SIZE];
    uint64_t operators = 0;
    name[0] = '\0';
    for (size_t i = 0; i < count; i++) {
        if (read_node(native[i].function, name)) {
            recall(node, name, stack);
            return;
        }
        if (read_operator(native[i].function, found)) {
            operators |= bit_of(found);
            snprintf(name, OPERATOR_NAME_SIZE, "aten::%.80s", found);
        }
    }
    if ((node & IS_RUNNING) && stack->frame_count == 0)
        recall(node, NULL, stack);
    else if (!(node & IS_RUNNING) && operators && stack->frame_count > 0 && torch.running_node)
        remember(node, operators, stack);
}
