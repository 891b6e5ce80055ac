/* Which kernels of A pair with which of B. */
#include <stdio.h>
#include <string.h>

#include "tests/support/simulation.h"

struct launch {
    const char *name;
    double us;
    int times;
    uint32_t grid;
};

#define STEP(...) ((const struct launch[]){__VA_ARGS__, {0}})
#define ONCE(name, us)                                                                             \
    {                                                                                              \
        name, us, 1, 64                                                                            \
    }

static void play(int side, const struct launch *step)
{
    struct sim sim = sim_start(&sim_sides[side], 1);
    for (int i = 0; i < 20; i++) {
        for (const struct launch *launch = step; launch->name; launch++) {
            sim.grid = launch->grid;
            for (int time = 0; time < launch->times; time++)
                sim_kernel(&sim, launch->name, launch->us * US);
        }
        sim_wait(&sim);
    }
    sim_finish(&sim);
}

static const struct comparison *compare(const struct launch *a, const struct launch *b)
{
    play(SIDE_A, a);
    play(SIDE_B, b);
    return sim_compare(METRIC_AUTO);
}

static const struct pair *expect(const struct comparison *comparison, const char *name,
                                 enum match match, size_t a_count, size_t b_count)
{
    const struct pair *pair = find_pair(comparison, name);
    assert_ok(pair);
    assert_string_equal(match_name(pair->match), match_name(match));
    assert_int_equal(pair->of[SIDE_A].count, a_count);
    assert_int_equal(pair->of[SIDE_B].count, b_count);
    return pair;
}

static void each_tier_says_what_it_used(void **state)
{
    (void)state;
    const struct comparison *comparison = compare(
        STEP(ONCE("_Z5scalePfi", 100), ONCE("volta_sgemm_128x64_nn", 400), ONCE("gone", 50),
             ONCE("tail", 10),
             ONCE("void at::native::unrolled_elementwise_kernel<at::native::FillFunctor<float>, "
                  "at::detail::Array<char*, 1> >(int)",
                  30)),
        STEP(ONCE("scale(float *, int)", 100), ONCE("ampere_sgemm_32x128_nn", 300),
             ONCE("tail", 10), ONCE("fresh", 50),
             ONCE("void at::native::vectorized_elementwise_kernel<4, "
                  "at::native::FillFunctor<float>, std::array<char*, 1ul> >(int)",
                  30)));
    assert_false(expect(comparison, "scale", MATCH_EXACT, 1, 1)->changed);
    const struct pair *paired = expect(comparison, "Fill", MATCH_RENAMED, 1, 1);
    assert_contains(view_pair(sim_view(), paired)->reason,
                    "unrolled_elementwise_kernel -> vectorized_elementwise_kernel");
    assert_true(expect(comparison, "sgemm", MATCH_FAMILY, 1, 1)->changed);
    expect(comparison, "gone", MATCH_REMOVED, 1, 0);
    expect(comparison, "fresh", MATCH_ADDED, 0, 1);
}

static void calls_that_moved_between_relatives_are_one_pair(void **state)
{
    (void)state;
    const struct comparison *comparison =
        compare(STEP(ONCE("head", 10), {"volta_sgemm_128x64_nn", 100, 12, 64},
                     ONCE("volta_sgemm_32x32_tn", 40)),
                STEP(ONCE("head", 10), {"volta_sgemm_128x64_nn", 100, 4, 64},
                     {"volta_sgemm_64x64_nn", 100, 8, 64}, ONCE("volta_sgemm_32x32_tn", 40)));
    assert_false(expect(comparison, "128x64", MATCH_FAMILY, 1, 2)->changed);
    expect(comparison, "32x32", MATCH_EXACT, 1, 1);
}

static void fusion_is_found_by_its_place(void **state)
{
    (void)state;
    const struct comparison *comparison = compare(
        STEP(ONCE("head", 100), ONCE("fused", 100), ONCE("middle", 100), ONCE("old_tail", 30)),
        STEP(ONCE("head", 100), ONCE("first", 90), ONCE("second", 90), ONCE("third", 90),
             ONCE("middle", 100), ONCE("new_end", 30)));
    const struct pair *pair = expect(comparison, "fused", MATCH_REGROUPED, 1, 3);
    assert_contains(view_pair(sim_view(), pair)->reason, "same place");
    assert_string_equal(view_pair(sim_view(), pair)->label, "fused -> first and 2 more");
    assert_near(pair_delta_ns(pair), 170 * US, 0);
    assert_false(expect(comparison, "old_tail", MATCH_REGROUPED, 1, 1)->changed);
    assert_non_null(find_advice("no longer uses fused"));
}

