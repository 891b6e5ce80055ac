/* The profile that ONNX Runtime writes with `enable_profiling`: its runs, and each node's time. */
#include "common/facts.h"
#include "common/text.h"
#include "parser/formats/events.h"
#include "parser/formats/importer.h"
#include "parser/formats/json/reader.h"
#include "parser/model/benchmark.h"

enum key {
    KEY_CATEGORY = JSON_NO_KEY + 1,
    KEY_NAME,
    KEY_THREAD,
    KEY_TIME,
    KEY_DURATION,
    KEY_PROVIDER,
    KEY_LIMIT,
};

static const char *const key_texts[KEY_LIMIT] = {
    [KEY_CATEGORY] = "cat", [KEY_NAME] = "name",    [KEY_THREAD] = "tid",
    [KEY_TIME] = "ts",      [KEY_DURATION] = "dur", [KEY_PROVIDER] = "provider",
};

#define NODE_SUFFIX "_kernel_time"

struct span {
    int64_t start, duration, thread;
    uint32_t name;    /* a string, without its suffix */
    uint8_t provider; /* enum provider */
};

struct profile {
    struct run *run;
    ARRAY(struct span) nodes, runs;
    int64_t total; /* of every duration so far, which bounds any sum of them */
    /* The event being read. */
    struct span event;
    bool is_of_node, is_timed_node, is_run;
};

static enum provider provider_of(const struct json_value *value)
{
    return json_equals(value, "CPUExecutionProvider")    ? PROVIDER_CPU
           : json_equals(value, "CUDAExecutionProvider") ? PROVIDER_CUDA
           : json_equals(value, "TensorrtExecutionProvider") ||
                   json_equals(value, "NvTensorRTRTXExecutionProvider")
               ? PROVIDER_TENSORRT
               : PROVIDER_OTHER;
}

static bool read_name(struct profile *profile, const struct json_value *value, struct error *err)
{
    size_t suffix = strlen(NODE_SUFFIX), length = value->length - suffix;
    profile->is_run = json_equals(value, "model_run");
    profile->is_timed_node =
        value->length >= suffix && memcmp(value->text + length, NODE_SUFFIX, suffix) == 0;
    return !profile->is_timed_node ||
           events_intern_name(profile->run, value->text, length, &profile->event.name, err);
}

static bool end_event(struct profile *profile, struct error *err)
{
    struct span event = profile->event;
    bool is_node = profile->is_of_node && profile->is_timed_node;
    if (!is_node && !profile->is_run)
        return true;
    if (event.start < 0 || event.start >= TIME_SPAN_LIMIT || event.duration < 0) {
        profile->run->untimed_records++;
        return true;
    }
    if (event.duration >= TIME_SPAN_LIMIT - profile->total)
        return FAIL(err, "its events add up to years");
    profile->total += event.duration;
    return is_node ? ARRAY_PUSH(&profile->nodes, err, event)
                   : ARRAY_PUSH(&profile->runs, err, event);
}

static bool visit(void *context, const struct json_value *value, struct error *err)
{
    enum { MICROSECONDS = 3 };
    struct profile *profile = context;
    enum key key = value->keys[value->depth];
    if (value->depth == 1 && value->type == JSON_CLOSE)
        return end_event(profile, err);
    if (value->depth == 1) {
        profile->event = (struct span){.start = UNKNOWN, .duration = UNKNOWN};
        profile->is_of_node = profile->is_timed_node = profile->is_run = false;
    }
    if (value->depth == 3 && key == KEY_PROVIDER)
        profile->event.provider = (uint8_t)provider_of(value);
    if (value->depth != 2)
        return true;
    if (key == KEY_CATEGORY)
        profile->is_of_node = json_equals(value, "Node");
    else if (key == KEY_THREAD)
        profile->event.thread = json_scaled(value, 0);
    else if (key == KEY_TIME)
        profile->event.start = json_scaled(value, MICROSECONDS);
    else if (key == KEY_DURATION)
        profile->event.duration = json_scaled(value, MICROSECONDS);
    return key != KEY_NAME || read_name(profile, value, err);
}

