/* Finding the step, and setting warm-up apart. */
#include <stdio.h>

#include "analyzer/account/account.h"
#include "tests/support/simulation.h"

static void play_model(struct sim *sim, int layers)
{
    sim_kernel(sim, "embed", 50 * US);
    for (int layer = 0; layer < layers; layer++) {
        sim_kernel(sim, "project", 100 * US);
        sim_kernel(sim, "attend", 60 * US);
        sim_kernel(sim, "normalise", 20 * US);
    }
    sim_kernel(sim, "classify", 30 * US);
}

static void play_frames(struct sim *sim, int count)
{
    for (int i = 0; i < count; i++) {
        play_model(sim, 12);
        sim_wait(sim);
        sim_host(sim, 40 * US);
    }
}

static void a_step_is_the_model_and_not_its_layer(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    play_frames(&sim, 30);
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->step_count, 30);
    assert_near(digest->profile.means[MEASURE_BUSY], 2240 * US, 0);
    assert_near(digest->profile.means[MEASURE_WALL], 2289 * US, 0);
}

static void steps_need_no_wait(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < 40; i++)
        play_model(&sim, 6);
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->step_count, 40);
    assert_near(digest->profile.means[MEASURE_WALL], 1160 * US, 0);
}

static void steps_may_vary_in_their_kernels(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 2);
    for (int i = 0; i < 60; i++) {
        play_model(&sim, 1 + (int)(5 * sim_uniform(&sim)));
        sim_wait(&sim);
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->step_count, 60);
    assert_int_equal(digest->type_count, 1);
}

static void autotuning_is_start_up(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int trial = 0; trial < 3000; trial++) {
        char name[32];
        snprintf(name, sizeof name, "tactic%d", trial / 100);
        sim_kernel(&sim, name, 500 * US);
        sim_wait(&sim);
    }
    play_frames(&sim, 20);
    const struct digest *digest = sim_analyse(&sim);
    assert_near((double)digest->steady_count, 20, 1);
    assert_near(digest->profile.means[MEASURE_BUSY], 2240 * US, 0);
    assert_ok(find_finding("slow-start"));
    assert_contains(find_finding("slow-start")->fix, "autotuning");
}

static void slow_first_steps_are_warm_up(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < 4; i++) {
        sim_host(&sim, 50 * MS);
        play_frames(&sim, 1);
    }
    play_frames(&sim, 26);
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->step_count, 30);
    assert_int_equal(digest->warmup_count, 4);
    assert_near(digest->profile.means[MEASURE_WALL], 2289 * US, 0);
}

static void a_line_of_logging_does_not_make_the_step(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < 10; i++) {
        play_frames(&sim, 10);
        sim_kernel(&sim, "mean_loss", 5 * US);
        sim_wait(&sim);
    }
    assert_int_equal(sim_analyse(&sim)->step_count, 100);
}

static void a_timer_does_not_make_the_step_of_a_loop_that_never_waits(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int tick = 0; tick < 12; tick++) {
        for (int i = 0; i < 10 + tick % 2; i++)
            play_model(&sim, 12);
        sim_kernel(&sim, "mean_loss", 5 * US);
        sim_wait(&sim);
    }
    assert_int_equal(sim_analyse(&sim)->step_count, 126);
}

static void profiler_steps_are_taken_as_given(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < 5; i++) {
        char name[32];
        snprintf(name, sizeof name, "ProfilerStep#%d", i);
        int64_t start = sim.now;
        play_frames(&sim, 4);
        sim_range(&sim, name, start);
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->step_count, 5);
    assert_near(digest->profile.means[MEASURE_BUSY], 4 * 2240 * US, 0);
}

static void one_inference_has_no_steps(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (sim.grid = 1; sim.grid < 20; sim.grid++) {
        sim_kernel(&sim, "convolve", 100 * US);
        sim_kernel(&sim, "activate", 10 * US);
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_false(digest->has_steps);
    assert_near(digest->profile.means[MEASURE_BUSY], 19 * 110 * US, 0);
}

static void add_gap(struct sim *sim, double ns)
{
    assert_ok(ARRAY_PUSH(&sim->run->gaps, &test_error,
                         (struct gap){sim->now, sim->now + (int64_t)ns, 0, 0}));
    sim_host(sim, ns);
}

static void a_step_that_the_profiler_held_up_is_left_out(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    play_frames(&sim, 20);
    struct pause flush = {sim.now, sim.now + (int64_t)(90 * MS), .kind = PAUSE_TRACER};
    assert_ok(ARRAY_PUSH(&sim.run->pauses, &test_error, flush));
    sim_host(&sim, 90 * MS);
    play_frames(&sim, 20);
    assert_near(sim_analyse(&sim)->profile.means[MEASURE_WALL], 2289 * US, 0);
}

static void a_summarys_steps_need_no_kernel_that_comes_once_in_each(void **state)
{
    (void)state;
    struct sim sim = sim_start_summary(sim_sides);
    sim_row(&sim, "convolve", 212, 100 * US);
    sim_row(&sim, "normalise", 318, 100 * US);
    sim_row(&sim, "activate", 477, 100 * US);
    assert_int_equal(sim_analyse(&sim)->step_count, 53);
}

static void lost_data_is_not_idle_time(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    play_frames(&sim, 20);
    add_gap(&sim, 900 * MS);
    play_frames(&sim, 20);
    const struct digest *digest = sim_analyse(&sim);
    assert_near(digest->profile.means[MEASURE_WALL], 2289 * US, 0);
    assert_non_null(find_note("Events are missing"));

    sim = sim_start(sim_sides, 1);
    sim_kernel(&sim, "first", 1 * MS);
    sim_wait(&sim);
    add_gap(&sim, 900 * MS);
    sim_kernel(&sim, "second", 1 * MS);
    assert_near(sim_analyse(&sim)->profile.means[MEASURE_WALL], 2 * MS, 0);
}

static void steps_that_slow_down_are_noticed(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < 60; i++) {
        play_frames(&sim, 1);
        sim_host(&sim, i * 20 * US);
    }
    sim_analyse(&sim);
    assert_non_null(find_note("slow down"));
}

