/* Types of step, and the term `mix`: phases, requests and schedules. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/simulation.h"

enum { LAYERS = 8 };

/* Zeroes are the usual program. */
struct job {
    /* Phases, each a letter and a number of steps: v validates, t trains, x trains and averages
     * the weights, c calibrates, and a autotunes. */
    const char *phases;
    double backward_added_us, validation_added_us, optimizer_added_us;
    double pause_before_validation_ms;
    int skipped_optimizer_steps, added_backward_launches;
    const char *backward_name;
    bool never_waits;
};

static void play_layers(struct sim *sim, const char *name, double us)
{
    for (int layer = 0; layer < LAYERS; layer++)
        sim_kernel(sim, name, us * US);
}

static void play_forward(struct sim *sim, double added_us)
{
    sim_kernel(sim, "embed", 50 * US);
    for (int layer = 0; layer < LAYERS; layer++) {
        sim_kernel(sim, "project", (100 + added_us) * US);
        sim_kernel(sim, "attend", 60 * US);
        sim_kernel(sim, "normalise", 20 * US);
    }
    sim_kernel(sim, "classify", 30 * US);
}

static void play_backward(struct sim *sim, const struct job *job, int step)
{
    int parts = 2 + job->added_backward_launches;
    for (int i = 0; i < parts * LAYERS; i++) {
        sim_kernel(sim, job->backward_name ? job->backward_name : "backward",
                   (200 + job->backward_added_us) / parts * US);
        sim_kernel(sim, "accumulate", 100 * US / parts);
    }
    if ((step + 1) % (job->skipped_optimizer_steps + 1) == 0)
        play_layers(sim, "update", 100 + job->optimizer_added_us);
}

static void play_step(struct sim *sim, const struct job *job, char phase, int step)
{
    if (phase == 'v' && step == 0)
        sim_host(sim, job->pause_before_validation_ms * MS);
    play_forward(sim, phase == 'v' ? job->validation_added_us : 0);
    if (phase == 't' || phase == 'x')
        play_backward(sim, job, step);
    if (phase == 'x')
        play_layers(sim, "average", 300);
    if (phase == 'c')
        play_layers(sim, "observe", 100);
    for (int trial = 0; phase == 'a' && trial < 4; trial++) {
        char name[32];
        snprintf(name, sizeof name, "tactic%d", 4 * step + trial);
        play_layers(sim, name, 200);
    }
    if (!job->never_waits)
        sim_wait(sim);
}

static struct sim play_job(int side, struct job job)
{
    struct sim sim = sim_start(&sim_sides[side], (uint64_t)side + 1);
    sim.noise = 0.01;
    for (const char *at = job.phases; *at;) {
        char *end;
        long steps = strtol(at + 1, &end, 10);
        for (int step = 0; step < steps; step++)
            play_step(&sim, &job, *at, step);
        at = end;
    }
    return sim;
}

static const struct comparison *compare_jobs(struct job a, struct job b)
{
    sim_clean(NULL);
    struct sim sim = play_job(SIDE_A, a);
    sim_finish(&sim);
    sim = play_job(SIDE_B, b);
    sim_finish(&sim);
    return sim_compare(METRIC_AUTO);
}

static const struct digest *analyse_phases(const char *phases)
{
    sim_clean(NULL);
    struct sim sim = play_job(SIDE_A, (struct job){.phases = phases});
    return sim_analyse(&sim);
}

static void assert_slower_in(const struct comparison *comparison, const char *kernel)
{
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_true(find_pair(comparison, kernel)->changed);
}

static const struct comparison *compare_ignoring_mix(void)
{
    return sim_compare_with(
        (struct comparison_options){.ignores_mix = true, .parameters = &default_parameters});
}

/* Nothing but the mix changed, so the user must say whether that is the program's doing. */
static void assert_only_mix_differs(const struct comparison *comparison)
{
    assert_int_equal(comparison->doubt, DOUBT_MIX);
    assert_near(comparison_judged_ns(comparison), 0, 0.01 * comparison_base_ns(comparison));
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_CANNOT_TELL);
    comparison = compare_ignoring_mix();
    assert_int_equal(comparison->verdict, VERDICT_SAME);
    assert_int_equal(comparison->terms[TERM_MIX], 0);
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_PASSED);
}

