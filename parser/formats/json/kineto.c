/* Reads the PyTorch profiler's JSON, from 1.8 on. Keys may come in any order. */
#include "parser/formats/json/kineto.h"

#include "common/facts.h"
#include "common/text.h"
#include "parser/formats/events.h"
#include "parser/formats/importer.h"
#include "parser/formats/json/reader.h"

#define KEYS(X)                                                                                    \
    X(EVENTS, "traceEvents")                                                                       \
    X(PHASE, "ph")                                                                                 \
    X(CATEGORY, "cat")                                                                             \
    X(NAME, "name")                                                                                \
    X(PID, "pid")                                                                                  \
    X(TID, "tid")                                                                                  \
    X(TIME, "ts")                                                                                  \
    X(DURATION, "dur")                                                                             \
    X(ARGUMENTS, "args")                                                                           \
    X(DEVICE, "device")                                                                            \
    X(STREAM, "stream")                                                                            \
    X(CORRELATION, "correlation")                                                                  \
    X(EXTERNAL_ID, "External id")                                                                  \
    X(OLD_EXTERNAL_ID, "external id")                                                              \
    X(BYTES, "bytes")                                                                              \
    X(REGISTERS, "registers per thread")                                                           \
    X(SHARED, "shared memory")                                                                     \
    X(GRID, "grid")                                                                                \
    X(BLOCK, "block")                                                                              \
    X(CALL_STACK, "Call stack")                                                                    \
    X(SIZES, "Input Dims")                                                                         \
    X(OLD_SIZES, "Input dims")                                                                     \
    X(STRIDES, "Input Strides")                                                                    \
    X(TYPES, "Input type")                                                                         \
    X(DEVICES, "deviceProperties")                                                                 \
    X(ID, "id")                                                                                    \
    X(MEMORY, "totalGlobalMem")                                                                    \
    X(MAJOR, "computeMajor")                                                                       \
    X(MINOR, "computeMinor")                                                                       \
    X(PROCESSORS, "numSms")                                                                        \
    X(MAX_THREADS, "maxThreadsPerMultiprocessor")                                                  \
    X(MAX_REGISTERS, "regsPerMultiprocessor")                                                      \
    X(MAX_SHARED, "sharedMemPerMultiprocessor")                                                    \
    X(WARP_SIZE, "warpSize")                                                                       \
    X(BASE_TIME, "baseTimeNanoseconds")                                                            \
    X(DISTRIBUTED, "distributedInfo")                                                              \
    X(RANK, "rank")                                                                                \
    X(WORLD_SIZE, "world_size")                                                                    \
    X(CUDA_DRIVER, "cuda_driver_version")                                                          \
    X(CUDA_RUNTIME, "cuda_runtime_version")

#define KEY_ID(id, text) KEY_##id,
#define KEY_TEXT(id, text) text,
enum key { KEY_NONE = JSON_NO_KEY, KEYS(KEY_ID) KEY_COUNT };
static const char *const key_texts[] = {"", KEYS(KEY_TEXT)};

typedef ARRAY(char) text_buffer;

/* The event or the device being read. */
struct record {
    struct kineto kineto;
    size_t event_depth; /* 2, or 1 where the file is a bare array */
    int64_t numbers[KEY_COUNT];
    enum kineto_category category;
    bool is_span;
    text_buffer name, call_stack;
    struct launch_shape shape;
    size_t axis;
    struct kineto_inputs inputs;
};

static bool keep_text(text_buffer *buffer, const char *text, size_t length, struct error *err)
{
    buffer->count = 0;
    if (!ARRAY_RESERVE(buffer, length + 1, err))
        return false;
    *(char *)mempcpy(buffer->items, text, length) = '\0';
    buffer->count = length;
    return true;
}

static bool begin_record(struct record *state, struct error *err)
{
    for (size_t key = 0; key < KEY_COUNT; key++)
        state->numbers[key] = UNKNOWN;
    state->category = CATEGORY_IGNORED;
    state->is_span = false;
    state->shape = (struct launch_shape){0};
    kineto_inputs_clear(&state->inputs);
    return keep_text(&state->name, "", 0, err) && keep_text(&state->call_stack, "", 0, err);
}