static void advice_names_no_kernel_that_holds_little_of_the_change(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        for (int i = 0; i < 20 * 400; i++) {
            char name[32];
            snprintf(name, sizeof name, "stage%d", i % 400);
            sim_kernel(&sim, name, (side == SIDE_B && i % 2 ? 140 : 100) * US);
        }
        sim_finish(&sim);
    }
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_non_null(find_advice("No one kernel holds much"));
    assert_null(find_advice("stage"));
}

static void a_line_of_code_pairs_what_moved(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        const char *names[SIDE_COUNT][3] = {{"head", "rotates", "tail"},
                                            {"head", "tail", "spin_it"}};
        for (int i = 0; i < 60; i++) {
            sim_at_line(&sim, side == SIDE_A ? "/old/model.py" : "/new/model.py",
                        (uint32_t)strlen(names[side][i % 3]));
            sim_kernel(&sim, names[side][i % 3], 100 * US);
        }
        sim_finish(&sim);
    }
    const struct pair *paired = expect(sim_compare(METRIC_AUTO), "rotates", MATCH_REGROUPED, 1, 1);
    assert_contains(view_pair(sim_view(), paired)->reason, "same line");
}

static void a_line_that_launches_everything_pairs_nothing(void **state)
{
    (void)state;
    const char *names[SIDE_COUNT][6] = {{"head", "rotates", "neck", "chest", "hip", "tail"},
                                        {"head", "neck", "chest", "spin_it", "hip", "tail"}};
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        sim_at_line(&sim, "/model.py", 7);
        for (int i = 0; i < 120; i++)
            sim_kernel(&sim, names[side][i % 6], 100 * US);
        sim_finish(&sim);
    }
    expect(sim_compare(METRIC_AUTO), "rotates", MATCH_REMOVED, 1, 0);
}

static void the_one_shape_that_changed_is_split_off(void **state)
{
    (void)state;
    const struct comparison *comparison =
        compare(STEP(ONCE("head", 10), {"blur", 1000, 9, 512}, {"blur", 100, 1, 8}),
                STEP(ONCE("head", 10), {"blur", 1000, 9, 512}, {"blur", 200, 1, 8}));
    const struct pair *pair = expect(comparison, "blur", MATCH_EXACT, 1, 1);
    assert_true(pair->is_one_shape && pair->changed);
    assert_near(pair->of[SIDE_A].ns, 100 * US, 1);
    assert_near(pair->of[SIDE_B].ns, 200 * US, 1);
    assert_contains(view_pair(sim_view(), pair)->detail, "only at grid 8,");
}

static void unrelated_programs_get_a_warning_and_no_gate(void **state)
{
    (void)state;
    const struct comparison *comparison =
        compare(STEP(ONCE("trace_rays", 100), ONCE("shade", 100)),
                STEP(ONCE("fold_protein", 900), ONCE("relax", 100)));
    assert_true(comparison->programs_differ);
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_CANNOT_TELL);
    assert_int_equal(comparison_gate(comparison, 100), GATE_CANNOT_TELL);
}

static void another_backend_at_the_same_line_is_the_same_program(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        for (int i = 0; i < 20; i++) {
            sim_at_line(&sim, "model.py", 55);
            for (int launch = 0; launch < (side == SIDE_A ? 5 : 30); launch++)
                sim_kernel(&sim, side == SIDE_A ? "convolve" : "unfold", 100 * US);
            sim_at_line(&sim, "model.py", 56);
            sim_kernel(&sim, "clamp", 10 * US);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    assert_int_equal(comparison_gate(sim_compare(METRIC_AUTO), 0.05), GATE_FAILED);
}

static void a_summarys_guess_at_the_step_gives_way(void **state)
{
    (void)state;
    play(SIDE_A, STEP(ONCE("head", 10), {"blur", 100, 2, 64}, {"sharpen", 50, 2, 64}));
    struct sim sim = sim_start_summary(&sim_sides[SIDE_B]);
    sim_row(&sim, "blur", 200, 100 * US);
    sim_row(&sim, "sharpen", 200, 50 * US);
    sim_finish(&sim);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison->metric, METRIC_GPU);
    assert_int_equal(comparison->sides[SIDE_B].typical->step_count, 100);
    assert_int_equal(comparison->ns[SIDE_B], 300 * US);
}