static void a_summary_gives_steps_by_its_counts(void **state)
{
    (void)state;
    struct sim sim = sim_start_summary(sim_sides);
    sim_row(&sim, "project", 600, 100 * US);
    sim_row(&sim, "attend", 400, 60 * US);
    sim_row(&sim, "classify", 51, 30 * US);
    sim_row(&sim, "embed", 50, 30 * US);
    sim_row(&sim, "initialise", 2, 900 * US);
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->step_count, 50);
    assert_near(digest->profile.means[MEASURE_BUSY], 1740.6 * US, 1);
}

static void a_summarys_few_huge_calls_are_not_steady(void **state)
{
    (void)state;
    struct sim sim = sim_start_summary(sim_sides);
    sim_row(&sim, "project", 200, 100 * US);
    sim_row(&sim, "attend", 100, 60 * US);
    sim_row(&sim, "gather", 102, (100 * US + 2 * MS) / 102);
    struct timing *gather = &sim.run->summary.work.items[2].timing;
    gather->min = 1000;
    gather->max = 1000000;
    assert_near(sim_analyse(&sim)->profile.means[MEASURE_BUSY], 261 * US, 1);
}

static void a_closing_phase_does_not_hide_the_main_one(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    play_frames(&sim, 50);
    for (int i = 0; i < 200; i++) {
        sim_kernel(&sim, "rank_results", 10 * US);
        sim_kernel(&sim, "gather", 10 * US);
        sim_wait(&sim);
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->type_count, 2);
    assert_near(digest->types[digest->main_type].means[MEASURE_BUSY], 2240 * US, 0);

    sim = sim_start(sim_sides, 1);
    for (int i = 0; i < 140; i++) {
        sim.grid = i < 100 ? 64 : 128; /* training, then validation on larger batches */
        sim_copy(&sim, COPY_HOST_TO_DEVICE, MEMORY_PINNED, (int64_t)sim.grid * 1000, 10 * US);
        play_frames(&sim, 1);
    }
    digest = sim_analyse(&sim);
    assert_int_equal(digest->type_count, 2);
    assert_int_equal(digest->steady_count, 139);
}

static void a_range_is_not_charged_for_work_queued_before_it(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < 20; i++) {
        play_model(&sim, 12);
        int64_t start = sim.now;
        sim_kernel(&sim, "rank_results", 100 * US);
        sim_wait(&sim);
        sim_range(&sim, "post", start);
    }
    sim_finish(&sim);
    struct plan_options options = plan_defaults();
    options.selection.range_name = "post";
    struct digest *digest = digest_new(sim.run, &options, &test_error);
    assert_ok(digest);
    assert_near(digest->profile.means[MEASURE_WALL], 100 * US, 0);
    digest_free(digest);
}

static void a_step_lies_within_the_selection(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < 100; i++) {
        sim_kernel(&sim, "work", 1 * MS);
        sim_wait(&sim);
    }
    sim_range(&sim, "ProfilerStep#1", 0);
    sim_finish(&sim);
    struct plan_options options = plan_defaults();
    options.selection.from = (int64_t)(50.9 * MS);
    options.selection.to = (int64_t)(60.9 * MS);
    struct digest *digest = digest_new(sim.run, &options, &test_error);
    assert_ok(digest);
    assert_near(digest->profile.means[MEASURE_WALL], 10 * MS, 1 * MS);
    assert_near(digest->contents.waits, 10, 1);
    digest_free(digest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(a_step_is_the_model_and_not_its_layer),
        sim_test(steps_need_no_wait),
        sim_test(steps_may_vary_in_their_kernels),
        sim_test(autotuning_is_start_up),
        sim_test(slow_first_steps_are_warm_up),
        sim_test(a_line_of_logging_does_not_make_the_step),
        sim_test(a_timer_does_not_make_the_step_of_a_loop_that_never_waits),
        sim_test(profiler_steps_are_taken_as_given),
        sim_test(one_inference_has_no_steps),
        sim_test(a_step_that_the_profiler_held_up_is_left_out),
        sim_test(a_summarys_steps_need_no_kernel_that_comes_once_in_each),
        sim_test(lost_data_is_not_idle_time),
        sim_test(steps_that_slow_down_are_noticed),
        sim_test(a_summary_gives_steps_by_its_counts),
        sim_test(a_summarys_few_huge_calls_are_not_steady),
        sim_test(a_closing_phase_does_not_hide_the_main_one),
        sim_test(a_range_is_not_charged_for_work_queued_before_it),
        sim_test(a_step_lies_within_the_selection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
