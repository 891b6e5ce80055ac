/* Verdicts, the gate, a diff's findings and its suspects. */
#include <math.h>

#include "common/facts.h"
#include "common/text.h"
#include "tests/support/simulation.h"

/* A step of 10 ms as it stands: 6 on the GPU and 4 on the host. Zeroes leave it so. */
struct program {
    double kernel_factor, all_kernels_factor;
    double host_ms, startup_ms, hiccup_ms;
    double wander_ms; /* more host time in every other quarter of the run */
    double frame_ms, steps;
    const char *gemm;
    bool is_concurrent;
    const char *facts[4][2];
};

static double or_else(double value, double otherwise)
{
    return value == 0 ? otherwise : value;
}

static void play(int side, struct program program)
{
    struct sim sim = sim_start(&sim_sides[side], 10 * sim_sides[side].count + (size_t)side);
    sim.noise = 0.003;
    double factor = or_else(program.all_kernels_factor, 1);
    for (size_t i = 0; i < COUNT_OF(program.facts) && program.facts[i][0]; i++)
        sim_fact(&sim, program.facts[i][0], program.facts[i][1]);
    sim_call(&sim, "cuModuleLoadData", or_else(program.startup_ms, 100) * MS);
    for (int64_t i = 0, begin = sim.now; i < or_else(program.steps, 200); i++) {
        sim_host(&sim, (or_else(program.host_ms, 4) + (i % 25 == 24 ? program.hiccup_ms : 0)) * MS);
        sim_host(&sim, i / 50 % 2 ? 0 : program.wander_ms * MS);
        if (program.frame_ms > 0)
            sim.now = begin + llround((double)(i + 1) * program.frame_ms * MS);
        sim_kernel(&sim, program.gemm ? program.gemm : "volta_sgemm_128x64_nn",
                   3 * MS * factor * or_else(program.kernel_factor, 1));
        sim.stream = program.is_concurrent;
        sim_kernel(&sim, "blur", 2 * MS * factor);
        sim_kernel(&sim, "sharpen", 1 * MS * factor);
        sim.stream = 0;
        sim_wait(&sim);
    }
    sim_finish(&sim);
}

#define PROGRAM(...) ((struct program){__VA_ARGS__})
#define USUAL PROGRAM(.host_ms = 4)

static const struct comparison *compare(struct program a, struct program b, enum metric metric)
{
    sim_clean(NULL);
    play(SIDE_A, a);
    play(SIDE_B, b);
    return sim_compare(metric);
}

static bool is_suspect(const char *key)
{
    const struct difference *found = NULL;
    for (size_t i = 0; i < sim_view()->diff_findings->differences.count; i++)
        found = text_equals(sim_view()->diff_findings->differences.items[i].key, key)
                    ? &sim_view()->diff_findings->differences.items[i]
                    : found;
    assert_ok(found);
    return found->suspect;
}

static void the_gate_fails_only_on_proof(void **state)
{
    (void)state;
    const struct comparison *comparison =
        compare(USUAL, PROGRAM(.kernel_factor = 1.2), METRIC_AUTO);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_FAILED);
    assert_int_equal(comparison_gate(comparison, 0.07), GATE_PASSED);
    double just_under = (comparison->interval.low + comparison_delta_ns(comparison)) / 2 /
                        (double)comparison->ns[SIDE_A];
    assert_int_equal(comparison_gate(comparison, just_under), GATE_CANNOT_TELL);
}

static void stalls_under_cudnn_benchmark_are_put_down_to_autotuning(void **state)
{
    (void)state;
    const char *key = FACT_PREFIX_SETTING "torch.cudnn.benchmark";
    compare(PROGRAM(.facts = {{key, "off"}}), PROGRAM(.hiccup_ms = 200, .facts = {{key, "on"}}),
            METRIC_AUTO);
    assert_non_null(find_advice("With cudnn.benchmark on"));
    assert_true(is_suspect(key));
}

