/* Time by function and its like, on made-up runs whose stacks and readings are known. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/account/account.h"
#include "analyzer/rules/changes.h"
#include "common/own_code.h"
#include "tests/support/check.h"

enum { US = 1000, STEPS = 60, READING_NS = 500 * US, MAIN = 0, HELPER = 1 };

static struct error err;

struct script {
    struct run *run;
    int64_t now;
    uint32_t correlation;
    int step;
};

static uint32_t text(struct run *run, const char *string)
{
    uint32_t id;
    assert_true(run_intern_string(run, string, strlen(string), &id, &err));
    return id;
}

/* "FILE:FUNCTION:LINE", outermost first, with spaces between. */
static uint32_t stack(struct run *run, const char *frames)
{
    uint32_t id = NO_ID;
    char file[80], function[80], line[8];
    for (int used; sscanf(frames, " %79[^:]:%79[^:]:%7[0-9]%n", file, function, line, &used) == 3;
         frames += used) {
        struct frame frame = {text(run, file), text(run, function),
                              (uint32_t)strtoul(line, NULL, 10), id,
                              .is_own = is_own_code(file, false)};
        size_t length;
        const char *package = code_package(file, &length);
        assert_true(run_intern_string(run, package, length, &frame.package, &err));
        assert_true(run_intern_frame(run, frame, &id, &err));
    }
    return id;
}

static void call(struct script *script, const char *name, int64_t ns, const char *frames)
{
    struct run *run = script->run;
    struct api_call made = {script->now, script->now + ns, .correlation = ++script->correlation};
    assert_true(run_intern_api(run, name, strlen(name), &made.api, &err));
    assert_true(api_calls_push(&run->calls, &made, &err));
    /* Only every third step is sampled. */
    if (script->step % 3 == 0)
        assert_true(
            ARRAY_PUSH(&run->stack_marks, &err,
                       (struct stack_mark){made.start, 0, made.correlation, stack(run, frames)}));
    script->now = made.end;
}

/* Work of the last call. */
static void run_kernel(struct script *script, const char *kernel, int64_t us)
{
    struct run *run = script->run;
    struct gpu_op op = {script->now, script->now + us * US + script->step % 5,
                        .correlation = script->correlation};
    assert_true(run_intern_work(run, &(struct work){.kind = WORK_KERNEL, .name = text(run, kernel)},
                                &op.work, &err));
    assert_true(gpu_ops_push(&run->ops, &op, &err));
    script->now = op.end;
}

static void launch(struct script *script, const char *kernel, int64_t us, const char *frames)
{
    call(script, "cudaLaunchKernel", US, frames);
    run_kernel(script, kernel, us);
}

static void read_thread(struct script *script, uint32_t thread, enum thread_state state, int64_t us,
                        const char *frames)
{
    uint32_t count = (uint32_t)(us * US / READING_NS), joined = state == THREAD_RUNNING ? 1 : count;
    for (uint32_t i = 0; i < count; i += joined)
        assert_true(ARRAY_PUSH(&script->run->host_samples, &err,
                               (struct host_sample){script->now + (int64_t)i * READING_NS + 1,
                                                    (int64_t)joined * READING_NS, joined, thread,
                                                    stack(script->run, frames), .state = state}));
}

static void host(struct script *script, enum thread_state state, int64_t us, const char *frames)
{
    read_thread(script, MAIN, state, us, frames);
    script->now += us * US;
}

static struct {
    struct run_set runs[SIDE_COUNT];
    struct digest_set digests[SIDE_COUNT];
    struct comparison *comparison;
    struct diff_findings findings;
} diff;

static void record(int side, void (*step)(struct script *, bool))
{
    struct run *run = run_set_add(&diff.runs[side], "run", "test", &err);
    uint32_t id;
    assert_non_null(run);
    run->holds = HOLDS_KERNELS | HOLDS_COPIES | HOLDS_CALLS | HOLDS_TIMELINE;
    assert_true(ARRAY_PUSH(&run->processes, &err, (struct process){1, UNKNOWN, UNKNOWN, 0, 0}));
    assert_true(ARRAY_PUSH(&run->devices, &err, (struct device){0}));
    assert_true(run_intern_stream(run, (struct stream){0}, &id, &err));
    assert_true(run_intern_thread(run, (struct thread){0, 1}, &id, &err));
    assert_true(run_intern_thread(run, (struct thread){0, 2}, &id, &err));
    assert_true(run_set_fact(run, &err, "package.models", "%d", side));
    assert_true(run_set_fact(run, &err, "package.jax", "%d", side));
    for (struct script script = {run, US, 0, 0}; script.step < STEPS; script.step++) {
        step(&script, side == SIDE_B);
        call(&script, "cudaDeviceSynchronize", US, "run.py:main:9");
    }
    assert_true(run_finish(run, &err));
}

