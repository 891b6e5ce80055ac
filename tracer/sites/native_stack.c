#include "tracer/sites/native_stack.h"

#include <execinfo.h>

#include "common/api_kind.h"
#include "common/array.h"
#include "common/text.h"
#include "tracer/sites/symbols.h"

enum { MAX_DEPTH = 48, MAX_RUNTIME_DEPTH = 6 };

void native_stack_read(struct stack *stack)
{
    void *addresses[MAX_DEPTH];
    int count = backtrace(addresses, MAX_DEPTH);
    /* A call that ends its function returns to the start of the next. */
    for (int i = 0; i < count; i++)
        stack_add_address(stack, (uintptr_t)addresses[i] - 1);
}

static bool is_in_cuda_library(const struct trace_frame *frame)
{
    static const char *const prefixes[] = {"libcuda.", "libcudart", "libcupti"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(text_base_name(frame->file), prefixes[i]))
            return true;
    return false;
}

/* What a static CUDA runtime, which nvcc links by default, leaves in the program itself. */
static bool is_runtime_internal(const char *function)
{
    return function[0] == '\0' || text_contains(function, "cudart");
}

size_t native_stack_find_caller(const struct trace_frame *frames, size_t count)
{
    struct trace_frame tracer = {.file = ""};
    symbols_find((uintptr_t)native_stack_read, &tracer);
    size_t first = 0;
    for (size_t i = 0; i < count; i++)
        if (is_in_cuda_library(&frames[i]) || text_equals(frames[i].file, tracer.file))
            first = i + 1;
    if (first > 0 && text_starts_with(text_base_name(frames[first - 1].file), "libcudart"))
        return first;
    for (size_t i = first; i < count && i < first + MAX_RUNTIME_DEPTH; i++) {
        const char *function = frames[i].function;
        if (text_starts_with(function, "cuda") && api_kind_of(function) != API_OTHER)
            return i + 1;
        if (!is_runtime_internal(function))
            break;
    }
    while (first < count && text_contains(frames[first].function, "cudart"))
        first++;
    return first;
}
