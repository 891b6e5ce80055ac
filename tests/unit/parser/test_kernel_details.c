/* Code, operands and counters, from the encoder to the model. */
#include <math.h>

#include "tests/support/check.h"
#include "tests/support/trace_builder.h"

#define US INT64_C(1000)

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

static const struct run *end_and_load(void)
{
    built_trace_seal(&trace, encoder, 9 * SECOND, true);
    assert_ok(trace_test_load(trace.bytes.items, trace.bytes.count, &runs));
    return runs.items[0];
}

static void add_kernel(const char *name, uint32_t correlation, int64_t start, int64_t duration)
{
    trace_add_op(encoder, &(struct trace_op){.kind = TRACE_KERNEL,
                                             .name = name,
                                             .start = SECOND + start,
                                             .end = SECOND + start + duration,
                                             .correlation = correlation,
                                             .registers = 32});
}

static void add_sample(int index, enum trace_counter counter, int64_t value, int64_t peak)
{
    int64_t start = SECOND + 20 * US * index;
    trace_add_count(encoder,
                    &(struct trace_count){start, start + 20 * US, value, peak, 0, counter});
}

static void code_is_found_by_name_and_registers(void **state)
{
    (void)state;
    add_kernel("one", 1, 0, US);
    add_kernel("two", 2, US, US);
    add_kernel("none", 3, 2 * US, US);
    struct code_facts code = {.hash = UINT64_MAX, .registers = 32, .spills = 7, .sm = 87};
    trace_add_code(encoder, "one", &code);
    code.origin = CODE_JIT;
    trace_add_code(encoder, "one", &code);
    trace_add_code(encoder, "one", &(struct code_facts){.hash = 5, .registers = 64});
    trace_add_code(encoder, "two", &(struct code_facts){.hash = 1, .registers = 32});
    trace_add_code(encoder, "two", &(struct code_facts){.hash = 2, .registers = 32});
    const struct run *run = end_and_load();

    const struct kernel_code *one = run_code(run, run->ops.work[0]);
    assert_int_equal(one->variants, 1);
    assert_memory_equal(&one->facts, &code, sizeof code);
    assert_int_equal(run_code(run, run->ops.work[1])->variants, 2);
    assert_null(run_code(run, run->ops.work[2]));
}

static void the_commonest_operands_come_first(void **state)
{
    (void)state;
    for (uint32_t id = 1; id <= 3; id++) {
        add_kernel("where", id, id * US, US);
        trace_add_operand(encoder, &(struct trace_operand){id, 0, "aten::where", "bool", "", ""});
        trace_add_operand(encoder, &(struct trace_operand){id, 2, "aten::where", "float32", "4,8",
                                                           id == 1 ? "8,1" : "1,4"});
    }
    const struct run *run = end_and_load();

    size_t count;
    const struct operand_use *uses = run_operands(run, run->ops.work[0], &count);
    assert_int_equal(count, 2);
    assert_int_equal(uses[0].launches, 2);
    const struct operand_list *list = run_operand_list(run, uses[0].list);
    assert_string_equal(run_string(run, list->operator_name), "aten::where");
    assert_int_equal(list->count, 2);
    assert_int_equal(list->items[0].rank, 0);
    assert_int_equal(list->items[1].position, 2);
    assert_int_equal(list->items[1].sizes[1], 8);
    assert_int_equal(list->items[1].strides[1], 4);
}

static void a_shared_sample_leaks_into_neither_kernel(void **state)
{
    (void)state;
    add_kernel("light", 1, 10 * US, 60 * US);
    add_kernel("heavy", 2, 70 * US, 70 * US);
    add_kernel("short", 3, 165 * US, 10 * US);
    static const int64_t values[] = {20, 40, 40, 520, 1000, 1000, 1000, 0, 9};
    for (int i = 0; i < (int)COUNT_OF(values); i++)
        add_sample(i, TRACE_L2_BYTES, values[i], 100000);
    const struct run *run = end_and_load();

    const struct kernel_counters *light = run_counters(run, run->ops.work[0]);
    const struct kernel_counters *heavy = run_counters(run, run->ops.work[1]);
    assert_near(light->metrics.l2_bytes, 120, 0.01);
    assert_near(heavy->metrics.l2_bytes, 3500, 0.01);
    assert_near(heavy->metrics.memory_throughput, 0.5, 0.001);
    assert_true(isnan(heavy->metrics.dram_bytes));
    assert_null(run_counters(run, run->ops.work[2]));
}

static void the_instructions_that_tracing_adds_are_taken_out(void **state)
{
    (void)state;
    trace_add_op(encoder, &(struct trace_op){.kind = TRACE_KERNEL,
                                             .name = "brief",
                                             .start = SECOND,
                                             .end = SECOND + 40 * US,
                                             .grid = {5, 2, 1},
                                             .block = {33, 1, 1}});
    add_sample(0, TRACE_INSTRUCTIONS, 220, 0);
    add_sample(1, TRACE_INSTRUCTIONS, 220, 0);
    const struct run *run = end_and_load();
    assert_near(run_counters(run, run->ops.work[0])->metrics.instructions, 14 * 20, 0.01);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(code_is_found_by_name_and_registers),
        TEST(the_commonest_operands_come_first),
        TEST(a_shared_sample_leaks_into_neither_kernel),
        TEST(the_instructions_that_tracing_adds_are_taken_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