static const struct breakdown_row *compare(void (*step)(struct script *, bool))
{
    struct plan_options options = plan_defaults();
    record(SIDE_A, step);
    record(SIDE_B, step);
    assert_true(digests_make(diff.digests, diff.runs, SIDE_COUNT, &options, &err));
    diff.comparison = comparison_new(
        diff.digests, &(struct comparison_options){.parameters = options.parameters}, &err);
    assert_non_null(diff.comparison);
    assert_true(diff_findings_of(&diff.findings, diff.comparison, &err));
    return diff.findings.functions.rows;
}

static int forget(void **state)
{
    (void)state;
    diff_findings_free(&diff.findings);
    comparison_free(diff.comparison);
    for (int side = 0; side < SIDE_COUNT; side++) {
        digest_set_free(&diff.digests[side]);
        run_set_free(&diff.runs[side]);
    }
    memset(&diff, 0, sizeof diff);
    return 0;
}

static void check_row(const struct breakdown_row *row, const char *function, uint32_t line,
                      double us)
{
    assert_string_equal(row->subject->name, function);
    assert_int_equal(row->subject->line, line);
    assert_true(row->changed);
    assert_true(fabs(row_delta_ns(row) / US - us) < 0.03 * fabs(us));
}

#define MODELS "/site-packages/models/llama.py:"
#define TORCH " /site-packages/torch/nn/modules/module.py:_call_impl:5 "

/* B renames its loop, moves its lines, and launches the same kernel from one more function. */
static void upgrade(struct script *script, bool is_b)
{
    launch(script, "gemm", 3000,
           is_b ? "run.py:main:7 " MODELS "sample:40" TORCH MODELS "attend:90" TORCH
                : "run.py:main:7 " MODELS "search:30" TORCH MODELS "attend:80" TORCH);
    launch(script, "add", 500, "run.py:main:8");
    for (int i = 0; is_b && i < 2; i++)
        launch(script, i ? "add" : "fill", 1000,
               "run.py:main:7 " MODELS "sample:40 " MODELS "mask:60" TORCH);
}

static void the_deepest_function_that_holds_the_change_leads(void **state)
{
    (void)state;
    const struct breakdown_row *rows = compare(upgrade);
    check_row(&rows[0], "mask", 60, 2000);
    assert_int_equal(context_place(rows[0].subject).site.line, 7);
    assert_false(rows[1].changed);
    assert_int_equal(diff.findings.leading.level, LEVEL_FUNCTION);
    assert_string_equal(diff.findings.differences.items[0].key, "package.models");
    assert_true(diff.findings.differences.items[0].suspect);
    assert_false(diff.findings.differences.items[1].suspect);
}

static void slow_helpers(struct script *script, bool is_b)
{
    for (int i = 0; i < 8; i++) {
        char frames[80];
        snprintf(frames, sizeof frames, "run.py:main:3 run.py:encode:20 run.py:helper%d:%d", i,
                 30 + i);
        host(script, THREAD_RUNNING, is_b ? 1500 : 500, frames);
    }
    host(script, THREAD_RUNNING, 3000, "run.py:main:4 run.py:other:50");
    launch(script, "gemm", 3000, "run.py:main:7");
}

static void a_change_spread_over_helpers_is_their_callers(void **state)
{
    (void)state;
    check_row(compare(slow_helpers), "encode", 20, 8000);
}

static void all_slower(struct script *script, bool is_b)
{
    for (char name[] = "k0"; name[1] < '8'; name[1]++)
        launch(script, name, is_b ? 1500 : 1000, "run.py:main:7 run.py:model:20");
}

static void a_uniform_slowdown_is_not_explained_by_its_caller(void **state)
{
    (void)state;
    compare(all_slower);
    assert_int_equal(diff.findings.leading.level, LEVEL_KERNEL);
}

static void wait_as(struct script *script, enum thread_state state, int64_t us)
{
    read_thread(script, HELPER, THREAD_SLEEPING, us, "run.py:flush:70");
    host(script, state, us, "run.py:main:3 run.py:fetch:60");
    launch(script, "gemm", 2000, "run.py:main:7");
}

