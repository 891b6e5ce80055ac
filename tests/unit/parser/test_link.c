#include "tests/support/workspace.h"

static struct run *new_run(void)
{
    struct run *run = run_set_add(&space.runs, "test", "test", &test_error);
    uint32_t id;
    assert_ok(run && ARRAY_PUSH(&run->processes, &test_error, (struct process){0}) &&
              ARRAY_PUSH(&run->devices, &test_error, (struct device){0}) &&
              run_intern_thread(run, (struct thread){0}, &id, &test_error) &&
              run_intern_stream(run, (struct stream){0}, &id, &test_error) &&
              run_intern_work(run, &(struct work){0}, &id, &test_error) &&
              run_intern_api(run, "cudaLaunchKernel", 16, &id, &test_error));
    return run;
}

static void add_call(struct run *run, int64_t start, int64_t end, uint32_t correlation)
{
    struct api_call call = {start, end, .correlation = correlation};
    assert_ok(api_calls_push(&run->calls, &call, &test_error));
}

static void add_op(struct run *run, int64_t start, uint32_t correlation)
{
    struct gpu_op op = {start, start + 5, .correlation = correlation};
    assert_ok(gpu_ops_push(&run->ops, &op, &test_error));
}

static void a_reused_id_links_to_the_latest_call_before_it(void **state)
{
    (void)state;
    enum { ROUNDS = 4, IDS = 3 };
    struct run *run = new_run();
    for (uint32_t i = 0; i < ROUNDS * IDS; i++) {
        int64_t time = (int64_t)i * 100;
        struct stack_mark mark = {time + 150, 0, i % IDS + 1, 0};
        add_call(run, time, time + 10, mark.correlation);
        add_op(run, time + 150, mark.correlation);
        assert_ok(run_intern_frame(run, (struct frame){.line = i, .caller = NO_ID}, &mark.frame,
                                   &test_error) &&
                  ARRAY_PUSH(&run->stack_marks, &test_error, mark));
    }
    assert_ok(run_finish(run, &test_error));
    for (uint32_t i = 0; i < ROUNDS * IDS; i++) {
        assert_int_equal(run->ops.call[i], i);
        assert_int_equal(run_frame(run, run->calls.frame[i])->line, i);
    }
}

static void work_links_to_the_outer_call_even_if_it_seems_to_start_first(void **state)
{
    (void)state;
    struct run *run = new_run();
    add_call(run, 100, 200, 1);
    add_call(run, 110, 120, 1);
    add_call(run, 130, 140, 1);
    add_call(run, 300, 400, 2);
    add_op(run, 250, 1);
    add_op(run, 290, 2);
    add_op(run, 500, 3);
    assert_ok(run_finish(run, &test_error));
    assert_int_equal(run->ops.call[0], 0);
    assert_int_equal(run->ops.call[1], 3);
    assert_int_equal(run->ops.call[2], NO_ID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_reused_id_links_to_the_latest_call_before_it),
        WORKSPACE_TEST(work_links_to_the_outer_call_even_if_it_seems_to_start_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