static void assert_backward_is_found(struct job job)
{
    struct job slower = job;
    slower.backward_added_us = 100;
    const struct comparison *comparison = compare_jobs(job, slower);
    assert_slower_in(comparison, "backward");
    assert_false(find_pair(comparison, "project")->changed);
}

static void training_and_validation_are_two_types(void **state)
{
    (void)state;
    const struct digest *digest = analyse_phases("t30v50");
    assert_int_equal(digest->warmup_count, 1);
    assert_int_equal(digest->type_count, 2);
    assert_int_equal(digest->types[0].count, 29);
    assert_int_equal(digest->types[1].count, 50);
    static const char *const runs[] = {"t30v50",  "t30v30",       "t30v200",      "t100v5",
                                       "v100t30", "t40v20t40v20", "t20v40t20v40", "v5t30v30"};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        assert_backward_is_found((struct job){.phases = runs[i]});
}

static void slower_validation_counts_too(void **state)
{
    (void)state;
    static const char *const runs[] = {"t30v50", "t60v20", "v50t30", "t40v20t40v20"};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        assert_slower_in(compare_jobs((struct job){.phases = runs[i]},
                                      (struct job){.phases = runs[i], .validation_added_us = 100}),
                         "project");
}

static void steps_are_cut_at_what_both_phases_launch(void **state)
{
    (void)state;
    assert_int_equal(analyse_phases("v50t30")->step_count, 80);
    assert_backward_is_found((struct job){.phases = "t30v20t30v20t30v20", .never_waits = true});
    assert_backward_is_found((struct job){.phases = "t30v80", .added_backward_launches = 10});
}

static void a_second_wait_in_some_steps_starts_no_step(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int step = 0; step < 100; step++) {
        play_forward(&sim, 0);
        if (step < 40)
            sim_wait(&sim);
        play_layers(&sim, "normalise", 20);
        sim_wait(&sim);
    }
    assert_int_equal(sim_analyse(&sim)->step_count, 100);
}

static void a_slow_start_of_validation_does_not_make_training_warm_up(void **state)
{
    (void)state;
    assert_backward_is_found((struct job){.phases = "t30v80", .pause_before_validation_ms = 50});
}

static void longer_phases_are_another_mix(void **state)
{
    (void)state;
    static const char *const runs[][SIDE_COUNT] = {
        {"t30v50", "t60v20"}, {"t60v5", "t30v80"}, {"t50x50", "t70x30"}, {"t30v50", "t200v50"}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_only_mix_differs(compare_jobs((struct job){.phases = runs[i][SIDE_A]},
                                             (struct job){.phases = runs[i][SIDE_B]}));
        assert_non_null(find_note("requests differ"));
    }
}

static void ignoring_the_mix_keeps_the_price(void **state)
{
    (void)state;
    compare_jobs((struct job){.phases = "t80v20"},
                 (struct job){.phases = "t20v80", .backward_added_us = 100});
    assert_int_equal(comparison_gate(sim_compare(METRIC_AUTO), 0.05), GATE_CANNOT_TELL);
    const struct comparison *comparison = compare_ignoring_mix();
    assert_slower_in(comparison, "backward");
    /* Half of the common mix is training, whose 8 layers each take 100 us more. */
    assert_near(comparison_delta_ns(comparison), 400 * US, 10 * US);
}

static void a_phase_that_only_the_longer_run_reaches_is_not_compared(void **state)
{
    (void)state;
    const struct comparison *comparison =
        compare_jobs((struct job){.phases = "t60"}, (struct job){.phases = "t60v40"});
    assert_int_equal(comparison->verdict, VERDICT_SAME);
    assert_non_null(find_note("40 steps longer"));
}

