/* Counters and operands from other tools' files, as run_counters and run_operands give them. */
#include <math.h>

#include "analyzer/identity/counters.h"
#include "common/text.h"
#include "tests/support/workspace.h"

#define TRACE_HEADER "Start (ns),Duration (ns),GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Strm,Name\n"
#define MANGLED_BLUR "_ZN5image4blurIfLi3EEEvPKT_PS1_i"

static const struct run *load(const char *name)
{
    workspace_load(name);
    assert_ok(counters_attach(space.runs.items[0], &test_error));
    return space.runs.items[0];
}

static const struct kernel_counters *counters_of_op(const struct run *run, size_t op)
{
    return run_counters(run, run->ops.work[op]);
}

static void each_layout_gives_the_mean_of_a_launch(void **state)
{
    (void)state;
    static const char *const files[] = {"counters/details.txt", "counters/details.csv",
                                        "counters/raw.csv"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        workspace_write("ncu", fixture_text(files[i]));
        const struct run *run = load("ncu");
        const struct kernel_counters *blur = run_counters(run, run->summary.work.items[0].subject);
        assert_true(run->summary.is_replayed);
        assert_non_null(blur);
        assert_int_equal(blur->launches, 2);
        assert_near(blur->ns, 60000, 1);
        assert_near(blur->metrics.dram_bytes, 6e6, 1);
        assert_near(blur->metrics.instructions, 1.3e6, 1);
        assert_near(blur->metrics.occupancy, (0.8 * 30 + 0.4 * 90) / 120, 1e-6);
        assert_true(isnan(blur->metrics.tensor_use));
    }
}

static void counters_join_a_trace_by_name_and_shape(void **state)
{
    (void)state;
    workspace_write("ncu.csv", fixture_text("counters/raw.csv"));
    workspace_write("trace.csv", TRACE_HEADER "1000,500,512,2,1,128,1,1,7," MANGLED_BLUR "\n"
                                              "2000,500,64,1,1,128,1,1,7," MANGLED_BLUR "\n"
                                              "3000,500,512,2,1,128,1,1,7,\"blur<double, 3>()\"\n");
    const struct run *run = load("");
    assert_int_equal(space.runs.count, 1);
    assert_int_equal(run->summary.work.count, 0);
    assert_non_null(counters_of_op(run, 0));
    assert_near(counters_of_op(run, 0)->metrics.l2_bytes, 32000, 1);
    assert_null(counters_of_op(run, 1));
    assert_null(counters_of_op(run, 2));
    assert_true(text_contains(warnings_of(run), "the counters of 1 kernel are left out"));
}

static void nvprof_metrics_need_a_file_with_times(void **state)
{
    (void)state;
    workspace_write("metrics.txt", fixture_text("counters/nvprof.txt"));
    assert_null(workspace_try("metrics.txt"));
    assert_null(workspace_try(""));
    assert_true(text_contains(test_error.message, "no file has their times"));
    workspace_write("trace.csv", TRACE_HEADER "1000,500,512,2,1,128,1,1,7," MANGLED_BLUR "\n");
    const struct run *run = load("");
    const struct kernel_counters *blur = counters_of_op(run, 0);
    assert_non_null(blur);
    assert_near(blur->metrics.occupancy, 0.5, 1e-6);
    assert_near(blur->metrics.l2_bytes, 32000, 1);
    assert_true(isnan(blur->ns));
    assert_string_equal(warnings_of(run), "");
}

static void counters_without_a_shape_join_no_kernel_that_has_two(void **state)
{
    (void)state;
    workspace_write("metrics.txt", fixture_text("counters/nvprof.txt"));
    workspace_write("trace.csv", TRACE_HEADER "1000,500,512,2,1,128,1,1,7," MANGLED_BLUR "\n"
                                              "2000,500,64,1,1,128,1,1,7," MANGLED_BLUR "\n");
    assert_int_equal(load("")->kernels.counters.count, 0);
}

static const struct operand_list *operands_of(const char *arguments, const struct run **run)
{
    workspace_write(
        "trace.json",
        text_with("{\"traceEvents\": ["
                  "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::where\",\"pid\":1,\"tid\":1,"
                  "\"ts\":10,\"dur\":9,\"args\":{\"External id\":4, INPUTS}},"
                  "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"aten::view\",\"pid\":1,\"tid\":1,"
                  "\"ts\":10,\"dur\":1,\"args\":{\"External id\":5,\"Input Dims\":[[3]]}},"
                  "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\",\"pid\":1,"
                  "\"tid\":1,\"ts\":12,\"dur\":2,\"args\":{\"External id\":7,\"correlation\":7}},"
                  "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"pid\":0,\"tid\":7,"
                  "\"ts\":20,\"dur\":5,\"args\":{\"correlation\":7}}]}",
                  "INPUTS", arguments));
    *run = workspace_load("trace.json");
    size_t count;
    const struct operand_use *use = run_operands(*run, (*run)->ops.work[0], &count);
    return count ? run_operand_list(*run, use->list) : NULL;
}

static void a_kernel_gets_its_operators_tensors(void **state)
{
    (void)state;
    const struct run *run;
    const struct operand_list *list = operands_of(
        "\"Input type\": [\"Scalar\", \"c10::BFloat16\", \"TensorList\", \"float\", \"\"],"
        "\"Input Strides\": [[], [1, 8], [[1], [2]], [], []],"
        "\"Input Dims\": [[], [8, 4], [[5], [6]], [], []]",
        &run);
    assert_non_null(list);
    assert_string_equal(run_string(run, list->operator_name), "aten::where");
    assert_int_equal(list->count, 4);
    const struct operand *items = list->items;
    assert_string_equal(run_string(run, items[0].type), "bfloat16");
    assert_true(items[0].position == 1 && items[0].rank == 2 && items[0].has_strides);
    assert_true(items[0].sizes[1] == 4 && items[0].strides[0] == 1 && items[0].strides[1] == 8);
    assert_true(items[2].position == 2 && items[2].sizes[0] == 6 && items[2].strides[0] == 2);
    assert_true(items[3].position == 3 && items[3].rank == 0);
}

static void old_profiles_give_only_sizes(void **state)
{
    (void)state;
    const struct run *run;
    const struct operand_list *list = operands_of("\"Input dims\": [[8, 4], []]", &run);
    assert_non_null(list);
    assert_true(list->count == 1 && list->items[0].sizes[0] == 8);
    assert_true(!list->items[0].has_strides && list->items[0].type == 0);
    assert_null(operands_of("\"Input Dims\": [[1, 1, 1, 1, 1, 1, 1, 1, 2]]", &run));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(each_layout_gives_the_mean_of_a_launch),
        WORKSPACE_TEST(counters_join_a_trace_by_name_and_shape),
        WORKSPACE_TEST(nvprof_metrics_need_a_file_with_times),
        WORKSPACE_TEST(counters_without_a_shape_join_no_kernel_that_has_two),
        WORKSPACE_TEST(a_kernel_gets_its_operators_tensors),
        WORKSPACE_TEST(old_profiles_give_only_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