/* The first run allocates memory and searches for algorithms, so it is warm-up if others follow. */
static bool add_queries(struct profile *profile, struct error *err)
{
    struct benchmark *benchmark = &profile->run->benchmark;
    const struct span *runs = profile->runs.items;
    array_sort(profile->runs.items, profile->runs.count, sizeof *runs, array_compare_int64);
    size_t first = 1;
    while (first < profile->runs.count && runs[first].start < runs[0].start + runs[0].duration)
        first++;
    first = first < profile->runs.count ? first : 0;
    benchmark->warmup_count = (int64_t)first;
    for (size_t i = first; i < profile->runs.count; i++) {
        struct query query = {.start = runs[i].start};
        for (int phase = 0; phase < QUERY_PHASE_COUNT; phase++)
            query.duration[phase] =
                phase == QUERY_COMPUTE || phase == QUERY_LATENCY ? runs[i].duration : UNKNOWN;
        if (!ARRAY_PUSH(&benchmark->queries, err, query))
            return false;
    }
    profile->run->holds |= HOLDS_BENCHMARK;
    return benchmark_summarise(benchmark, err) &&
           (first > 0 || run_warn(profile->run, err,
                                  "the profile holds only the session's first run, which also "
                                  "sets it up; run the model several times"));
}

static int compare_nesting(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->duration, a->duration);
}

/* A Loop, If or Scan node holds the nodes of its subgraph, whose time it must not count again. */
static bool add_own_times(struct profile *profile, int64_t *times, struct error *err)
{
    const struct benchmark *benchmark = &profile->run->benchmark;
    int64_t first = benchmark->queries.items[0].start, last = 0;
    for (const struct span *run = profile->runs.items; run < ARRAY_END(&profile->runs); run++)
        last = run->start + run->duration > last ? run->start + run->duration : last;
    array_sort(profile->nodes.items, profile->nodes.count, sizeof(struct span), compare_nesting);
    ARRAY(const struct span *) open = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->nodes.count; i++) {
        const struct span *node = &profile->nodes.items[i], *outer = NULL;
        if (node->start < first || node->start > last)
            continue;
        for (; open.count > 0; open.count--, outer = NULL) {
            outer = open.items[open.count - 1];
            if (outer->thread == node->thread &&
                node->start + node->duration <= outer->start + outer->duration)
                break;
        }
        if (outer)
            times[outer->name] -= node->duration;
        times[node->name] = (times[node->name] == UNKNOWN ? 0 : times[node->name]) + node->duration;
        ok = ARRAY_PUSH(&open, err, node);
    }
    ARRAY_FREE(&open);
    return ok;
}

static bool add_nodes(struct profile *profile, struct error *err)
{
    struct run *run = profile->run;
    uint32_t name_count = interner_count(&run->strings);
    int64_t *times = array_new(name_count, sizeof *times, err);
    for (uint32_t name = 0; times && name < name_count; name++)
        times[name] = UNKNOWN;
    bool ok = times && add_own_times(profile, times, err), has_gpu_nodes = false;
    for (size_t i = 0; ok && i < profile->nodes.count; i++) {
        const struct span *node = &profile->nodes.items[i];
        int64_t time = times[node->name];
        if (time == UNKNOWN)
            continue;
        times[node->name] = UNKNOWN;
        struct work work = {.kind = WORK_LAYER, .bytes = UNKNOWN, .name = node->name};
        struct summary_row row = {
            .provider = node->provider,
            .bytes = UNKNOWN,
            .timing = timing_of_total(run->benchmark.query_count, time > 0 ? time : 0)};
        has_gpu_nodes |= node->provider == PROVIDER_CUDA || node->provider == PROVIDER_TENSORRT;
        ok = run_intern_work(run, &work, &row.subject, err) &&
             ARRAY_PUSH(&run->summary.work, err, row);
    }
    free(times);
    run->summary.layer_kind = LAYERS_OF_ONNX;
    return ok && (!has_gpu_nodes || run_warn(run, err,
                                             "ONNX Runtime times nodes on the host, so a node "
                                             "that waits for the GPU holds the time of those "
                                             "before it; `cudelta record` times the kernels"));
}

static bool recognises(const struct input *input)
{
    const char *head = json_head(input, "[{\"");
    return head && text_contains(head, "\"Session\"") &&
           (text_contains(head, "\"session_initialization\"") ||
            text_contains(head, "\"model_run\""));
}

static bool import(struct input *input, const struct load_options *options, struct run_set *runs,
                   struct error *err)
{
    static const struct json_visitor visitor = {visit, key_texts, KEY_LIMIT};
    struct run *run = run_set_add(runs, input_name(input), "ONNX Runtime profile", err);
    struct profile profile = {.run = run};
    bool ok = run && json_read(input, options->run_number, &visitor, &profile, run, err) &&
              (profile.runs.count > 0 ||
               FAIL(err, "this ONNX Runtime profile holds no whole run of the model; call run() "
                         "before end_profiling()")) &&
              add_queries(&profile, err) && add_nodes(&profile, err) &&
              run_set_fact(run, err, FACT_TOOL, "onnxruntime");
    ARRAY_FREE(&profile.nodes);
    ARRAY_FREE(&profile.runs);
    return ok;
}

const struct importer onnxruntime_importer = {recognises, import, .picks_run = true};
