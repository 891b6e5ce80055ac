/* Threads, stalls, functions as steps, and jobs of many ranks. */
#include "analyzer/account/account.h"
#include "tests/support/models.h"

static void play_two_threads(int side, double segment_cost)
{
    struct sim sim = model_start(side, 1);
    for (sim.thread = 0; sim.thread < 2; sim.thread++) {
        sim.stream = sim.thread;
        sim.now = 0;
        for (int i = 0; i < (sim.thread ? 40 : 120); i++) {
            sim_host(&sim, sim_exponential(&sim, sim.thread ? 60 * MS : 20 * MS));
            model_infer_batch(&sim, sim.thread ? "segment_" : "", sim.thread ? segment_cost : 1, 1);
        }
    }
    sim_finish(&sim);
}

static void each_threads_requests_have_their_own_latency(void **state)
{
    (void)state;
    play_two_threads(SIDE_A, 2);
    play_two_threads(SIDE_B, 4);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct digest *digest = comparison->sides[side].typical;
        assert_int_equal(digest->loop_count, 2);
        assert_string_equal(digest->loops[0].label, "convolve");
        assert_near((double)digest->loops[0].latency.count, 120, 5);
        assert_near((double)digest->loops[0].latency.median, 5.04 * MS, 30 * US);
        assert_string_equal(digest->loops[1].label, "segment_convolve");
        assert_near((double)digest->loops[1].latency.count, 40, 5);
        assert_near((double)digest->loops[1].latency.median, (side ? 20.04 : 10.04) * MS, 100 * US);
    }
}

/* Three requests end together, and then the GPU idles for the rest of the period. */
static int64_t stalls_of_threads_in_phase(double stall_ms)
{
    struct sim sim = model_start(SIDE_A, 1);
    for (sim.thread = 0; sim.thread < 3; sim.thread++) {
        sim.stream = sim.thread;
        sim.now = 0;
        for (int i = 0; i < 100; i++) {
            sim_until(&sim, (i * 40 + 0.1 * sim.thread + (i < 60 ? 0 : stall_ms)) * MS);
            model_infer(&sim, 1);
        }
    }
    return (int64_t)sim_analyse(&sim)->stalls.count;
}

static void threads_that_keep_in_phase_do_not_stall(void **state)
{
    assert_int_equal(stalls_of_threads_in_phase(0), 0);
    sim_clean(state);
    assert_int_equal(stalls_of_threads_in_phase(500), 1);
}

/* Each request is four images with host code before each, uploaded together or one by one. */
static void play_images(int side, uint32_t batch)
{
    struct sim sim = model_start(side, 1);
    for (int image = 0; image < 400; image++) {
        sim_host(&sim, image % 4 ? 0 : sim_exponential(&sim, 60 * MS));
        if (image % batch == 0)
            model_upload(&sim, (int64_t)batch << 20);
        sim_host(&sim, 2 * MS);
        sim_kernel(&sim, "detect", 1 * MS);
        sim_kernel(&sim, "refine", 1 * MS);
        sim_wait(&sim);
    }
    sim_finish(&sim);
}

static void steps_of_other_sizes_do_not_turn_waiting_into_a_change(void **state)
{
    (void)state;
    play_images(SIDE_A, 4);
    play_images(SIDE_B, 1);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_true(comparison->is_paced);
    assert_in_range(comparison->verdict, VERDICT_SAME, VERDICT_INCONCLUSIVE);
}

static enum verdict verdict_on_one_wait(double b_ms)
{
    sim_clean(NULL);
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = model_start(side, 1);
        for (int i = 0; i < 100; i++) {
            sim_host(&sim, i == 50 ? (side == SIDE_A ? 5000 : b_ms) * MS : 0);
            model_infer(&sim, 1);
        }
        sim_finish(&sim);
    }
    return sim_compare(METRIC_AUTO)->verdict;
}

static void one_long_wait_on_each_side_is_one_sample(void **state)
{
    (void)state;
    assert_int_equal(verdict_on_one_wait(6000), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict_on_one_wait(15000), VERDICT_SLOWER);
}

static void a_thread_that_only_warms_up_has_no_loop_of_its_own(void **state)
{
    (void)state;
    struct sim sim = model_start(SIDE_A, 1);
    for (int i = 0; i < 50; i++) {
        sim.thread = i >= 5;
        model_infer(&sim, 1);
    }
    assert_int_equal(sim_analyse(&sim)->steps.loop_count, 0);
}

static void a_thread_that_never_waits_is_part_of_the_loop(void **state)
{
    (void)state;
    struct sim sim = model_start(SIDE_A, 1);
    for (int i = 0; i < 50; i++) {
        model_forward(&sim, "", 1, 1);
        sim.thread = 1; /* as autograd's is */
        model_backward(&sim, 1);
        sim.thread = 0;
        model_download(&sim, 4);
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->loop_count, 0);
    assert_int_equal(digest->step_count, 50);
    assert_near(digest->contents.launches, 28, 0);
}

