#include <string.h>

#include "common/facts.h"
#include "parser/formats/json/reader.h"
#include "parser/input/limits.h"
#include "tests/support/workspace.h"

#define NEW "kineto/pytorch-2.json"
#define KERNEL "void mul<float>(float*)"

static const struct run *try(const char *text)
{
    workspace_write("trace.json", text);
    return workspace_try("trace.json");
}

static const struct run *load(const char *text)
{
    workspace_write("trace.json", text);
    return workspace_load("trace.json");
}

static const char *repeated(char letter, size_t count)
{
    char *text = arena_new(&space.arena, count + 1, 1, &test_error);
    assert_ok(text);
    return memset(text, letter, count);
}

static const char *first_kernel(const struct run *run)
{
    assert_true(run->ops.count > 0);
    return run_string(run, run_work(run, run->ops.work[0])->name);
}

static const struct site *site_of(const struct run *run, size_t op)
{
    assert_int_not_equal(run->calls.site[run->ops.call[op]], NO_ID);
    return run_site(run, run->calls.site[run->ops.call[op]]);
}

static void numbers_are_exact(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int shift;
        int64_t value;
    } cases[] = {
        {"1712195495123456.789", 3, 1712195495123456789},
        {"1.7121954951234568e15", 3, 1712195495123456800},
        {"0.0005", 3, 1},
        {"0.0004", 3, 0},
        {"-2.5", 3, -2500},
        {"8e-05", 6, 80},
        {"5E-1", 0, 1},
        {"5e-2", 0, 0},
        {"12", 0, 12},
        {"0e999999999999", 0, 0},
        {"1e19", 0, UNKNOWN},
        {"", 0, UNKNOWN},
        {"stream 7", 0, UNKNOWN},
        {"0x10", 0, UNKNOWN},
        {"1e", 0, UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct json_value value = {.text = cases[i].text, .length = strlen(cases[i].text)};
        assert_int_equal(json_scaled(&value, cases[i].shift), cases[i].value);
    }
}

static void a_new_trace_gives_its_gpu_work(void **state)
{
    (void)state;
    const struct run *run = load(fixture_text(NEW));
    assert_int_equal(run->ops.count, 3);
    assert_int_equal(run->ops.start[0], 7338146100240123);
    assert_int_equal(run->ops.end[0] - run->ops.start[0], 1759);
    assert_string_equal(first_kernel(run), KERNEL);
    struct launch_shape shape = {{8, 2, 1}, {128, 1, 1}, 24, 512};
    assert_memory_equal(&run_work(run, run->ops.work[0])->shape, &shape, sizeof shape);
    struct work copy = {.bytes = 256,
                        .kind = WORK_COPY,
                        .direction = COPY_DEVICE_TO_HOST,
                        .source = MEMORY_DEVICE,
                        .destination = MEMORY_PAGEABLE};
    assert_memory_equal(run_work(run, run->ops.work[1]), &copy, sizeof copy);
    assert_int_equal(run_work(run, run->ops.work[2])->kind, WORK_MEMSET);
    assert_int_equal(run->holds, HOLDS_TIMELINE | HOLDS_KERNELS | HOLDS_COPIES | HOLDS_CALLS);
    assert_int_equal(run->devices.count, 1);
    assert_int_equal(run->devices.items[0].max_warps, 48);
    assert_fact(run, FACT_GPU, "NVIDIA L4");
    assert_fact(run, FACT_CUDA_RUNTIME, "12.4");
    assert_int_equal(run->processes.items[0].rank, 0);
    assert_int_equal(run->epoch, 1700000000000000000);
    assert_string_equal(warnings_of(run), "");
}

static void a_new_trace_gives_its_host_side(void **state)
{
    (void)state;
    const struct run *run = load(fixture_text(NEW));
    const struct range *range = &run->ranges.items[run->calls.range[run->ops.call[0]]];
    assert_string_equal(run_string(run, range->name), "aten::mul");
    assert_int_equal(range->kind, RANGE_OPERATOR);
    assert_string_equal(run_string(run, run->ranges.items[range->parent].name), "ProfilerStep#3");
    assert_int_equal(run->ranges.count, 2);
    assert_string_equal(run_string(run, site_of(run, 0)->file), "infer.py");
    assert_string_equal(run_string(run, site_of(run, 0)->function), "step");
    const struct frame *forward = run_frame(run, run->calls.frame[run->ops.call[0]]);
    assert_string_equal(run_string(run, forward->module), "Linear");
    assert_string_equal(run_string(run, forward->package), "torch");
    assert_true(!forward->is_own && run_frame(run, forward->caller)->is_own);
    assert_string_equal(run_string(run, site_of(run, 1)->file), "torch/cuda/memory.py");
    assert_int_equal(run->pauses.items[0].kind, PAUSE_LOADING);
    assert_int_equal(run->allocations.items[0].memory, MEMORY_PINNED);
}

