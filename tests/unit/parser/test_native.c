/* What the encoder is given, the importer gives back. */
#include <stdio.h>

#include "common/own_code.h"
#include "tests/support/check.h"
#include "tests/support/trace_builder.h"

static struct built_trace trace;
static struct run_set runs;
static struct trace_encoder *encoder;

static int set_up(void **state)
{
    (void)state;
    encoder = trace_test_encoder(1, 1, 100);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    trace_encoder_free(encoder);
    built_trace_free(&trace);
    run_set_free(&runs);
    return 0;
}

static const struct run *load(void)
{
    assert_ok(trace_test_load(trace.bytes.items, trace.bytes.count, &runs));
    return runs.items[0];
}

static const struct run *end_and_load(int64_t steady)
{
    built_trace_seal(&trace, encoder, steady, true);
    return load();
}

static void assert_gap(const struct run *run, int64_t start, int64_t end, const char *reason)
{
    assert_int_equal(run->gaps.count, 1);
    assert_int_equal(run->gaps.items[0].start - WALL_OFFSET, start);
    assert_int_equal(run->gaps.items[0].end - WALL_OFFSET, end);
    assert_contains(run_string(run, run->gaps.items[0].reason), reason);
}

/* Of any size up to 2^32, so that every plane and predictor is tried. */
static uint32_t scatter(uint32_t i, uint32_t salt)
{
    uint64_t mixed = (i * UINT64_C(8) + salt + 1) * 0x9e3779b97f4a7c15ULL;
    mixed = (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9ULL;
    return (uint32_t)(mixed >> 32) >> (mixed >> 20) % 32;
}

static int64_t scattered_start(uint32_t i)
{
    return (i + 1) * MS + scatter(i, 0) % MS;
}

static void test_many_irregular_launches_come_back_exactly(void **state)
{
    (void)state;
    enum { COUNT = 100000 };
    char name[32];
    for (uint32_t n = 0; n < COUNT; n++) {
        uint32_t i = n ^ 3;
        int64_t start = scattered_start(i);
        snprintf(name, sizeof name, "kernel%u", scatter(i, 1) % 2000);
        trace_add_op(encoder,
                     &(struct trace_op){start, start + scatter(i, 2), UINT32_MAX - i, i % 3,
                                        scatter(i, 3), .name = name, .grid = {i % 5}});
        trace_add_call(encoder, &(struct trace_call){start - 9, start + scatter(i, 4), "cuLaunch",
                                                     scatter(i, 5), UINT32_MAX - i});
        if (trace_encoder_is_full(encoder))
            built_trace_seal(&trace, encoder, start, false);
    }
    const struct run *run = end_and_load(200 * SECOND);
    assert_true(trace.chunk_ends.count > 2);
    assert_false(run->cut_short);
    assert_int_equal(run->ops.count, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        int64_t start = scattered_start(i) + WALL_OFFSET;
        const struct work *work = run_work(run, run->ops.work[i]);
        const struct stream *stream = run_stream(run, run->ops.stream[i]);
        snprintf(name, sizeof name, "kernel%u", scatter(i, 1) % 2000);
        assert_int_equal(run->ops.start[i], start);
        assert_int_equal(run->ops.end[i], start + scatter(i, 2));
        assert_string_equal(run_string(run, work->name), name);
        assert_int_equal(work->shape.grid[0], i % 5);
        assert_int_equal(stream->number, scatter(i, 3));
        assert_int_equal(run->devices.items[stream->device].number, i % 3);
        assert_int_equal(run->ops.call[i], i);
        assert_int_equal(run->calls.start[i], start - 9);
        assert_int_equal(run->calls.end[i], start + scatter(i, 4));
        assert_int_equal(run_thread(run, run->calls.thread[i])->number, scatter(i, 5));
    }
}

static void test_an_encoder_that_is_never_sealed_counts_what_it_drops(void **state)
{
    (void)state;
    enum { COUNT = 100000 };
    for (uint32_t i = 1; i <= COUNT; i++)
        trace_test_launch(encoder, "k", i, i * MS, 10);
    trace_add_losses(encoder, 5, 2);
    trace_add_op(encoder, &(struct trace_op){.start = 0, .end = 0});
    trace_add_call(encoder, &(struct trace_call){.start = 9, .end = 8});
    const struct run *run = end_and_load(200 * SECOND);
    assert_true(run->ops.count < COUNT);
    assert_int_equal(run->ops.count + run->calls.count + run->dropped_records, 2 * COUNT + 5);
    assert_int_equal(run->untimed_records, 4);
    assert_gap(run, ((int64_t)run->calls.count + 1) * MS, (COUNT + 1) * MS + 10, "no room");
}

static void test_run_ids_are_repeats_and_processes_share_a_run(void **state)
{
    (void)state;
    struct trace_encoder *others[] = {trace_test_encoder(2, 1, 100), trace_test_encoder(1, 2, 100)};
    trace_test_launch(encoder, "k", 1, 10 * MS, 10);
    trace_test_launch(encoder, "k", 2, 20 * MS, 10);
    trace_add_fact(encoder, "python", "3.8");
    built_trace_seal(&trace, encoder, SECOND, true);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        /* This host booted 500 s earlier. */
        trace_test_launch(others[i], "k", 1, 500 * SECOND + 15 * MS, 10);
        trace_add_fact(others[i], "python", "3.12");
        built_trace_seal_at(&trace, others[i],
                            (struct trace_clocks){WALL_OFFSET + SECOND, 501 * SECOND}, true);
        trace_encoder_free(others[i]);
    }
    const struct run *run = load();
    assert_int_equal(runs.count, 2);
    assert_string_equal(runs.items[1]->id, "0000000000000002");
    assert_int_equal(runs.items[1]->ops.count, 1);
    assert_int_equal(run->processes.count, 2);
    assert_int_equal(run->ops.count, 3);
    assert_int_equal(run->ops.start[1] - WALL_OFFSET, 16 * MS);
    assert_int_equal(run_stream(run, run->ops.stream[1])->process, 1);
    assert_int_equal(run->ops.call[1], 1);
    assert_string_equal(run_fact(run, "python"), "3.8");
}