static enum kineto_category category_of(const struct json_value *value)
{
    static const struct {
        const char *name;
        enum kineto_category category;
    } categories[] = {
        {"cpu_op", CATEGORY_OPERATOR},       {"cuda_runtime", CATEGORY_CALL},
        {"kernel", CATEGORY_KERNEL},         {"python_function", CATEGORY_PYTHON},
        {"cuda_driver", CATEGORY_CALL},      {"gpu_memcpy", CATEGORY_COPY},
        {"gpu_memset", CATEGORY_MEMSET},     {"user_annotation", CATEGORY_ANNOTATION},
        {"overhead", CATEGORY_OVERHEAD},     {"cuda_profiler_range", CATEGORY_COUNTERS},
        {"Operator", CATEGORY_OLD_OPERATOR}, {"Runtime", CATEGORY_CALL},
        {"Kernel", CATEGORY_KERNEL},         {"Memcpy", CATEGORY_COPY},
        {"Memset", CATEGORY_MEMSET},
    };
    for (size_t i = 0; i < COUNT_OF(categories); i++)
        if (json_equals(value, categories[i].name))
            return categories[i].category;
    return CATEGORY_IGNORED;
}

static bool read_field(struct record *state, const struct json_value *value, struct error *err)
{
    enum { MICROSECONDS = 3 };
    enum key key = value->keys[value->depth];
    if (key == KEY_NAME)
        return keep_text(&state->name, value->text, value->length, err);
    if (key == KEY_PHASE)
        state->is_span = value->length == 1 && value->text[0] == 'X';
    else if (key == KEY_CATEGORY)
        state->category = category_of(value);
    else if (key != KEY_NONE)
        state->numbers[key] =
            json_scaled(value, key == KEY_TIME || key == KEY_DURATION ? MICROSECONDS : 0);
    return true;
}

/* `level` is 1 for an argument, 2 for an item of one, and so on. */
static bool read_argument(struct record *state, const struct json_value *value, size_t level,
                          struct error *err)
{
    enum key key = value->keys[value->depth + 1 - level];
    if (key == KEY_SIZES || key == KEY_OLD_SIZES || key == KEY_STRIDES) {
        kineto_vectors_add(key == KEY_STRIDES ? &state->inputs.strides : &state->inputs.sizes,
                           value, level - 1);
    } else if (key == KEY_TYPES && level == 2 && value->type == JSON_STRING) {
        kineto_inputs_add_type(&state->inputs, value);
    } else if ((key == KEY_GRID || key == KEY_BLOCK) && level <= 2) {
        uint32_t *sizes = key == KEY_GRID ? state->shape.grid : state->shape.block;
        if (level == 1)
            state->axis = 0;
        else if (state->axis < COUNT_OF(state->shape.grid))
            sizes[state->axis++] = events_count32(json_scaled(value, 0));
    } else if (level == 1 && key == KEY_CALL_STACK) {
        return keep_text(&state->call_stack, value->text, value->length, err);
    } else if (level == 1 && key >= KEY_DEVICE && key <= KEY_SHARED) {
        state->numbers[key] = json_scaled(value, 0);
    }
    return true;
}

static bool end_event(struct record *state, struct error *err)
{
    if (!state->is_span || state->category == CATEGORY_IGNORED)
        return true;
    const int64_t *numbers = state->numbers;
    bool is_old = numbers[KEY_EXTERNAL_ID] == UNKNOWN;
    struct kineto_event event = {
        .category = state->category,
        .name = state->name.items,
        .name_length = state->name.count,
        .call_stack = state->call_stack.items,
        .start = numbers[KEY_TIME],
        .pid = numbers[KEY_PID],
        .tid = numbers[KEY_TID],
        .device = numbers[KEY_DEVICE],
        .stream = numbers[KEY_STREAM],
        .correlation = numbers[KEY_CORRELATION],
        .external_id = numbers[is_old ? KEY_OLD_EXTERNAL_ID : KEY_EXTERNAL_ID],
        .bytes = numbers[KEY_BYTES] >= 0 ? numbers[KEY_BYTES] : UNKNOWN,
        .shape = state->shape,
        .inputs = &state->inputs,
    };
    event.shape.registers = events_count32(numbers[KEY_REGISTERS]);
    event.shape.shared_bytes = events_count32(numbers[KEY_SHARED]);
    /* A record that CUPTI left unfinished comes out with a wild time. */
    if (numbers[KEY_DURATION] < 0 || numbers[KEY_DURATION] >= TIME_SPAN_LIMIT ||
        event.start <= -TIME_LIMIT || event.start >= TIME_LIMIT - TIME_SPAN_LIMIT)
        event.start = event.end = UNKNOWN;
    else
        event.end = event.start + numbers[KEY_DURATION];
    return kineto_add_event(&state->kineto, &event, err);
}