static void on_a_lock(struct script *script, bool is_b)
{
    wait_as(script, THREAD_BLOCKED_ON_LOCK, is_b ? 9000 : 3000);
}

static void on_a_camera(struct script *script, bool is_b)
{
    wait_as(script, THREAD_BLOCKED_ON_DEVICE, is_b ? 9000 : 3000);
}

static void a_lock_is_the_programs_own_time(void **state)
{
    (void)state;
    check_row(compare(on_a_lock), "flush", 70, 6000);
    assert_int_equal(diff.comparison->verdict, VERDICT_SLOWER);
}

static void a_camera_is_waiting(void **state)
{
    (void)state;
    compare(on_a_camera);
    assert_int_equal(diff.comparison->doubt, DOUBT_WAITING);
}

static void more_waits(struct script *script, bool is_b)
{
    launch(script, "gemm", 2000, "run.py:main:7");
    for (int i = 0; is_b && i < 3; i++)
        call(script, "cudaStreamSynchronize", INT64_C(100) * US, "run.py:main:7 run.py:check:33");
    launch(script, "add", 500, "run.py:main:8");
}

static void new_waits_get_their_line(void **state)
{
    (void)state;
    compare(more_waits);
    const struct more_calls *more = &diff.findings.more_waits;
    assert_int_equal(llround(more->calls[SIDE_B] - more->calls[SIDE_A]), 3);
    assert_int_equal(context_place(more->leaf).site.line, 33);
    assert_null(diff.findings.more_copies.leaf);
}

static void native(struct script *script, bool is_b)
{
    launch(script, "gemm", 3000, "app:main:0 app:solve:0 app:__device_stub__Z4gemmv:0");
    launch(script, "fill", is_b ? 2500 : 500,
           "app:main:0 app:clear:0 app:__device_stub__Z4fillv:0");
}

static void nvccs_stub_of_a_kernel_explains_nothing(void **state)
{
    (void)state;
    check_row(compare(native), "clear", 0, 2000);
}

static void capture(struct script *script, const char *second)
{
    call(script, "cudaLaunchKernel", US, "run.py:main:3 " MODELS "attend:80");
    call(script, "cudaLaunchKernel", US, second);
    call(script, "cudaLaunchKernel", US, "run.py:main:3 " MODELS "project:95");
    call(script, "cudaGraphInstantiateWithFlags", US, "run.py:main:4");
}

/* One kernel comes twice, and only its first launch gets slower. */
static void graph(struct script *script, bool is_b)
{
    for (int i = 0; script->step == 0 && i < 2; i++)
        capture(script, "run.py:main:3 " MODELS "mask:60");
    call(script, "cudaGraphLaunch", US, "run.py:main:7 run.py:replay:20");
    run_kernel(script, "gemm", is_b ? 5000 : 3000);
    run_kernel(script, "fill", 500);
    run_kernel(script, "gemm", 3000);
    launch(script, "argmax", 100, "run.py:main:8");
}

static void a_graphs_kernels_have_the_stacks_that_captured_them(void **state)
{
    (void)state;
    const struct breakdown_row *rows = compare(graph);
    check_row(&rows[0], "attend", 80, 2000);
    assert_int_equal(context_place(rows[0].subject).site.line, 3);
}

static void two_graphs(struct script *script, bool is_b)
{
    if (script->step == 0)
        capture(script, "run.py:main:3 " MODELS "rotate:70");
    graph(script, is_b);
}

static void graphs_that_cannot_be_told_apart_keep_their_launch(void **state)
{
    (void)state;
    check_row(compare(two_graphs), "replay", 20, 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_deepest_function_that_holds_the_change_leads, forget),
        cmocka_unit_test_teardown(a_change_spread_over_helpers_is_their_callers, forget),
        cmocka_unit_test_teardown(a_uniform_slowdown_is_not_explained_by_its_caller, forget),
        cmocka_unit_test_teardown(a_lock_is_the_programs_own_time, forget),
        cmocka_unit_test_teardown(a_camera_is_waiting, forget),
        cmocka_unit_test_teardown(new_waits_get_their_line, forget),
        cmocka_unit_test_teardown(nvccs_stub_of_a_kernel_explains_nothing, forget),
        cmocka_unit_test_teardown(a_graphs_kernels_have_the_stacks_that_captured_them, forget),
        cmocka_unit_test_teardown(graphs_that_cannot_be_told_apart_keep_their_launch, forget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