static void a_small_host_change_needs_repeats(void **state)
{
    (void)state;
    const struct comparison *comparison = compare(USUAL, PROGRAM(.host_ms = 4.4), METRIC_AUTO);
    assert_int_equal(comparison->doubt, DOUBT_ONE_RUN);
    assert_int_equal(comparison_gate(comparison, 0.02), GATE_CANNOT_TELL);
    assert_non_null(find_advice("--repeat"));
    for (int i = 0; i < 2; i++) {
        play(SIDE_A, USUAL);
        play(SIDE_B, PROGRAM(.host_ms = 4.4));
    }
    assert_int_equal(sim_compare(METRIC_AUTO)->verdict, VERDICT_SLOWER);
    assert_int_equal(compare(USUAL, PROGRAM(.host_ms = 4.6), METRIC_AUTO)->verdict, VERDICT_SLOWER);
    assert_int_equal(compare(USUAL, PROGRAM(.host_ms = 4.15), METRIC_AUTO)->verdict, VERDICT_SAME);
}

static void repeats_measure_the_noise_between_runs(void **state)
{
    (void)state;
    const double host_ms[SIDE_COUNT][3] = {{3, 4, 5}, {6, 3.5, 5}};
    for (int i = 0; i < 6; i++)
        play(i % 2, PROGRAM(.host_ms = host_ms[i % 2][i / 2]));
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_near(comparison_delta_ns(comparison), 2.5 / 3 * MS, 10 * US);
    assert_int_equal(comparison->doubt, DOUBT_NOISE);
}

static void play_launch_bound(int side, const char *tool, double host_us)
{
    struct sim sim = sim_start(&sim_sides[side], 1);
    sim_fact(&sim, FACT_TOOL, tool);
    for (int i = 0; i < 3000; i++) {
        sim_host(&sim, host_us * US);
        sim_kernel(&sim, i % 100 ? "nudge" : "start", 2 * US);
    }
    sim_finish(&sim);
}

static void another_tools_overhead_is_not_the_programs(void **state)
{
    (void)state;
    play_launch_bound(SIDE_A, "cudelta", 5);
    play_launch_bound(SIDE_B, "nsys", 9);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison->doubt, DOUBT_TRACING);
    assert_int_equal(sim_view()->diff_findings->changes.count, 0);
    sim_clean(NULL);
    play_launch_bound(SIDE_A, "nsys", 5);
    play_launch_bound(SIDE_B, "nsys", 9);
    sim_compare(METRIC_AUTO);
    assert_non_null(find_finding("launch-bound"));
    comparison = compare(PROGRAM(.facts = {{FACT_TOOL, "cudelta"}}),
                         PROGRAM(.host_ms = 6, .facts = {{FACT_TOOL, "nsys"}}), METRIC_AUTO);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
}

static void a_paced_run_is_judged_by_its_gpu_time(void **state)
{
    (void)state;
    const struct comparison *comparison = compare(
        PROGRAM(.frame_ms = 41), PROGRAM(.frame_ms = 41, .all_kernels_factor = 2), METRIC_AUTO);
    assert_true(comparison->is_paced);
    assert_int_equal(comparison->metric, METRIC_GPU);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_null(find_finding("host-bound"));
    assert_int_equal(sim_compare(METRIC_WALL)->verdict, VERDICT_SAME);
    assert_false(compare(PROGRAM(.host_ms = 30), PROGRAM(.host_ms = 29.55, .kernel_factor = 1.28),
                         METRIC_AUTO)
                     ->is_paced);
}