static void sharing_a_gemm_does_not_make_one_program(void **state)
{
    (void)state;
    assert_true(compare(STEP({"blur", 100, 6, 64}, ONCE("volta_sgemm_128x64_nn", 100)),
                        STEP({"ampere_sgemm_32x128_nn", 400, 8, 64}, ONCE("relax", 100)))
                    ->programs_differ);
}

static void work_that_vanished_never_passes_the_gate(void **state)
{
    (void)state;
    play(SIDE_A, STEP({"blur", 100, 6, 64}, ONCE("tail", 10)));
    struct sim sim = sim_start_summary(&sim_sides[SIDE_B]);
    sim_row(&sim, "tail", 50, 10 * US);
    sim_finish(&sim);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_non_null(find_note("moved to the CPU"));
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_CANNOT_TELL);
}

static void a_timeline_takes_as_long_as_its_own_summary(void **state)
{
    (void)state;
    struct sim sim = sim_start(&sim_sides[SIDE_A], 1);
    for (int i = 0; i < 40; i++) {
        sim_kernel(&sim, "blur", i < 10 ? 500 * US : 100 * US);
        sim_wait(&sim);
    }
    sim_finish(&sim);
    sim = sim_start_summary(&sim_sides[SIDE_B]);
    sim_row(&sim, "blur", 40, 200 * US);
    sim_finish(&sim);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_near(comparison_delta_ns(comparison), 0, 0);
    assert_true(comparison->verdict >= VERDICT_SAME);
}

static void a_single_step_is_compared_with_a_step(void **state)
{
    (void)state;
    play(SIDE_A, STEP(ONCE("head", 100), ONCE("blur", 100), ONCE("tail", 100)));
    struct sim sim = sim_start(&sim_sides[SIDE_B], 1);
    sim_kernel(&sim, "head", 100 * US);
    sim_kernel(&sim, "blur", 400 * US);
    sim_kernel(&sim, "tail", 100 * US);
    sim_finish(&sim);
    const struct comparison *comparison = sim_compare(METRIC_GPU);
    assert_true(comparison->by_step);
    assert_near(comparison_delta_ns(comparison), 300 * US, 0);
}

static void gpus_with_different_jobs_are_not_mixed_up(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        for (int i = 0; i < 40; i++) {
            if (i == 20)
                sim_next_process(&sim);
            sim_kernel(&sim, i < 20 ? "detect" : "describe",
                       (i >= 20          ? 3
                        : side == SIDE_A ? 2
                                         : 4) *
                           MS);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_near(comparison_delta_ns(comparison), 2 * MS, 0);
    assert_string_equal(sim_view()->cause_labels[0], "detect");
}

static const struct comparison *compare_two_jobs(const double ms[SIDE_COUNT][2])
{
    sim_clean(NULL);
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        for (int i = 0; i < 40; i++) {
            if (i == 20)
                sim_next_process(&sim);
            sim_kernel(&sim, "detect", ms[side][i / 20] * MS);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    return sim_compare(METRIC_AUTO);
}

static void the_slowest_job_does_not_hide_another_with_its_kernels(void **state)
{
    (void)state;
    static const double slowed[][2] = {{4, 1}, {4, 2}}, swapped[][2] = {{4, 1}, {1, 4}};
    assert_near(comparison_delta_ns(compare_two_jobs(slowed)), 1 * MS, 0);
    assert_int_equal(compare_two_jobs(swapped)->verdict, VERDICT_SAME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(each_tier_says_what_it_used),
        sim_test(calls_that_moved_between_relatives_are_one_pair),
        sim_test(fusion_is_found_by_its_place),
        sim_test(advice_names_no_kernel_that_holds_little_of_the_change),
        sim_test(a_line_of_code_pairs_what_moved),
        sim_test(a_line_that_launches_everything_pairs_nothing),
        sim_test(the_one_shape_that_changed_is_split_off),
        sim_test(unrelated_programs_get_a_warning_and_no_gate),
        sim_test(another_backend_at_the_same_line_is_the_same_program),
        sim_test(a_summarys_guess_at_the_step_gives_way),
        sim_test(sharing_a_gemm_does_not_make_one_program),
        sim_test(work_that_vanished_never_passes_the_gate),
        sim_test(a_timeline_takes_as_long_as_its_own_summary),
        sim_test(a_single_step_is_compared_with_a_step),
        sim_test(gpus_with_different_jobs_are_not_mixed_up),
        sim_test(the_slowest_job_does_not_hide_another_with_its_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
