/* Python stacks, from a trace recorded with_stack. */
#include "common/own_code.h"
#include "common/text.h"
#include "parser/formats/events.h"
#include "parser/formats/json/kineto.h"

/* The profiler strips sys.path from file names, so a library is known by its package's name. */
static const char *package_of(const char *file, size_t *length)
{
    static const char *const libraries[] = {
        "torch/",      "torchvision/",
        "torchaudio/", "torchrec/",
        "triton/",     "transformers/",
        "diffusers/",  "timm/",
        "accelerate/", "deepspeed/",
        "lightning/",  "ultralytics/",
        "vllm/",       "pytorch_lightning/",
        "flash_attn/", "xformers/",
        "peft/",       "apex/",
        "numpy/",      "einops/",
    };
    static const char *const standard[] = {
        "contextlib.py", "functools.py",     "threading.py", "typing.py",
        "runpy.py",      "multiprocessing/", "concurrent/",  "asyncio/",
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (text_starts_with(file, libraries[i])) {
            *length = strlen(libraries[i]) - 1;
            return libraries[i];
        }
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        if (text_starts_with(file, standard[i])) {
            *length = strlen("python");
            return "python";
        }
    return code_package(file, length);
}

/* Takes "file(line): function" or "nn.Module: Linear_0". A built-in function leaves `frame` alone.
 */
static bool read_frame(struct run *run, const char *text, size_t length, struct frame *frame,
                       struct error *err)
{
    static const char mark[] = "): ", module[] = "nn.Module: ";
    if (length > strlen(module) && text_starts_with(text, module)) {
        const char *name = text + strlen(module);
        const char *serial = memrchr(name, '_', length - strlen(module));
        return events_intern_name(run, name, (size_t)((serial ? serial : text + length) - name),
                                  &frame->module, err);
    }
    const char *close = memmem(text, length, mark, strlen(mark));
    const char *open = close ? memrchr(text, '(', (size_t)(close - text)) : NULL;
    if (!open || !(frame->line = events_count32(strtoll(open + 1, NULL, 10))))
        return true;
    const char *function = close + strlen(mark);
    return events_intern_name(run, text, (size_t)(open - text), &frame->file, err) &&
           events_intern_name(run, function, (size_t)(text + length - function), &frame->function,
                              err);
}

bool kineto_add_frames(struct kineto *kineto, const char *frames, bool is_whole_stack,
                       struct python_frame span, struct error *err)
{
    for (size_t length = strlen(frames); length > 0;) {
        const char *mark = memrchr(frames, ';', length);
        size_t start = mark ? (size_t)(mark + 1 - frames) : 0;
        struct frame frame = {.caller = is_whole_stack ? NO_ID : 0};
        if (!read_frame(kineto->run, frames + start, length - start, &frame, err))
            return false;
        length = start - (start > 0);
        if (!frame.line && !frame.module)
            continue;
        is_whole_stack = false;
        span.order = (uint32_t)kineto->frames.count;
        if (!interner_add(&kineto->functions, &frame, sizeof frame, &span.function, err) ||
            !ARRAY_PUSH(&kineto->frames, err, span))
            return false;
    }
    return true;
}

/* Outer frames come before the inner ones that start with them. */
static int compare_frames(const void *left, const void *right)
{
    const struct python_frame *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->order, b->order);
}

/* A sweep through time. Spans are numbered from 1 here, so that 0 is none. */
struct sweep {
    struct run *run;
    const struct python_frame *spans;
    struct frame *functions; /* the importer's, with their packages */
    uint32_t *innermost;     /* by thread */
    struct open_span {
        uint32_t outer;
        uint32_t stack;  /* a frame of the run, or NO_ID */
        uint32_t module; /* that was entered, and whose `forward` is still to come */
    } * open;
};

static bool describe_functions(struct sweep *sweep, const struct interner *functions,
                               struct error *err)
{
    for (uint32_t id = 0; id < interner_count(functions); id++) {
        struct frame *frame = &sweep->functions[id];
        *frame = *(const struct frame *)interner_key(functions, id);
        const char *file = run_string(sweep->run, frame->file);
        size_t length;
        const char *package = package_of(file, &length);
        frame->is_own = length == 0 && is_own_code(file, false);
        if (!run_intern_string(sweep->run, package, length, &frame->package, err))
            return false;
    }
    return true;
}

static uint32_t span_open_at(struct sweep *sweep, uint32_t thread, int64_t time)
{
    uint32_t *span = &sweep->innermost[thread];
    while (*span && sweep->spans[*span - 1].end <= time)
        *span = sweep->open[*span].outer;
    return *span;
}

static bool enter_span(struct sweep *sweep, uint32_t number, struct error *err)
{
    const struct python_frame *span = &sweep->spans[number - 1];
    struct frame frame = sweep->functions[span->function];
    uint32_t outer = span_open_at(sweep, span->thread, span->start);
    struct open_span *open = &sweep->open[number];
    *open = sweep->open[frame.caller == NO_ID ? 0 : outer];
    open->outer = outer;
    sweep->innermost[span->thread] = number;
    if (frame.module) {
        open->module = frame.module;
        return true;
    }
    if (text_equals(run_string(sweep->run, frame.function), "forward")) {
        frame.module = open->module;
        open->module = 0;
    }
    frame.caller = open->stack;
    return run_intern_frame(sweep->run, frame, &open->stack, err);
}

static bool mark_calls(struct sweep *sweep, uint32_t span_count, struct error *err)
{
    const struct api_calls *calls = &sweep->run->calls;
    uint32_t entered = 0;
    sweep->open[0].stack = NO_ID;
    for (size_t call = 0; call < calls->count; call++) {
        int64_t time = calls->start[call];
        while (entered < span_count && sweep->spans[entered].start <= time)
            if (!enter_span(sweep, ++entered, err))
                return false;
        uint32_t stack = sweep->open[span_open_at(sweep, calls->thread[call], time)].stack;
        if (stack != NO_ID &&
            !ARRAY_PUSH(&sweep->run->stack_marks, err,
                        (struct stack_mark){time, 0, calls->correlation[call], stack}))
            return false;
    }
    return true;
}

bool kineto_mark_stacks(struct kineto *kineto, struct error *err)
{
    struct run *run = kineto->run;
    size_t count = kineto->frames.count;
    if (count == 0)
        return true;
    if (count >= NO_ID)
        return FAIL(err, "too many Python frames");
    array_sort(kineto->frames.items, count, sizeof *kineto->frames.items, compare_frames);
    struct sweep sweep = {
        .run = run,
        .spans = kineto->frames.items,
        .functions = array_new(interner_count(&kineto->functions), sizeof *sweep.functions, err),
        .innermost = array_new(interner_count(&run->threads), sizeof *sweep.innermost, err),
        .open = array_new(count + 1, sizeof *sweep.open, err),
    };
    bool ok = sweep.functions && sweep.innermost && sweep.open &&
              describe_functions(&sweep, &kineto->functions, err) &&
              api_calls_sort(&run->calls, err) && mark_calls(&sweep, (uint32_t)count, err);
    free(sweep.functions);
    free(sweep.innermost);
    free(sweep.open);
    return ok;
}