static void the_tail_and_start_up_are_compared_apart(void **state)
{
    (void)state;
    const struct comparison *comparison =
        compare(USUAL, PROGRAM(.hiccup_ms = 3, .startup_ms = 2100), METRIC_AUTO);
    assert_int_equal(comparison->verdict, VERDICT_SAME);
    assert_non_null(find_note("Only the tail moved"));
    assert_non_null(find_finding("slow-start"));
    comparison = sim_compare(METRIC_P99);
    assert_int_equal(comparison_gate(comparison, 0.2), GATE_FAILED);
    assert_string_equal(comparison->causes.items[0].kind, "host");
    comparison = sim_compare(METRIC_STARTUP);
    assert_near(comparison_delta_ns(comparison), 2000 * MS, 20 * MS);
    assert_string_equal(comparison->causes.items[0].kind, "load");
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
}

/* With `attention`, that kernel takes a token longer the longer the prompt is. */
static void play_service(int side, int prompt_grid, int tokens, double token_us,
                         const char *attention)
{
    struct sim sim = sim_start(&sim_sides[side], 1);
    sim.noise = 0.01;
    for (int i = 0; i < 12 * (tokens + 1); i++) {
        bool is_prompt = i % (tokens + 1) == 0;
        sim.grid = is_prompt ? (uint32_t)prompt_grid : 1;
        sim_copy(&sim, COPY_HOST_TO_DEVICE, MEMORY_PINNED, (int64_t)sim.grid * 8, 1 * US);
        sim_kernel(&sim, "embed", 10 * US);
        for (int layer = 0; layer < 36; layer++)
            sim_kernel(&sim, layer % 2 ? "project" : "attend",
                       (is_prompt ? prompt_grid : token_us) * US);
        if (attention)
            sim_kernel(&sim, attention, prompt_grid * US);
        sim_wait(&sim);
    }
    sim_finish(&sim);
}

static void longer_prompts_are_another_mix(void **state)
{
    (void)state;
    play_service(SIDE_A, 40, 30, 20, NULL);
    play_service(SIDE_B, 120, 30, 20, NULL);
    assert_int_equal(sim_compare(METRIC_AUTO)->doubt, DOUBT_MIX);
    sim_clean(NULL);
    play_service(SIDE_A, 40, 30, 20, NULL);
    play_service(SIDE_B, 120, 30, 25, NULL);
    assert_int_equal(sim_compare(METRIC_AUTO)->verdict, VERDICT_SLOWER);
}

static void longer_prompts_excuse_attention_and_nothing_else(void **state)
{
    (void)state;
    const char *attention = "fmha_cutlassF_f32_aligned_64x64_rf_sm80";
    play_service(SIDE_A, 40, 30, 20, attention);
    play_service(SIDE_B, 120, 30, 20, attention);
    assert_int_equal(sim_compare(METRIC_AUTO)->doubt, DOUBT_MIX);
    sim_clean(NULL);
    play_service(SIDE_A, 40, 30, 20, attention);
    play_service(SIDE_B, 120, 30, 22, attention);
    assert_int_equal(sim_compare(METRIC_AUTO)->verdict, VERDICT_SLOWER);
}