static void an_old_trace_joins_threads_by_external_id(void **state)
{
    (void)state;
    const struct run *run = load(fixture_text("kineto/pytorch-1.json"));
    assert_int_equal(run->ops.count, 2);
    assert_int_equal(run_stream(run, run->ops.stream[1])->number, 9);
    assert_int_equal(run->calls.range[run->ops.call[0]], 1);
    assert_int_equal(run->ranges.items[0].kind, RANGE_MARKER);
    assert_int_equal(run->ranges.items[1].kind, RANGE_OPERATOR);
    assert_int_equal(site_of(run, 0)->line, 42);
    /* The copy names that operator too, but lies outside it. */
    assert_int_equal(run->calls.range[run->ops.call[1]], NO_ID);
}

static void a_bare_array_is_read_in_any_key_order(void **state)
{
    (void)state;
    const struct run *run =
        load("[{\"args\":{\"name\":\"x\",\"stream\":3},\"dur\":2,\"name\":\"k\",\"ts\":5,"
             "\"cat\":\"kernel\",\"ph\":\"X\"},"
             "{\"dur\":-1,\"name\":\"k\",\"ts\":5,\"cat\":\"kernel\",\"ph\":\"X\"}]");
    assert_string_equal(first_kernel(run), "k");
    assert_int_equal(run->ops.end[0], 7000);
    assert_int_equal(run->untimed_records, 1);
}

static void any_cut_gives_what_came_before(void **state)
{
    (void)state;
    const char *text = fixture_text(NEW);
    size_t first = (size_t)(strstr(text, "{\"ph\": \"X\", \"cat\": \"cpu_op") - text);
    size_t after_kernel = (size_t)(strstr(text, "[128, 1, 1]}}") - text) + strlen("[128, 1, 1]}}");
    for (size_t size = first; size < strlen(text) - 1; size += 7) {
        workspace_write_bytes("trace.json", text, size);
        const struct run *run = workspace_load("trace.json");
        assert_true(run->cut_short);
        assert_contains(warnings_of(run), "cut off");
        assert_int_equal(run->ops.count > 0, size >= after_kernel);
        /* With no GPU events read, it must not pass for a run that had none. */
        assert_int_equal((run->holds & HOLDS_KERNELS) != 0, size >= after_kernel);
        assert_int_equal(run->gaps.count, size >= after_kernel);
    }
}

static void odd_bytes_in_names_are_kept_with_a_warning(void **state)
{
    (void)state;
    const char *names[] = {"a\tb\nc\x1b", "caf\xe9", "\xc3"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct run *run = load(text_with(fixture_text(NEW), KERNEL, names[i]));
        assert_string_equal(first_kernel(run), names[i]);
        assert_contains(warnings_of(run), "control characters or invalid UTF-8");
    }
    assert_string_equal(warnings_of(load(text_with(fixture_text(NEW), KERNEL, "caf\xc3\xa9"))), "");
}

/* The padding moves the faults across the seam between two chunks. */
static void what_printf_makes_of_json_is_mended(void **state)
{
    (void)state;
    const char *text = text_with(fixture_text(NEW), KERNEL, "C:\\users\\x \\\"\\u00e9\\\\");
    text = text_with(text, "\"pid\": 1, \"tid\": 7, \"ts\": 7338146100240.123, \"dur\"",
                     "\"a\": -Infinity, \"b\":nan, \"c\": N/A, \"d\": , \"e\": null, "
                     "\"ts\": 7338146100240.123, \"dur\"");
    size_t offset = (size_t)(strstr(text, "C:") - text);
    for (size_t step = 0; step < 110; step++) {
        const char *padding = repeated('x', ((size_t)128 << 10) - offset - step);
        const struct run *run = load(text_with(text, "hunter2", padding));
        assert_string_equal(first_kernel(run), "C:\\users\\x \"\xc3\xa9\\");
        assert_int_equal(run->ops.count, 3);
    }
}