static void training_is_paired_whatever_its_kernels(void **state)
{
    (void)state;
    struct job other = {.phases = "t30v200",
                        .backward_name = "other",
                        .backward_added_us = 200,
                        .added_backward_launches = 1};
    assert_slower_in(compare_jobs((struct job){.phases = "t30v200"}, other), "other");
}

static void work_that_one_run_comes_to_add_is_a_slowdown(void **state)
{
    (void)state;
    struct job plain = {.phases = "t100"};
    struct job grown = {.phases = "t85x15"};
    assert_slower_in(compare_jobs(plain, grown), "average");
    assert_int_equal(compare_jobs(grown, plain)->verdict, VERDICT_FASTER);
}

static void an_optimizer_on_a_schedule_has_its_price(void **state)
{
    (void)state;
    struct job job = {.phases = "t96", .skipped_optimizer_steps = 3};
    struct job slower = job;
    slower.optimizer_added_us = 200;
    const struct comparison *comparison = compare_jobs(job, slower);
    assert_slower_in(comparison, "update");
    assert_int_equal(comparison->terms[TERM_MIX], 0);
    assert_backward_is_found((struct job){.phases = "t32v80", .skipped_optimizer_steps = 3});
}

static void early_steps_that_do_more_are_timed(void **state)
{
    (void)state;
    assert_int_equal(analyse_phases("c10v100")->warmup_count, 1);
    assert_slower_in(compare_jobs((struct job){.phases = "v100"}, (struct job){.phases = "c30v70"}),
                     "observe");
}

static void a_few_first_steps_that_tune_are_warm_up(void **state)
{
    (void)state;
    assert_int_equal(analyse_phases("a4v40")->warmup_count, 4);
}

/* A prompt is read in the step of its first token. */
static void play_requests(int side, int count, int least_tokens, int most_tokens, double prompt_us)
{
    struct sim sim = sim_start(&sim_sides[side], (uint64_t)side + 1);
    sim.noise = 0.01;
    for (int request = 0; request < count; request++) {
        sim_copy(&sim, COPY_HOST_TO_DEVICE, MEMORY_PINNED, 4096, 10 * US);
        for (int layer = 0; layer < 4; layer++) {
            sim_kernel(&sim, "read_prompt", prompt_us * US);
            sim_kernel(&sim, "project_prompt", 2 * MS);
        }
        int tokens = least_tokens + (int)((most_tokens - least_tokens) * sim_uniform(&sim));
        for (int token = 0; token < tokens; token++) {
            for (int layer = 0; layer < 4; layer++) {
                sim_kernel(&sim, "read_cache", 50 * US);
                sim_kernel(&sim, "project_token", 100 * US);
            }
            sim_kernel(&sim, "sample", 10 * US);
            sim_wait(&sim);
        }
    }
    sim_finish(&sim);
}

static void requests_may_vary_in_length(void **state)
{
    (void)state;
    play_requests(SIDE_A, 20, 10, 60, 1000);
    play_requests(SIDE_B, 20, 5, 40, 1000);
    assert_only_mix_differs(sim_compare(METRIC_AUTO));
    sim_clean(NULL);
    play_requests(SIDE_A, 20, 10, 60, 1000);
    play_requests(SIDE_B, 20, 10, 60, 2000);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_slower_in(comparison, "read_prompt");
    assert_false(find_pair(comparison, "project_prompt")->changed);
}

/* As when a solver needs more iterations. */
static void requests_that_are_all_longer_are_amount_unless_they_are_known_to_differ(void **state)
{
    (void)state;
    play_requests(SIDE_A, 20, 28, 34, 1000);
    play_requests(SIDE_B, 20, 58, 64, 1000);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_near((double)comparison->terms[TERM_AMOUNT], 30 * 610 * US, 1 * MS);
    assert_int_equal(compare_ignoring_mix()->verdict, VERDICT_SAME);
}

/* With a period of 0, never. */
static void play_rebuilds(int side, int period)
{
    struct sim sim = sim_start(&sim_sides[side], (uint64_t)side + 1);
    for (int step = 1; step <= 480; step++) {
        int64_t start = sim.now;
        play_forward(&sim, 0);
        if (period > 0 && step % period == 0)
            play_layers(&sim, "rebuild", 1000);
        sim_wait(&sim);
        sim_range(&sim, "step", start);
    }
    sim_finish(&sim);
}