static void the_active_metric_leaves_out_the_wait_and_keeps_host_code(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        sim.noise = 0.003;
        for (int i = 0; i < 100; i++) {
            sim_until(&sim, i * 40 * MS);
            sim_kernel(&sim, "detect", 3 * MS);
            sim_wait(&sim);
            sim_host(&sim, side == SIDE_A ? 2 * MS : 7 * MS);
            sim_kernel(&sim, "draw", 1 * MS);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    assert_int_equal(sim_compare(METRIC_GPU)->verdict, VERDICT_SAME);
    assert_int_equal(sim_compare(METRIC_WALL)->verdict, VERDICT_SAME);
    const struct comparison *comparison = sim_compare(METRIC_ACTIVE);
    assert_int_equal(comparison->verdict, VERDICT_SLOWER);
    assert_near((double)comparison->ns[SIDE_A], 6 * MS, 20 * US);
    assert_near((double)comparison->ns[SIDE_B], 11 * MS, 20 * US);
    assert_string_equal(comparison->causes.items[0].kind, "host");
    assert_int_equal(sim_compare(METRIC_AUTO)->metric, METRIC_ACTIVE);
}

static void stalls_in_the_middle_of_requests_are_no_waiting(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        double next = 0;
        for (int i = 0; i < 200; i++) {
            sim_until(&sim, next += sim_exponential(&sim, 8 * MS));
            sim_kernel(&sim, "detect", 3 * MS);
            sim_host(&sim, side == SIDE_B && i % 40 == 20 ? 20 * MS : 0);
            sim_kernel(&sim, "draw", 1 * MS);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    assert_int_equal(comparison_gate(sim_compare(METRIC_AUTO), 0.05), GATE_CANNOT_TELL);
    assert_non_null(find_note("no wait for input"));
    assert_non_null(find_advice("--range"));
}

static void slower_work_in_start_up_forbids_same(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        sim_kernel(&sim, "build_index", side == SIDE_A ? 100 * MS : 300 * MS);
        for (int i = 0; i < 100; i++) {
            sim_kernel(&sim, "search", 3 * MS);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    assert_int_equal(sim_compare(METRIC_AUTO)->doubt, DOUBT_EXCLUDED);
    assert_non_null(find_note("build_index"));
    assert_non_null(find_advice("--metric startup"));
}

static const struct comparison *compare_endings(double kernel_ms, double ending_ms)
{
    sim_clean(NULL);
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        for (int i = 0; i < 100; i++) {
            sim_kernel(&sim, "search", (side == SIDE_A ? 1 : kernel_ms) * MS);
            sim_wait(&sim);
        }
        sim_call(&sim, "cuModuleLoadData", (side == SIDE_A ? 50 : ending_ms) * MS);
        sim_kernel(&sim, "checksum", 10 * US);
        sim_finish(&sim);
    }
    return sim_compare(METRIC_AUTO);
}

static void host_work_after_the_loop_dilutes_nothing_but_can_forbid_same(void **state)
{
    (void)state;
    const struct comparison *comparison = compare_endings(2, 50);
    assert_near((double)comparison->ns[SIDE_B] / (double)comparison->ns[SIDE_A], 2, 0.02);
    assert_int_equal(compare_endings(1, 70)->verdict, VERDICT_SAME);
    assert_int_equal(comparison_gate(compare_endings(1, 200), 0.05), GATE_CANNOT_TELL);
    assert_non_null(find_note("follows the last step"));
}

static void a_host_that_wanders_widens_the_allowance(void **state)
{
    (void)state;
    assert_int_equal(
        compare(PROGRAM(.wander_ms = 2), PROGRAM(.host_ms = 6, .wander_ms = 2), METRIC_AUTO)->doubt,
        DOUBT_ONE_RUN);
    assert_int_equal(
        compare(PROGRAM(.wander_ms = 2), PROGRAM(.host_ms = 9, .wander_ms = 2), METRIC_AUTO)
            ->verdict,
        VERDICT_SLOWER);
}

static void no_gpu_work_is_never_a_speed_up(void **state)
{
    (void)state;
    play(SIDE_A, USUAL);
    struct sim sim = sim_start(&sim_sides[SIDE_B], 1);
    sim_finish(&sim);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison->doubt, DOUBT_NO_GPU_WORK);
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_CANNOT_TELL);
    assert_non_null(find_finding("no-gpu-work"));
}

static void a_lost_precision_claims_its_kernels(void **state)
{
    (void)state;
    compare(
        PROGRAM(.gemm = "ampere_h16816gemm_128x128_ldg8_nn",
                .facts = {{"package.torch", "1.8.0"}, {FACT_PYTHON, "3.6"}}),
        PROGRAM(.kernel_factor = 3, .facts = {{"package.torch", "2.1.0"}, {FACT_PYTHON, "3.8"}}),
        METRIC_AUTO);
    assert_int_equal(sim_view()->diff_findings->changes.count, 1);
    assert_string_equal(sim_view()->findings.items[0].finding->rule->name, "precision-change");
    assert_true(is_suspect("package.torch"));
    assert_false(is_suspect(FACT_PYTHON));
}