static void play_recompiles(int side, double ms)
{
    struct sim sim = model_start(side, 1);
    for (int step = 1; step <= 300; step++) {
        bool recompiles = step == 100 || step == 150 || step == 220;
        sim_host(&sim, recompiles ? (step == 150 ? 2 : 1) * ms * MS : 0);
        sim_at_line(&sim, "serve.py", 17);
        model_infer(&sim, 1);
    }
    sim_finish(&sim);
}

static void a_few_long_steps_are_a_stall(void **state)
{
    (void)state;
    play_recompiles(SIDE_A, 0);
    play_recompiles(SIDE_B, 400);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_near(comparison_delta_ns(comparison), 1600 * MS / 299, 100 * US);
    assert_int_not_equal(comparison_gate(comparison, 0.05), GATE_PASSED);
    const struct finding_view *stall = find_finding("stall");
    assert_ok(stall);
    assert_near(finding_number(stall->finding, "count"), 3, 0);
    assert_near(finding_number(stall->finding, "total_ns"), 1600 * MS, 30 * MS);
    assert_near(finding_number(stall->finding, "longest_ns"), 805 * MS, 20 * MS);
    assert_near(finding_number(stall->finding, "first_step"), 100, 0);
    assert_near(finding_number(stall->finding, "longest_step"), 150, 0);
    assert_int_equal(stall->finding->places.items[0].place.site.line, 17);
    assert_null(find_finding("host-bound"));
}

static void stalls_on_both_sides_are_no_finding_of_the_diff(void **state)
{
    (void)state;
    play_recompiles(SIDE_A, 400);
    play_recompiles(SIDE_B, 400);
    assert_int_equal(sim_compare(METRIC_AUTO)->verdict, VERDICT_SAME);
    assert_null(find_finding("stall"));
}

/* Prompts are too short to pass for input, and too slight to make a request the step. */
static void play_chat(int side, double cost)
{
    struct sim sim = model_start(side, 1);
    sim_enter(&sim, "<module>");
    uint32_t module = sim.frame;
    for (int request = 0; request < 6; request++) {
        sim.frame = module;
        sim_enter(&sim, "Chat.answer");
        model_prefill(&sim, 16, 1);
        sim_enter(&sim, "next_token");
        for (int token = 0; token < 40; token++)
            model_decode(&sim, token, cost);
    }
    sim_finish(&sim);
}

static void a_python_function_can_be_the_step(void **state)
{
    (void)state;
    play_chat(SIDE_A, 1);
    play_chat(SIDE_B, 1.2);
    const struct comparison *comparison = sim_compare_by_step("answer");
    assert_int_equal(comparison->sides[SIDE_A].typical->step_count, 6);
    assert_near(comparison->sides[SIDE_A].typical->contents.launches, 18 + 40 * 18, 0);
    assert_string_equal(comparison->sides[SIDE_A].typical->contents.function, "Chat.answer");
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    comparison = sim_compare_by_step("next_token");
    assert_int_equal(comparison->sides[SIDE_B].typical->step_count, 240);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
}

static void a_function_that_launches_nothing_is_refused(void **state)
{
    (void)state;
    play_chat(SIDE_A, 1);
    struct plan_options options = plan_defaults();
    options.step_name = "swer";
    assert_fails(digest_new(sim_sides[SIDE_A].items[0], &options, &test_error), "'swer'");
}

/* The straggler's GPU works least of all, since the others wait for it inside a kernel. */
static void no_rank_is_dropped(void **state)
{
    (void)state;
    enum { RANKS = 200, STRAGGLER = 137 };
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = model_start(side, 1);
        double delay = side == SIDE_B ? 5 * MS : 0;
        for (int i = 0; i < RANKS * 12; i++) {
            if (i > 0 && i % 12 == 0)
                sim_next_process(&sim);
            bool straggles = i / 12 == STRAGGLER;
            sim_host(&sim, straggles ? delay : 0);
            sim_kernel(&sim, "learn", 4 * MS);
            sim_kernel(&sim, "ncclDevKernel_AllReduce_Sum_f32_RING_LL",
                       1 * MS + !straggles * delay);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    const struct digest *b = comparison->sides[SIDE_B].typical;
    assert_int_equal(b->lane_count, RANKS);
    assert_int_equal(b->lanes[b->slowest_lane].process, STRAGGLER);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_string_equal(comparison->causes.items[0].kind, "host");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(each_threads_requests_have_their_own_latency),
        sim_test(steps_of_other_sizes_do_not_turn_waiting_into_a_change),
        sim_test(one_long_wait_on_each_side_is_one_sample),
        sim_test(a_thread_that_only_warms_up_has_no_loop_of_its_own),
        sim_test(threads_that_keep_in_phase_do_not_stall),
        sim_test(a_thread_that_never_waits_is_part_of_the_loop),
        sim_test(a_few_long_steps_are_a_stall),
        sim_test(stalls_on_both_sides_are_no_finding_of_the_diff),
        sim_test(a_python_function_can_be_the_step),
        sim_test(a_function_that_launches_nothing_is_refused),
        sim_test(no_rank_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
