/*
 * PyTorch calls registered observers around each operator (ATen/record_function.h). It shows the
 * arguments only at the start, so each thread keeps a copy for the operators that it is inside.
 */
#include "tracer/pytorch/operands.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "common/interner.h"
#include "common/text.h"
#include "tracer/base/loaded.h"
#include "tracer/pytorch/tensor.h"

#define LIBRARY "libtorch_cpu.so"

enum {
    MAX_DEPTH = 24,
    MAX_TENSORS = 16,
    MAX_NOTES = 1 << 15, /* between two drains */
    TAG_TENSOR = 1,
};

/* at::RecordFunctionCallback */
struct observer {
    void (*start)(void);
    void (*end)(const void *record, void *context);
    double probability;
    bool scopes[10]; /* the first is operators */
    bool needs_inputs, needs_outputs, needs_ids;
};

/* c10::IValue */
struct value {
    const void *payload;
    uint32_t tag;
};

/* c10::ArrayRef<const IValue> */
struct values {
    const struct value *items;
    size_t count;
};

/* It has no padding, and what is unused is 0, since its bytes are a key. */
struct call {
    char name[88];
    uint64_t count;
    struct {
        uint64_t position;
        struct tensor tensor;
    } operands[MAX_TENSORS];
};

struct open_calls {
    unsigned round, depth;
    const void *records[MAX_DEPTH];
    struct call calls[MAX_DEPTH];
};

static struct {
    uint64_t (*add_observer)(struct observer observer);
    void (*remove_observer)(uint64_t handle);
    const char *(*name)(const void *record);
    size_t (*count_inputs)(const void *record);
    int64_t (*sequence_number)(void);
} torch;

static pthread_key_t open_calls_key;
static uint64_t handle;
static atomic_uint round_number; /* odd while operators are followed */