static void a_uniform_slowdown_points_at_the_clock_that_fell(void **state)
{
    (void)state;

    compare(PROGRAM(.facts = {{FACT_EMC_HZ, "1600000000"}, {FACT_GPU_HZ, "900000000"}}),
            PROGRAM(.all_kernels_factor = 1.5,
                    .facts = {{FACT_EMC_HZ, "800000000"}, {FACT_GPU_HZ, "1100000000"}}),
            METRIC_AUTO);
    assert_int_equal(sim_view()->diff_findings->changes.count, 1);
    assert_string_equal(sim_view()->findings.items[0].finding->rule->name, "uniform-slowdown");
    assert_true(is_suspect(FACT_EMC_HZ));
    assert_false(is_suspect(FACT_GPU_HZ));
}

static void a_pinned_clock_that_is_low_points_at_the_device_tree(void **state)
{
    (void)state;

    compare(USUAL,
            PROGRAM(.all_kernels_factor = 3, .facts = {{FACT_EMC_HZ, "204000000"},
                                                       {FACT_EMC_MAX_HZ, "1600000000"},
                                                       {FACT_EMC_OVERRIDE, "1"}}),
            METRIC_AUTO);
    assert_true(is_suspect(FACT_EMC_HZ));
    assert_int_equal(sim_view()->advice.count, 1);
    assert_contains(sim_view()->advice.items[0], "device tree");
}

static void two_upgrades_at_once_are_to_be_crossed(void **state)
{
    (void)state;
    compare(
        PROGRAM(.facts = {{"package.torch", "1.8.0"}, {FACT_L4T, "32.4.4"}}),
        PROGRAM(.kernel_factor = 2, .facts = {{"package.torch", "2.1.0"}, {FACT_L4T, "35.4.1"}}),
        METRIC_AUTO);
    assert_non_null(find_advice("on B's platform"));
}

static void work_that_no_longer_overlaps_is_named(void **state)
{
    (void)state;
    const struct comparison *comparison =
        compare(PROGRAM(.is_concurrent = true), USUAL, METRIC_AUTO);
    assert_string_equal(comparison->causes.items[0].kind, "overlap");
    assert_int_equal(sim_view()->diff_findings->changes.count, 1);
    assert_string_equal(sim_view()->findings.items[0].finding->rule->name, "lost-overlap");
    assert_near(sim_view()->diff_findings->changes.items[0].cost_ns[SIDE_B], 3 * MS, 50 * US);
}

