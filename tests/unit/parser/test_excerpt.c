/* What --from and --to select is the same whether or not the rest of the trace was read. */
#include "analyzer/tables/selection.h"
#include "tests/support/trace_builder.h"
#include "tests/support/workspace.h"

enum { SECONDS = 60, LAUNCHES = 400 }; /* in each of those */

struct program {
    int64_t pid;
    int64_t start;
    int64_t queued_ns; /* from each launch to its kernel */
    bool launches_at_once;
};

static void record(struct built_trace *trace, struct program program)
{
    struct trace_encoder *encoder = trace_test_encoder(1, 1, program.pid);
    int64_t period = SECOND / LAUNCHES;
    int64_t call_period = program.launches_at_once ? period / 10 : period;
    uint32_t calls = 0, ops = 0;
    for (int64_t now = program.start; ops < SECONDS * LAUNCHES;) {
        now += SECOND;
        for (int64_t at;
             calls < SECONDS * LAUNCHES && (at = program.start + calls * call_period) < now;)
            trace_add_call(encoder,
                           &(struct trace_call){at, at + 5000, "cudaLaunchKernel", 1, ++calls});
        for (int64_t at;
             ops < calls && (at = program.start + program.queued_ns + ops * period) < now; ops++)
            trace_add_op(encoder, &(struct trace_op){.start = at,
                                                     .end = at + MS + ops * INT64_C(7919) % MS,
                                                     .correlation = ops + 1,
                                                     .name = "kernel"});
        if (now == program.start + 45 * SECOND)
            trace_add_fact(encoder, "late", "yes");
        built_trace_seal(trace, encoder, now, ops == SECONDS * LAUNCHES);
    }
    trace_encoder_free(encoder);
}

struct selected {
    int64_t first_event;
    size_t read, count;
    int64_t launch_times, ns;
};

static struct selected select_from(int64_t from, int64_t to)
{
    const struct run *run = workspace_load("trace");
    struct selection selection;
    assert_ok(
        selection_make(&selection, run, &(struct selection_options){NULL, from, to}, &test_error));
    assert_fact(run, "late", "yes");
    assert_false(run->cut_short);
    struct selected selected = {.first_event = run->start, .read = run->ops.count};
    for (size_t op = 0; op < run->ops.count; op++) {
        if (!selection_holds_op(&selection, op))
            continue;
        selected.count++;
        selected.launch_times += launch_time_of(run, op) - run->start;
        selected.ns += run->ops.end[op] - run->ops.start[op];
    }
    selection_free(&selection);
    return selected;
}

/* Returns how many ops were selected, and checks that at most half of all were read. */
static size_t check(struct built_trace *trace, int64_t from, int64_t to)
{
    workspace_write_bytes("trace", trace->bytes.items, trace->bytes.count);
    built_trace_free(trace);
    struct selected whole = select_from(from, to);
    space.options = (struct load_options){.from = from, .to = to};
    struct selected part = select_from(from, to);
    assert_int_equal(part.first_event, whole.first_event);
    assert_int_equal(part.count, whole.count);
    assert_int_equal(part.launch_times, whole.launch_times);
    assert_int_equal(part.ns, whole.ns);
    assert_in_range(part.read, 1, whole.read / 2);
    return part.count;
}

static void only_chunks_near_the_stretch_are_read(void **state)
{
    (void)state;
    struct built_trace trace = {0};
    record(&trace, (struct program){1, SECOND, MS, false});
    assert_int_equal(check(&trace, 20 * SECOND, 21 * SECOND), LAUNCHES);
}

/* What is launched from 1 s to 2 s runs from 10 s to 20 s. */
static void work_is_selected_by_its_launch_however_long_it_queued(void **state)
{
    (void)state;
    struct built_trace trace = {0};
    record(&trace, (struct program){1, SECOND, MS, true});
    assert_int_equal(check(&trace, SECOND, 2 * SECOND), 10 * LAUNCHES);
}

static void work_that_runs_in_the_stretch_but_was_launched_before_is_not(void **state)
{
    (void)state;
    struct built_trace trace = {0};
    record(&trace, (struct program){1, SECOND, 8 * SECOND, false});
    assert_int_equal(check(&trace, 20 * SECOND, 22 * SECOND), 2 * LAUNCHES);
}

static void the_first_event_may_be_at_the_end_of_the_file(void **state)
{
    (void)state;
    struct built_trace trace = {0};
    record(&trace, (struct program){1, 11 * SECOND, MS, false});
    record(&trace, (struct program){2, SECOND, MS, false});
    assert_int_equal(check(&trace, 20 * SECOND, 21 * SECOND), 2 * LAUNCHES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(only_chunks_near_the_stretch_are_read),
        WORKSPACE_TEST(work_is_selected_by_its_launch_however_long_it_queued),
        WORKSPACE_TEST(work_that_runs_in_the_stretch_but_was_launched_before_is_not),
        WORKSPACE_TEST(the_first_event_may_be_at_the_end_of_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