static bool end_device(struct record *state, struct error *err)
{
    const int64_t *numbers = state->numbers;
    struct device *device = kineto_device(&state->kineto, numbers[KEY_ID], err);
    if (!device)
        return false;
    uint32_t warp_size = events_count32(numbers[KEY_WARP_SIZE]);
    device->capability_major = events_count32(numbers[KEY_MAJOR]);
    device->capability_minor = events_count32(numbers[KEY_MINOR]);
    device->multiprocessors = events_count32(numbers[KEY_PROCESSORS]);
    device->max_warps = warp_size ? events_count32(numbers[KEY_MAX_THREADS]) / warp_size : 0;
    device->max_registers = events_count32(numbers[KEY_MAX_REGISTERS]);
    device->max_shared_bytes = events_count32(numbers[KEY_MAX_SHARED]);
    device->memory_bytes = numbers[KEY_MEMORY] > 0 ? numbers[KEY_MEMORY] : 0;
    return events_intern_name(state->kineto.run, state->name.items, state->name.count,
                              &device->name, err);
}

/* `level` is 0 for the record itself, 1 for its fields, and so on. */
static bool visit_record(struct record *state, const struct json_value *value, size_t level,
                         bool is_event, struct error *err)
{
    if (level == 1)
        return read_field(state, value, err);
    if (level > 1)
        return value->keys[value->depth + 1 - level] != KEY_ARGUMENTS ||
               read_argument(state, value, level - 1, err);
    if (value->type == JSON_OPEN)
        return begin_record(state, err);
    if (value->type == JSON_CLOSE)
        return is_event ? end_event(state, err) : end_device(state, err);
    return true;
}

/* Only these are read: the rest can hold anything that the user gave add_metadata. */
static bool visit_metadata(struct record *state, const struct json_value *value, struct error *err)
{
    struct run *run = state->kineto.run;
    int64_t number = json_scaled(value, 0);
    enum key outer = value->keys[1], key = value->keys[value->depth];
    if (number < 0)
        return true;
    if (value->depth == 1 && key == KEY_BASE_TIME && number < TIME_LIMIT)
        run->epoch = number;
    if (value->depth == 1 && key == KEY_CUDA_DRIVER)
        return events_set_cuda_version(run, FACT_CUDA_DRIVER, number, err);
    if (value->depth == 1 && key == KEY_CUDA_RUNTIME)
        return events_set_cuda_version(run, FACT_CUDA_RUNTIME, number, err);
    if (value->depth == 2 && outer == KEY_DISTRIBUTED && key == KEY_WORLD_SIZE)
        return run_set_fact(run, err, FACT_PREFIX_VARIABLE "WORLD_SIZE", "%lld", (long long)number);
    if (value->depth == 2 && outer == KEY_DISTRIBUTED && key == KEY_RANK)
        run->processes.items[0].rank = number;
    return true;
}

static bool visit(void *context, const struct json_value *value, struct error *err)
{
    struct record *state = context;
    if (value->depth >= state->event_depth) {
        bool is_event = state->event_depth == 1 || value->keys[1] == KEY_EVENTS;
        if (is_event || value->keys[1] == KEY_DEVICES)
            return visit_record(state, value, value->depth - state->event_depth, is_event, err);
    }
    return value->depth == 0 || visit_metadata(state, value, err);
}

static bool recognises(const struct input *input)
{
    const char *head = json_head(input, "{\"");
    if (head)
        return text_contains(head, "\"traceEvents\"") || text_contains(head, "\"schemaVersion\"") ||
               text_contains(head, "\"deviceProperties\"");
    head = json_head(input, "[{");
    return head && text_contains(head, "\"ph\"") && text_contains(head, "\"ts\"");
}

static bool import(struct input *input, const struct load_options *options, struct run_set *runs,
                   struct error *err)
{
    static const struct json_visitor visitor = {visit, key_texts, KEY_COUNT};
    struct run *run = run_set_add(runs, input_name(input), "PyTorch profiler trace", err);
    struct record state = {.kineto.run = run, .event_depth = json_head(input, "[") ? 1 : 2};
    struct process process = {.pid = UNKNOWN, .rank = UNKNOWN, .start = UNKNOWN};
    bool ok = run && ARRAY_PUSH(&run->processes, err, process) &&
              json_read(input, options->run_number, &visitor, &state, run, err);
    if (ok && state.kineto.has_events)
        ok = kineto_conclude(&state.kineto, err);
    else if (ok && run->cut_short)
        ok = FAIL(err, "the JSON is cut off before its first event");
    else if (ok)
        run_set_free(runs);
    ARRAY_FREE(&state.name);
    ARRAY_FREE(&state.call_stack);
    kineto_free(&state.kineto);
    return ok;
}

const struct importer kineto_importer = {
    .recognises = recognises,
    .import = import,
    .picks_run = true,
    .lookalike = "a Chrome trace with no events of the PyTorch profiler",
};