static void managed_memory_moves_time_from_copies_to_kernels(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        sim_call(&sim, side == SIDE_A ? "cudaMalloc" : "cudaMallocManaged", 1 * MS);
        for (int i = 0; i < 30; i++) {
            if (side == SIDE_A)
                sim_copy(&sim, COPY_HOST_TO_DEVICE, MEMORY_PINNED, 1 << 24, 1 * MS);
            sim_kernel(&sim, "blur", side == SIDE_A ? 1 * MS : 5 * MS);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    sim_compare(METRIC_AUTO);
    assert_int_equal(sim_view()->diff_findings->changes.count, 1);
    assert_contains(sim_view()->findings.items[0].evidence, "B uses managed memory");
    assert_near(sim_view()->diff_findings->changes.items[0].cost_ns[SIDE_A], 2 * MS, 1);
}

static void a_wide_spread_does_not_hide_a_large_slowdown(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start(&sim_sides[side], 1);
        const double slow_ms[] = {7, 3, 10, 4, 11, 7};
        for (size_t i = 0; i < COUNT_OF(slow_ms); i++) {
            sim_kernel(&sim, "blur", side == SIDE_A ? 0.3 * MS : slow_ms[i] * MS);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    assert_int_equal(sim_compare(METRIC_AUTO)->verdict, VERDICT_SLOWER);
}

/* Each step waits for the next frame, of which some are dropped, or for a request. */
static void play_waiting(int side, double work_ms, double dropped, double request_ms)
{
    struct sim sim = sim_start(&sim_sides[side], (uint64_t)side + 1);
    for (int i = 0; i < 200; i++) {
        double frame = floor((double)sim.now * 30 / 1e9) + 1 + (sim_uniform(&sim) < dropped);
        sim.now =
            llround(request_ms > 0 ? (double)sim.now - request_ms * MS * log1p(-sim_uniform(&sim))
                                   : frame * 1e9 / 30);
        sim_kernel(&sim, "blur", work_ms * MS);
        sim_wait(&sim);
    }
    sim_finish(&sim);
}

static void dropped_frames_and_requests_are_pacing_too(void **state)
{
    (void)state;
    const struct {
        double work_ms[2], dropped[2], request_ms[2];
        enum verdict verdict;
    } cases[] = {
        {{3, 6}, {0.06, 0.02}, {0, 0}, VERDICT_SLOWER},
        {{28, 34}, {0, 0}, {0, 0}, VERDICT_SLOWER},
        {{3, 3}, {0, 0}, {20, 20}, VERDICT_SAME},
        {{3, 4}, {0, 0}, {40, 20}, VERDICT_SLOWER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sim_clean(NULL);
        for (int side = 0; side < SIDE_COUNT; side++)
            play_waiting(side, cases[i].work_ms[side], cases[i].dropped[side],
                         cases[i].request_ms[side]);
        const struct comparison *comparison = sim_compare(METRIC_AUTO);
        assert_int_equal(comparison->metric, METRIC_GPU);
        assert_int_equal(comparison->verdict, cases[i].verdict);
    }
}

static void longer_random_waits_may_be_a_slower_loader(void **state)
{
    (void)state;
    play_waiting(SIDE_A, 3, 0, 20);
    play_waiting(SIDE_B, 3, 0, 40);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison->doubt, DOUBT_WAITING);
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_CANNOT_TELL);
    assert_int_equal(comparison_gate(sim_compare(METRIC_GPU), 0.05), GATE_PASSED);
    assert_int_equal(comparison_gate(sim_compare(METRIC_WALL), 0.05), GATE_FAILED);
}

static void list_kernels(int side, int64_t rare_calls, double rare_ms)
{
    struct sim sim = sim_start_summary(&sim_sides[side]);
    sim_row(&sim, "blur", 4000, 500 * US);
    sim_row(&sim, "sharpen", 1000, 300 * US);
    sim_row(&sim, "clip", 1000, 200 * US);
    sim_row(&sim, "rebuild", rare_calls, rare_ms * MS);
    sim_finish(&sim);
}

static void a_summarys_rare_kernel_may_recur(void **state)
{
    (void)state;
    list_kernels(SIDE_A, 50, 5);
    list_kernels(SIDE_B, 50, 20);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_CANNOT_TELL);
    assert_near(comparison->excluded.delta_ns, 750 * US, 1);
    assert_non_null(find_note("rebuild is called so seldom"));
    sim_clean(NULL);
    list_kernels(SIDE_A, 2, 5);
    list_kernels(SIDE_B, 2, 500);
    assert_int_equal(sim_compare(METRIC_AUTO)->verdict, VERDICT_SAME);
}

static void a_repeat_that_stopped_early_cuts_no_other_run_short(void **state)
{
    (void)state;
    for (int run = 0; run < 4; run++)
        play(run % 2, PROGRAM(.steps = run == 2 ? 10 : 60));
    const struct side *b = &sim_compare(METRIC_AUTO)->sides[SIDE_B];
    assert_in_range(b->typical->steady_count, 55, 60);
}