static void scheduled_work_is_amount_if_it_is_new_and_mix_if_it_comes_more_often(void **state)
{
    (void)state;
    play_rebuilds(SIDE_A, 0);
    play_rebuilds(SIDE_B, 5);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_slower_in(comparison, "rebuild");
    assert_near((double)comparison->terms[TERM_AMOUNT], 8 * MS / 5, 1);
    sim_clean(NULL);
    play_rebuilds(SIDE_A, 20);
    play_rebuilds(SIDE_B, 5);
    assert_only_mix_differs(sim_compare(METRIC_AUTO));
}

static void play_misses(int side, double share, bool uploads)
{
    struct sim sim = sim_start(&sim_sides[side], (uint64_t)side + 1);
    for (int step = 0; step < 500; step++) {
        play_forward(&sim, 0);
        bool misses = sim_uniform(&sim) < share;
        if (misses && uploads)
            sim_copy(&sim, COPY_HOST_TO_DEVICE, MEMORY_PINNED, 4096, 10 * US);
        if (misses)
            play_layers(&sim, "rebuild", 1000);
        sim_wait(&sim);
    }
    sim_finish(&sim);
}

static void irregular_work_is_split_likewise(void **state)
{
    (void)state;
    play_misses(SIDE_A, 0.05, false);
    play_misses(SIDE_B, 0.2, false);
    assert_only_mix_differs(sim_compare(METRIC_AUTO));
    sim_clean(NULL);
    play_misses(SIDE_A, 0, true);
    play_misses(SIDE_B, 0.2, true);
    assert_int_equal(comparison_gate(sim_compare(METRIC_AUTO), 0.05), GATE_CANNOT_TELL);
    sim_clean(NULL);
    play_misses(SIDE_A, 0, false);
    play_misses(SIDE_B, 0.2, false);
    assert_slower_in(sim_compare(METRIC_AUTO), "rebuild");
}

/* B does two units of work a step, and A tries a hundred kernels in its second step. */
static void tuning_is_no_work_where_the_kernels_vote(void **state)
{
    (void)state;
    static const char *const names[] = {"resize", "detect", "refine", "track"};
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        for (int step = 0; step < (side == SIDE_A ? 80 : 40); step++) {
            for (int launch = 0; launch < 4 * (1 + side); launch++)
                sim_kernel(&sim, names[launch / (1 + side)], 1 * MS);
            for (int trial = 0; side == SIDE_A && step == 1 && trial < 100; trial++)
                sim_kernel(&sim, "trial", 20 * US);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison->basis, BASIS_VOTE);
    assert_int_equal(comparison->verdict, VERDICT_SAME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(training_and_validation_are_two_types),
        sim_test(slower_validation_counts_too),
        sim_test(steps_are_cut_at_what_both_phases_launch),
        sim_test(a_second_wait_in_some_steps_starts_no_step),
        sim_test(a_slow_start_of_validation_does_not_make_training_warm_up),
        sim_test(longer_phases_are_another_mix),
        sim_test(ignoring_the_mix_keeps_the_price),
        sim_test(a_phase_that_only_the_longer_run_reaches_is_not_compared),
        sim_test(training_is_paired_whatever_its_kernels),
        sim_test(work_that_one_run_comes_to_add_is_a_slowdown),
        sim_test(an_optimizer_on_a_schedule_has_its_price),
        sim_test(early_steps_that_do_more_are_timed),
        sim_test(a_few_first_steps_that_tune_are_warm_up),
        sim_test(tuning_is_no_work_where_the_kernels_vote),
        sim_test(requests_may_vary_in_length),
        sim_test(requests_that_are_all_longer_are_amount_unless_they_are_known_to_differ),
        sim_test(scheduled_work_is_amount_if_it_is_new_and_mix_if_it_comes_more_often),
        sim_test(irregular_work_is_split_likewise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