struct note {
    uint32_t correlation, call;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct notes {
    struct interner calls;
    ARRAY(struct note) items;
} notes;

/*
 * The accessor of a record's arguments is inline, and their offset varies. The dispatcher usually
 * keeps them on the stack just above this call. That tells them from the rest, with their count and
 * the field before them, which is autograd's sequence number or -1.
 */
static const struct values *find_inputs(const char *record)
{
    enum { LAST_OFFSET = 320, NEAR_BYTES = 16 << 10 };
    static atomic_size_t found;
    if (found)
        return (const void *)(record + found);
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    for (size_t offset = sizeof(void *); offset <= LAST_OFFSET; offset += sizeof(void *)) {
        const struct values *inputs = (const void *)(record + offset);
        int64_t sequence = ((const int64_t *)inputs)[-1];
        if ((sequence == -1 || sequence == torch.sequence_number()) &&
            (uintptr_t)inputs->items - here < NEAR_BYTES && inputs->count > 0 &&
            inputs->count == torch.count_inputs(record)) {
            found = offset;
            return inputs;
        }
    }
    return NULL;
}

static void read_call(const void *record, struct call *call)
{
    memset(call, 0, sizeof *call);
    snprintf(call->name, sizeof call->name, "%s", torch.name(record));
    const struct values *inputs = find_inputs(record);
    for (size_t i = 0; inputs && i < inputs->count && call->count < MAX_TENSORS; i++) {
        struct tensor tensor = {0};
        if (inputs->items[i].tag != TAG_TENSOR || !tensor_read(inputs->items[i].payload, &tensor))
            continue;
        call->operands[call->count].position = i;
        call->operands[call->count++].tensor = tensor;
    }
}

/* NULL before the thread's first operator of this round. */
static struct open_calls *calls_of_thread(void)
{
    unsigned round = round_number;
    struct open_calls *open = round % 2 ? pthread_getspecific(open_calls_key) : NULL;
    return open && open->round == round ? open : NULL;
}

static struct open_calls *begin_round(void)
{
    struct open_calls *open = pthread_getspecific(open_calls_key);
    if (!open && (open = malloc(sizeof *open)) && pthread_setspecific(open_calls_key, open) != 0) {
        free(open);
        return NULL;
    }
    if (open) {
        open->round = round_number;
        open->depth = 0;
    }
    return open;
}

__attribute__((used)) static void enter_operator(const void *record)
{
    int saved_errno = errno;
    struct open_calls *open = calls_of_thread();
    if ((open || (open = begin_round())) && open->depth < MAX_DEPTH) {
        open->records[open->depth] = record;
        read_call(record, &open->calls[open->depth++]);
    }
    errno = saved_errno;
}

static void leave_operator(const void *record, void *context)
{
    (void)context;
    struct open_calls *open = calls_of_thread();
    /* An asynchronous operator ends on another thread, and goes when the one around it does. */
    for (unsigned depth = open ? open->depth : 0; depth > 0; depth--)
        if (open->records[depth - 1] == record)
            open->depth = depth - 1;
}

/* The observer returns an empty std::unique_ptr, through a pointer that the caller passes. */
#ifdef __aarch64__
void operands_observe(void);
__asm__(".pushsection .text\n"
        ".balign 4\n"
        ".globl operands_observe\n"
        ".hidden operands_observe\n"
        ".type operands_observe, %function\n"
        "operands_observe:\n"
        "    hint 34\n" /* bti c */
        "    str xzr, [x8]\n"
        "    b enter_operator\n"
        ".popsection");
#else
static void **operands_observe(void **result, const void *record)
{
    *result = NULL;
    enter_operator(record);
    return result;
}
#endif

static bool bind_torch(struct error *err)
{
    if (torch.add_observer)
        return true;
    torch.remove_observer = loaded_symbol(LIBRARY, "_ZN2at14removeCallbackEm");
    torch.name = loaded_symbol(LIBRARY, "_ZNK2at14RecordFunction4nameEv");
    torch.count_inputs = loaded_symbol(LIBRARY, "_ZNK2at14RecordFunction10num_inputsEv");
    torch.sequence_number = loaded_symbol(LIBRARY, "_ZN2at15sequence_number4peekEv");
    void *add = loaded_symbol(LIBRARY, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE");
    if (!add || !torch.remove_observer || !torch.name || !torch.count_inputs ||
        !torch.sequence_number)
        return FAIL(err, "they need PyTorch 1.12 or later");
    errno = pthread_key_create(&open_calls_key, free);
    if (errno)
        return FAIL_ERRNO(err, "cannot keep them by thread");
    torch.add_observer = add;
    return true;
}

bool operands_start(struct error *err)
{
    char path[PATH_MAX];
    if (!loaded_path(LIBRARY, path))
        return true;
    if (!bind_torch(err))
        return false;
    round_number++;
    handle = torch.add_observer((struct observer){(void (*)(void))operands_observe, leave_operator,
                                                  .probability = 1, .scopes = {true},
                                                  .needs_inputs = true});
    return true;
}

bool operands_are_followed(void)
{
    return round_number % 2;
}

void operands_stop(void)
{
    if (!operands_are_followed())
        return;
    round_number++;
    torch.remove_observer(handle);
}

/* A launch whose note finds no room is one sample fewer. */
void operands_note(uint32_t correlation)
{
    const struct open_calls *open = calls_of_thread();
    if (!open || open->depth == 0)
        return;
    const struct call *call = &open->calls[open->depth - 1];
    size_t size = offsetof(struct call, operands) + call->count * sizeof call->operands[0];
    struct note note = {.correlation = correlation};
    struct error err;
    pthread_mutex_lock(&lock);
    if (notes.items.count < MAX_NOTES && ARRAY_RESERVE(&notes.items, 1, &err) &&
        interner_add(&notes.calls, call, size, &note.call, &err))
        notes.items.items[notes.items.count++] = note;
    pthread_mutex_unlock(&lock);
}

enum { NUMBERS_SIZE = TENSOR_MAX_RANK * sizeof ",-9223372036854775808" };

static const char *join(const int64_t *numbers, size_t count, char text[NUMBERS_SIZE])
{
    size_t used = 0;
    text[0] = '\0';
    for (size_t i = 0; i < count; i++)
        used += snprintf(text + used, NUMBERS_SIZE - used, "%s%" PRId64, i ? "," : "", numbers[i]);
    return text;
}

void operands_drain(struct trace_encoder *encoder)
{
    pthread_mutex_lock(&lock);
    struct notes taken = notes;
    notes = (struct notes){0};
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < taken.items.count; i++) {
        const struct call *call = interner_key(&taken.calls, taken.items.items[i].call);
        for (size_t j = 0; j < call->count; j++) {
            const struct tensor *tensor = &call->operands[j].tensor;
            char sizes[NUMBERS_SIZE], strides[NUMBERS_SIZE];
            trace_add_operand(encoder, &(struct trace_operand){
                                           .correlation = taken.items.items[i].correlation,
                                           .position = (uint32_t)call->operands[j].position,
                                           .operator_name = call->name,
                                           .type = tensor->type,
                                           .sizes = join(tensor->sizes, tensor->rank, sizes),
                                           .strides = join(tensor->strides, tensor->rank, strides),
                                       });
        }
    }
    interner_free(&taken.calls);
    ARRAY_FREE(&taken.items);
}