/* One launch a second, each in its own chunk. The bits of `lost` say which never reach the file. */
static const struct run *load_with_lost_chunks(unsigned lost)
{
    for (uint32_t i = 0; i < 5; i++) {
        trace_test_launch(encoder, "k", i + 1, i * SECOND + 100 * MS, MS);
        built_trace_seal(lost >> i & 1 ? NULL : &trace, encoder, (i + 1) * SECOND, i == 4);
    }
    const struct run *run = load();
    assert_int_equal(run->ops.count, 5 - __builtin_popcount(lost));
    assert_true(run->cut_short);
    return run;
}

static void test_a_lost_chunk_is_a_gap_of_its_span(void **state)
{
    (void)state;
    const struct run *run = load_with_lost_chunks(1 << 2);
    assert_gap(run, 2100 * MS, 2102 * MS, "lost");
    assert_true(run->holds & HOLDS_STARTUP);
}

static void test_several_lost_chunks_are_one_wide_gap(void **state)
{
    (void)state;
    assert_gap(load_with_lost_chunks(3 << 2), 1100 * MS, 5 * SECOND, "lost");
}

static void test_lost_first_chunks_take_the_start_up_with_them(void **state)
{
    (void)state;
    const struct run *run = load_with_lost_chunks(3);
    assert_gap(run, MS, 3 * SECOND, "lost");
    assert_false(run->holds & HOLDS_STARTUP);
}

static void test_a_missing_end_is_a_gap_after_the_last_work(void **state)
{
    (void)state;
    const struct run *run = load_with_lost_chunks(1 << 4);
    assert_gap(run, 3102 * MS, 4 * SECOND, "cut short");
    assert_contains(run->warnings.items[0], "process 100 was cut short");
}

static void test_a_planned_window_is_complete_without_a_start_up(void **state)
{
    (void)state;
    trace_set_process(encoder, &(struct trace_process){.holds = TRACE_HOLDS_KERNELS});
    const struct run *run = end_and_load(SECOND);
    assert_false(run->cut_short);
    assert_int_equal(run->holds, HOLDS_KERNELS | HOLDS_TIMELINE);
}

static void test_damage_in_one_repeat_leaves_the_others_complete(void **state)
{
    (void)state;
    for (uint64_t id = 2; id <= 4; id++) {
        struct trace_encoder *repeat = trace_test_encoder(id, 1, 100);
        built_trace_seal(&trace, repeat, SECOND, false);
        built_trace_seal(&trace, repeat, 2 * SECOND, true);
        trace_encoder_free(repeat);
    }
    trace.bytes.items[trace.chunk_ends.items[1] + 20] ^= 1;
    load();
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(runs.items[i]->cut_short, i == 1);
}

