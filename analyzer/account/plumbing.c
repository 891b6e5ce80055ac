#include "analyzer/account/plumbing.h"

#include "common/text.h"

enum { DEEPEST_SEARCH = 512 };

static bool holds_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_contains(text, parts[i]))
            return true;
    return false;
}

/* Nearly all of PyTorch's Python stands between a model's line and its kernels. These do work. */
static bool is_pytorch_at_work(const char *file)
{
    static const char *const folders[] = {"/torch/optim/",       "/torch/utils/data/",
                                          "/torch/amp/grad_",    "/torch/nn/utils/",
                                          "/torch/distributed/", "/torch/serialization"};
    return holds_any(file, folders, COUNT_OF(folders));
}

static bool is_python_plumbing(const struct run *run, const struct frame *frame)
{
    static const char *const parts_of_a_line[] = {"<listcomp>", "<dictcomp>", "<setcomp>",
                                                  "<genexpr>"};
    const char *package = run_string(run, frame->package);
    if (holds_any(run_string(run, frame->function), parts_of_a_line, COUNT_OF(parts_of_a_line)))
        return true;
    if (text_equals(package, "torch"))
        return !is_pytorch_at_work(run_string(run, frame->file));
    /* Code that is in no package and is not the user's was generated. */
    return !frame->is_own && (!package[0] || text_equals(package, "python"));
}

/* Of a native library, the function that the user called explains most. */
static bool is_native_plumbing(const struct run *run, const struct frame *frame)
{
    static const char *const runtimes[] = {"libc.",   "libc-",     "libm.",      "libm-",
                                           "libcuda", "libstdc++", "libpthread", "libgomp",
                                           "python",  "libffi"};
    const char *function = run_string(run, frame->function);
    /* nvcc links the CUDA runtime into the program itself, and writes a stub for each kernel. */
    if (!function[0] || text_contains(function, "cudart") ||
        text_contains(function, "__device_stub") || text_equals(function, "_start") ||
        (text_starts_with(function, "cuda") && api_kind_of(function) != API_OTHER))
        return true;
    if (frame->is_own)
        return false;
    const struct frame *caller = frame->caller == NO_ID ? NULL : run_frame(run, frame->caller);
    return !caller || !caller->is_own || caller->line != 0 ||
           holds_any(text_base_name(run_string(run, frame->file)), runtimes, COUNT_OF(runtimes));
}

bool frame_is_plumbing(const struct run *run, const struct frame *frame)
{
    return frame->line ? is_python_plumbing(run, frame) : is_native_plumbing(run, frame);
}

uint32_t frame_that_explains(const struct run *run, uint32_t frame)
{
    for (int depth = 0; frame != NO_ID && depth < DEEPEST_SEARCH; depth++) {
        if (!frame_is_plumbing(run, run_frame(run, frame)))
            return frame;
        frame = run_frame(run, frame)->caller;
    }
    return NO_ID;
}