static void a_repeat_of_another_program_stops_the_gate(void **state)
{
    (void)state;
    play(SIDE_A, USUAL);
    play(SIDE_A, PROGRAM(.gemm = "volta_sgemm_64x64_nn"));
    play(SIDE_B, USUAL);
    assert_int_equal(comparison_gate(sim_compare(METRIC_AUTO), 0.05), GATE_PASSED);
    play_launch_bound(SIDE_A, "cudelta", 500);
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    assert_ptr_equal(comparison->stray_run, &comparison->sides[SIDE_A].repeats[2].digest->info);
    assert_int_equal(comparison_gate(comparison, 0.05), GATE_CANNOT_TELL);
}

static void the_other_sides_clock_shows_that_one_is_low(void **state)
{
    (void)state;
    compare(PROGRAM(.facts = {{FACT_EMC_HZ, "3199000000"}}),
            PROGRAM(.all_kernels_factor = 3, .facts = {{FACT_EMC_HZ, "204000000"}}), METRIC_AUTO);
    assert_contains(sim_view()->advice.items[0], "memory clock is 204 MHz, and A's 3199 MHz");
}

/* `rescale` and a pause on the host come in every `period`th step. */
static void play_extras(int side, int period)
{
    struct sim sim = sim_start(&sim_sides[side], (uint64_t)side);
    sim.noise = 0.003;
    for (int i = 0; i < 12; i++) {
        int64_t start = sim.now;
        bool has_extras = (i + period / 2) % period == 0;
        sim_host(&sim, has_extras ? 3 * MS : 0);
        sim_kernel(&sim, "blur", 20 * MS);
        if (has_extras)
            sim_kernel(&sim, "rescale", 2 * MS);
        sim_wait(&sim);
        sim_range(&sim, "step", start);
    }
    sim_finish(&sim);
}

static void a_rare_cost_that_comes_every_step_has_changed(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        sim_clean(NULL);
        play_extras(side, 12);
        play_extras(!side, 1);
        const struct comparison *comparison = sim_compare(METRIC_AUTO);
        assert_true(find_pair(comparison, "rescale")->changed);
        assert_non_null(find_finding("host-bound"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(the_gate_fails_only_on_proof),
        sim_test(stalls_under_cudnn_benchmark_are_put_down_to_autotuning),
        sim_test(a_small_host_change_needs_repeats),
        sim_test(repeats_measure_the_noise_between_runs),
        sim_test(another_tools_overhead_is_not_the_programs),
        sim_test(a_paced_run_is_judged_by_its_gpu_time),
        sim_test(the_tail_and_start_up_are_compared_apart),
        sim_test(longer_prompts_are_another_mix),
        sim_test(the_active_metric_leaves_out_the_wait_and_keeps_host_code),
        sim_test(stalls_in_the_middle_of_requests_are_no_waiting),
        sim_test(slower_work_in_start_up_forbids_same),
        sim_test(longer_prompts_excuse_attention_and_nothing_else),
        sim_test(host_work_after_the_loop_dilutes_nothing_but_can_forbid_same),
        sim_test(a_host_that_wanders_widens_the_allowance),
        sim_test(no_gpu_work_is_never_a_speed_up),
        sim_test(a_lost_precision_claims_its_kernels),
        sim_test(a_uniform_slowdown_points_at_the_clock_that_fell),
        sim_test(a_pinned_clock_that_is_low_points_at_the_device_tree),
        sim_test(two_upgrades_at_once_are_to_be_crossed),
        sim_test(work_that_no_longer_overlaps_is_named),
        sim_test(managed_memory_moves_time_from_copies_to_kernels),
        sim_test(a_wide_spread_does_not_hide_a_large_slowdown),
        sim_test(longer_random_waits_may_be_a_slower_loader),
        sim_test(a_summarys_rare_kernel_may_recur),
        sim_test(a_repeat_that_stopped_early_cuts_no_other_run_short),
        sim_test(a_repeat_of_another_program_stops_the_gate),
        sim_test(the_other_sides_clock_shows_that_one_is_low),
        sim_test(a_rare_cost_that_comes_every_step_has_changed),
        sim_test(dropped_frames_and_requests_are_pacing_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