static void test_ranges_outlast_chunks(void **state)
{
    (void)state;
    trace_add_range(encoder, &(struct trace_range){10 * MS, 0, "main", 1, true});
    trace_add_range(encoder, &(struct trace_range){20 * MS, 0, "epoch", 1, true});
    built_trace_seal(&trace, encoder, SECOND, false);
    trace_add_range(encoder, &(struct trace_range){10 * MS, 0, "main", 1, true});
    trace_add_range(encoder, &(struct trace_range){20 * MS, 1500 * MS, "epoch", 1, false});
    const struct run *run = end_and_load(2 * SECOND);
    assert_int_equal(run->ranges.count, 2);
    assert_int_equal(run->ranges.items[0].end - WALL_OFFSET, 2 * SECOND);
    assert_int_equal(run->ranges.items[1].end - WALL_OFFSET, 1500 * MS);
    assert_int_equal(run->ranges.items[1].parent, 0);
}

static void test_a_range_whose_end_was_lost_is_left_out(void **state)
{
    (void)state;
    trace_add_range(encoder, &(struct trace_range){20 * MS, 0, "epoch", 1, true});
    built_trace_seal(&trace, encoder, SECOND, false);
    trace_add_range(encoder, &(struct trace_range){20 * MS, 1500 * MS, "epoch", 1, false});
    built_trace_seal(NULL, encoder, 2 * SECOND, false);
    assert_int_equal(end_and_load(3 * SECOND)->ranges.count, 0);
}

/* A launch every 100 ms for 4 s, which reaches its chunk 200 ms late. The step comes at 1.55 s. */
static void check_wall_clock_step(int64_t step)
{
    set_up(NULL);
    trace_set_process(encoder,
                      &(struct trace_process){.start = UNKNOWN, .clock = TRACE_CLOCK_WALL});
    for (int64_t now = 0; now <= 4200 * MS; now += 100 * MS) {
        int64_t time = now - 200 * MS;
        if (time > 0)
            trace_test_launch(encoder, "k", time / MS,
                              WALL_OFFSET + time + (time > 1550 * MS ? step : 0), MS);
        struct trace_clocks clocks = {WALL_OFFSET + now + (now > 1550 * MS ? step : 0), now};
        if (now % SECOND == 0 || now == 4200 * MS)
            built_trace_seal_at(&trace, encoder, clocks, now == 4200 * MS);
    }
    const struct run *run = load();
    assert_int_equal(run->ops.count, 40);
    assert_gap(run, 802 * MS, 2 * SECOND, "clock");
    for (size_t i = 0; i < run->ops.count; i++) {
        int64_t start = run->ops.start[i] - WALL_OFFSET;
        assert_int_equal(run->ops.end[i] - run->ops.start[i], MS);
        if (i < 8 || i >= 19 || llabs(step) > 2 * SECOND)
            assert_int_equal(start, ((int64_t)i + 1) * 100 * MS + MS);
        else
            assert_in_range(start, 802 * MS, 2010 * MS);
    }
    tear_down(NULL);
}

static void test_a_step_of_the_wall_clock_moves_nothing_outside_its_gap(void **state)
{
    (void)state;
    const int64_t steps[] = {3600 * SECOND, -3600 * SECOND, 86400 * SECOND * 365, 330 * MS,
                             -330 * MS};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        check_wall_clock_step(steps[i]);
}

static void test_events_on_the_steady_clock_ignore_the_wall_clock(void **state)
{
    (void)state;
    built_trace_seal(&trace, encoder, SECOND, false);
    trace_test_launch(encoder, "k", 1, 1500 * MS, MS);
    built_trace_seal_at(&trace, encoder, (struct trace_clocks){5, 2 * SECOND}, true);
    const struct run *run = load();
    assert_int_equal(run->ops.start[0] - WALL_OFFSET, 1501 * MS);
    assert_int_equal(run->gaps.count + run->warnings.count, 0);
}

static void test_the_site_is_the_innermost_frame_of_the_users_own(void **state)
{
    (void)state;
    const struct trace_frame stack[] = {
        {.file = "/env/lib/python3.8/site-packages/torch/nn/modules/conv.py",
         .function = "forward",
         .line = 440},
        {.file = "<frozen importlib._bootstrap>", .function = "_load", .line = 3},
        {.file = "/app/model.py", .function = "detect", .line = 12},
        {.file = "/app/main.py", .function = "<module>", .line = 80},
    };
    for (uint32_t i = 1; i <= 3; i++)
        trace_test_launch(encoder, "k", i, i * MS, 10);
    trace_test_site(encoder, 1, stack, 4);
    trace_test_site(encoder, 2, stack, 2);
    const struct run *run = end_and_load(SECOND);
    assert_int_equal(run_site(run, run->calls.site[0])->line, 12);
    assert_int_equal(run_site(run, run->calls.site[1])->line, 440);
    assert_int_equal(run->calls.site[2], NO_ID);

    static const char *const packages[] = {"torch", "python", "", ""};
    uint32_t id = run->calls.frame[0];
    for (size_t i = 0; i < COUNT_OF(stack); i++, id = run_frame(run, id)->caller) {
        assert_int_equal(run_frame(run, id)->line, stack[i].line);
        assert_int_equal(run_frame(run, id)->is_own, i >= 2);
        assert_string_equal(run_string(run, run_frame(run, id)->package), packages[i]);
    }
    assert_int_equal(id, NO_ID);
}