static void escapes_are_decoded(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a\\/\\b\\f\\n\\r\\tz", "a/\b\f\n\r\tz"},
        {"\\u0041\\u00E9\\u20ac and the rest", "A\xc3\xa9\xe2\x82\xac and the rest"},
        {"\\ud83d\\ude00", "\xf0\x9f\x98\x80"},
        {"\\ud83d\\u0041", "\xed\xa0\xbd\x41"},
        {"\\u12", "\\u12"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(first_kernel(load(text_with(fixture_text(NEW), KERNEL, cases[i][0]))),
                            cases[i][1]);
}

static void bad_json_is_refused(void **state)
{
    (void)state;
    const char *text = fixture_text(NEW);
    assert_fails(try("{\"traceEvents\": [}"), "trace.json: near offset 18: bad JSON");
    static const char *const values[] = {"01",        "1.",     "1e",         "-",    "+1",
                                         "nul",       "x",      "[1,]",       "[,1]", "[1 2]",
                                         "{\"a\" 1}", "{1: 1}", "{\"a\": 1,}"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_fails(try(text_with(text, "\"hunter2\"", values[i])), "bad JSON");
    assert_fails(try("{\"traceEvents\": [{\"ph\""), "cut off before its first event");
    assert_fails(
        try("{\"traceEvents\": [{\"ph\": \"X\", \"cat\": \"v8\", \"ts\": 1, \"dur\": 1}]}"),
        "no events of the PyTorch profiler");
    assert_fails(try(text_with(text, "\"hunter2\"", repeated('[', JSON_DEPTH_LIMIT))),
                 "nests deeper");
    assert_fails(try(text_with(text, KERNEL, repeated('k', NAME_LIMIT + 1))), "a name is longer");
    assert_fails(try(text_with(text, KERNEL, repeated('k', JSON_VALUE_LIMIT + (1 << 20)))),
                 "a value is longer");
}

static void trtexec_layers_are_rows(void **state)
{
    (void)state;
    const char *text = fixture_text("trtexec-json/profile.json");
    const struct run *run = load(text);
    assert_int_equal(run->holds, 0);
    assert_int_equal(run->summary.work.count, 3);
    const struct summary_row *rows = run->summary.work.items;
    assert_int_equal(run_work(run, rows[0].subject)->kind, WORK_LAYER);
    assert_string_equal(run_string(run, run_work(run, rows[0].subject)->name), "conv1 + relu1");
    assert_int_equal(rows[0].timing.count, 4);
    assert_int_equal(rows[0].timing.total, 6000040);
    assert_int_equal(rows[2].timing.total, 80);
    assert_fails(try(text_with(text, "\"count\"", "\"n\"")), "count of iterations");
    assert_fails(try(text_with(text, "6.00004", "9e11")), "timeMs is impossibly large");
}

static void trtexec_queries_are_summarised(void **state)
{
    (void)state;
    const char *text = fixture_text("trtexec-json/times.json");
    const struct benchmark *benchmark = &load(text)->benchmark;
    assert_int_equal(benchmark->query_count, 3);
    assert_int_equal(benchmark->wall_ns, 8000000);
    struct timing compute = {3,       6000000, 2000000, 2000000, 1500000,
                             2500000, 500000,  2500000, 2500000};
    assert_memory_equal(&benchmark->phases[QUERY_COMPUTE], &compute, sizeof compute);
    assert_int_equal(benchmark->phases[QUERY_ENQUEUE].mean, 250000);
    assert_int_equal(load(text_with(text, "h2dMs", "inMs"))->benchmark.phases[QUERY_H2D].mean,
                     125000);
}

static void onnx_nodes_keep_their_provider(void **state)
{
    (void)state;
    const struct run *run = load(text_with(fixture_text("onnxruntime/loop.json"),
                                           "\"Conv\",\"node_index\" : \"3\",\"provider\" : \"CPU",
                                           "\"Conv\",\"provider\" : \"CUDA"));
    assert_int_equal(run->summary.layer_kind, LAYERS_OF_ONNX);
    assert_int_equal(run->summary.work.items[0].provider, PROVIDER_CUDA);
    assert_int_equal(run->summary.work.items[1].provider, PROVIDER_CPU);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(numbers_are_exact),
        WORKSPACE_TEST(a_new_trace_gives_its_gpu_work),
        WORKSPACE_TEST(a_new_trace_gives_its_host_side),
        WORKSPACE_TEST(an_old_trace_joins_threads_by_external_id),
        WORKSPACE_TEST(a_bare_array_is_read_in_any_key_order),
        WORKSPACE_TEST(any_cut_gives_what_came_before),
        WORKSPACE_TEST(odd_bytes_in_names_are_kept_with_a_warning),
        WORKSPACE_TEST(what_printf_makes_of_json_is_mended),
        WORKSPACE_TEST(escapes_are_decoded),
        WORKSPACE_TEST(bad_json_is_refused),
        WORKSPACE_TEST(trtexec_layers_are_rows),
        WORKSPACE_TEST(trtexec_queries_are_summarised),
        WORKSPACE_TEST(onnx_nodes_keep_their_provider),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
