/* Evidence that looks sure, and is not. */
#include <math.h>

#include "tests/support/models.h"

static void play_frames(int side, int count, int64_t input_bytes, double later_cost)
{
    struct sim sim = model_start(side, sim_sides[side].count + 1);
    for (int i = 0; i < count; i++) {
        model_upload(&sim, input_bytes);
        model_forward(&sim, "", i < 20 ? 1 : later_cost, 1);
        model_download(&sim, 4000);
    }
    sim_finish(&sim);
}

static void as_many_bytes_in_another_data_type_are_no_other_batch(void **state)
{
    (void)state;
    play_frames(SIDE_A, 50, 400000, 1);
    play_frames(SIDE_B, 200, 100000, 1);
    assert_int_equal(sim_compare(METRIC_AUTO)->verdict, VERDICT_SAME);
}

static void a_repeat_that_stopped_early_hides_no_later_slowdown(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        play_frames(SIDE_A, 100, 400000, 1);
        play_frames(SIDE_B, i == 1 ? 15 : 100, 400000, 1.6);
    }
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_not_equal(comparison_gate(comparison, 0.05), GATE_PASSED);
    assert_int_equal(comparison->sides[SIDE_A].typical->beyond_count, 0);
}

static const struct comparison *compare_hosts(double host_factor, int64_t extra_launch_ns)
{
    sim_clean(NULL);
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = model_start(side, 1);
        sim.extra_launch_ns = side == SIDE_B ? extra_launch_ns : 0;
        for (int i = 0; i < 100; i++) {
            sim_host(&sim, 20 * MS * (side == SIDE_B ? host_factor : 1));
            model_infer(&sim, 0.2);
        }
        sim_finish(&sim);
    }
    return sim_compare(METRIC_AUTO);
}

static void a_host_that_is_slower_at_everything_needs_repeats(void **state)
{
    (void)state;
    assert_int_equal(compare_hosts(1.4, 0)->verdict, VERDICT_SLOWER);
    assert_int_equal(compare_hosts(1.4, SIM_LAUNCH_NS * 4 / 10)->doubt, DOUBT_ONE_RUN);
    assert_int_equal(compare_hosts(3, (int64_t)SIM_LAUNCH_NS * 2)->verdict, VERDICT_SLOWER);
}

static void the_longest_of_a_few_steps_is_no_percentile(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = model_start(side, 1);
        for (int i = 0; i < 12; i++)
            model_infer(&sim, side == SIDE_B && i >= 9 ? 1.3 : 1);
        sim_finish(&sim);
    }
    assert_int_equal(sim_compare(METRIC_P99)->doubt, DOUBT_NOISE);
}

static void a_paced_runs_host_noise_cancels_no_loss_on_the_gpu(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = model_start(side, 1);
        for (int i = 0; i < 100; i++) {
            sim_until(&sim, i * 40 * MS);
            model_upload(&sim, 100000);
            sim_kernel(&sim, "detect", side == SIDE_A ? 5 * MS : 6 * MS);
            sim_wait(&sim);
            sim_host(&sim, side == SIDE_A ? 4 * MS : 2.9 * MS);
            sim_kernel(&sim, "draw", 1 * MS);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison->metric, METRIC_ACTIVE);
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_CANNOT_TELL);
}

static void a_stall_between_requests_is_no_waiting(void **state)
{
    (void)state;
    for (int at_random = 0; at_random < 2; at_random++) {
        sim_clean(NULL);
        for (int side = 0; side < SIDE_COUNT; side++) {
            struct sim sim = model_start(side, 1);
            double due = 0;
            for (int i = 0; i < 200; i++) {
                due += 40 * MS * (at_random ? -log(sim_uniform(&sim)) : 1);
                due += side == SIDE_B && i == 120 ? 2000 * MS : 0;
                sim_until(&sim, due);
                model_infer(&sim, 1);
            }
            sim_finish(&sim);
        }
        assert_int_equal(comparison_gate(sim_compare(METRIC_AUTO), 0.05), GATE_CANNOT_TELL);
        assert_non_null(find_finding("stall"));
    }
}

static void one_long_solve_that_goes_on_gets_a_note(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = model_start(side, 1);
        for (int i = 0; i < 100 * (side + 1); i++) {
            model_forward(&sim, "", 1, 1);
            model_download(&sim, 8);
        }
        sim_finish(&sim);
    }
    assert_int_equal(sim_compare(METRIC_AUTO)->verdict, VERDICT_SAME);
    assert_non_null(find_note("B ran 100 steps longer"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(as_many_bytes_in_another_data_type_are_no_other_batch),
        sim_test(a_repeat_that_stopped_early_hides_no_later_slowdown),
        sim_test(a_host_that_is_slower_at_everything_needs_repeats),
        sim_test(a_stall_between_requests_is_no_waiting),
        sim_test(one_long_solve_that_goes_on_gets_a_note),
        sim_test(the_longest_of_a_few_steps_is_no_percentile),
        sim_test(a_paced_runs_host_noise_cancels_no_loss_on_the_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