static void test_readings_keep_their_stacks(void **state)
{
    (void)state;
    struct trace_frame frame = {"conv.py", "forward", 440, TRACE_OWNER_LIBRARY, "Conv2d", "torch"};
    struct trace_reading late = {5 * MS, MS, 1, 7, THREAD_RUNNING, ACTIVITY_IMPORT, true};
    struct trace_reading early = {2 * MS, 3 * MS, 4, 8, THREAD_STATE_COUNT, ACTIVITY_NONE, false};
    trace_add_reading(encoder, &late, trace_add_frame(encoder, &frame, 0));
    trace_add_reading(encoder, &early, 0);
    const struct run *run = end_and_load(SECOND);
    const struct host_sample *samples = run->host_samples.items;
    assert_int_equal(run->host_samples.count, 2);
    assert_int_equal(samples[0].time + samples[0].duration, samples[1].time);
    assert_int_equal(samples[0].readings, 4);
    assert_int_equal(samples[0].frame, NO_ID);
    assert_int_equal(samples[0].state, THREAD_UNKNOWN);
    assert_int_equal(run_thread(run, samples[1].thread)->number, 7);
    assert_true(samples[1].is_worker && samples[1].activity == ACTIVITY_IMPORT);
    const struct frame *read = run_frame(run, samples[1].frame);
    assert_false(read->is_own);
    assert_string_equal(run_string(run, read->module), "Conv2d");
    assert_string_equal(run_string(run, read->package), "torch");
}

static void test_own_code_is_told_from_libraries(void **state)
{
    (void)state;
    static const struct {
        const char *file;
        bool is_native, is_own;
    } cases[] = {
        {"infer.py", false, true},
        {"/usr/lib/myapp/main.py", false, true},
        {"/home/me/lib/python/tools.py", false, true},
        {"<stdin>", false, true},
        {"/usr/lib/python3.10/threading.py", false, false},
        {"/usr/local/lib/python3.8/dist-packages/cv2/data.py", false, false},
        {"site-packages/torch/_ops.py", false, false},
        {"/tmp/torchinductor_me/ab/cab3.py", false, false},
        {"<eval_with_key>.3", false, false},
        {"/opt/app/detector", true, true},
        {"/opt/app/libcamera_kernels.so", true, true},
        {"/opt/app/python_bridge.so", true, true},
        {"/opt/app/libcuda_kernels.so", true, true},
        {"/opt/app/libtorch_myops.so", true, true},
        {"/opt/app/libc2f.so", true, true},
        {"/opt/app/ld_solver", true, true},
        {"/opt/app/ld-linux-x86-64.so.2", true, false},
        {"/opt/app/libc10_cuda.so", true, false},
        {"/opt/app/libgomp-a34b3233.so.1", true, false},
        {"/opt/app/libtorch_cuda.so", true, false},
        {"libcudart.so.10.2", true, false},
        {"/usr/bin/python3.8", true, false},
        {"/usr/lib/aarch64-linux-gnu/libgstreamer-1.0.so.0", true, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (is_own_code(cases[i].file, cases[i].is_native) != cases[i].is_own)
            fail_msg("%s", cases[i].file);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_many_irregular_launches_come_back_exactly),
        TEST(test_an_encoder_that_is_never_sealed_counts_what_it_drops),
        TEST(test_run_ids_are_repeats_and_processes_share_a_run),
        TEST(test_a_lost_chunk_is_a_gap_of_its_span),
        TEST(test_several_lost_chunks_are_one_wide_gap),
        TEST(test_lost_first_chunks_take_the_start_up_with_them),
        TEST(test_a_missing_end_is_a_gap_after_the_last_work),
        TEST(test_a_planned_window_is_complete_without_a_start_up),
        TEST(test_damage_in_one_repeat_leaves_the_others_complete),
        TEST(test_ranges_outlast_chunks),
        TEST(test_a_range_whose_end_was_lost_is_left_out),
        cmocka_unit_test(test_a_step_of_the_wall_clock_moves_nothing_outside_its_gap),
        TEST(test_events_on_the_steady_clock_ignore_the_wall_clock),
        TEST(test_the_site_is_the_innermost_frame_of_the_users_own),
        TEST(test_readings_keep_their_stacks),
        cmocka_unit_test(test_own_code_is_told_from_libraries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
