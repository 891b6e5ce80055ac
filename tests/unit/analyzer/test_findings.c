/* Who owns a step's time, and what each rule charges. */
#include <math.h>

#include "common/facts.h"
#include "tests/support/simulation.h"

enum { STEPS = 30 };

static double idle_of(const struct digest *digest, enum owner owner)
{
    return digest->profile.means[MEASURE_IDLE + owner];
}

static const struct finding_view *expect(const char *rule)
{
    const struct finding_view *entry = find_finding(rule);
    assert_ok(entry);
    return entry;
}

static void idle_time_goes_to_the_call_that_the_launcher_was_in(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < STEPS; i++) {
        sim_host(&sim, 300 * US);
        sim_call(&sim, "cudaMalloc", 200 * US);
        sim_call(&sim, "cuModuleLoadData", 100 * US);
        sim_kernel(&sim, "work", 1 * MS);
        sim_wait(&sim);
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_near(idle_of(digest, OWNER_HOST), 300 * US, 0);
    assert_near(idle_of(digest, OWNER_ALLOC), 200 * US, 0);
    assert_near(idle_of(digest, OWNER_LOAD), 100 * US, 0);
    assert_near(idle_of(digest, OWNER_LAUNCH), SIM_LAUNCH_NS, 0);
    assert_near(idle_of(digest, OWNER_QUEUED), SIM_LATENCY_NS, 0);
    assert_near(idle_of(digest, OWNER_SYNC), SIM_LATENCY_NS, 0);
    assert_near(expect("alloc-churn")->finding->cost_ns, 200 * US, 0);
    assert_near(expect("host-bound")->finding->cost_ns, 300 * US, 0);
}

static void another_threads_calls_own_nothing(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < STEPS; i++) {
        sim.thread = 1;
        sim_call(&sim, "cudaMalloc", 400 * US);
        sim.thread = 0;
        sim_kernel(&sim, "work", 1 * MS);
        sim_wait(&sim);
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_near(idle_of(digest, OWNER_ALLOC), 0, 0);
    assert_near(idle_of(digest, OWNER_HOST), 400 * US, 0);
}

static void a_wait_for_a_busy_gpu_is_no_stall(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < STEPS; i++) {
        sim_kernel(&sim, "work", 25 * MS);
        sim_wait(&sim);
        sim_host(&sim, 50 * US);
    }
    sim_analyse(&sim);
    assert_int_equal(sim_view()->findings.count, 1);
    assert_near(expect("dominant-kernel")->finding->cost_ns, 25 * MS, 0);
}

static void reading_back_a_scalar_is_a_stall_at_its_line(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < STEPS; i++) {
        sim_at_line(&sim, "model.py", 10);
        sim_kernel(&sim, "embed", 100 * US);
        for (int layer = 0; layer < 8; layer++) {
            sim_at_line(&sim, "model.py", 12);
            sim_kernel(&sim, "project", 100 * US);
            sim_at_line(&sim, "model.py", 13);
            sim_copy(&sim, COPY_DEVICE_TO_HOST, MEMORY_PAGEABLE, 4, 1 * US);
            sim_host(&sim, 40 * US);
        }
    }
    sim_analyse(&sim);
    const struct finding *stall = expect("sync-stall")->finding;
    assert_near(stall->cost_ns, 8 * 50 * US, 0);
    assert_int_equal(stall->places.items[0].place.site.line, 13);
    assert_null(find_finding("pageable-copy"));
    assert_null(find_finding("small-copies"));
}

static void upload_from(enum memory_kind memory, const char *soc)
{
    struct sim sim = sim_start(sim_sides, 1);
    if (soc)
        sim_fact(&sim, FACT_SOC, soc);
    sim_copy(&sim, COPY_HOST_TO_DEVICE, MEMORY_PAGEABLE, 1 << 30, 200 * MS);
    for (int i = 0; i < STEPS; i++) {
        sim_copy(&sim, COPY_HOST_TO_DEVICE, memory, 1 << 24, 2 * MS);
        sim_kernel(&sim, "work", 1 * MS);
        sim_wait(&sim);
    }
    sim_analyse(&sim);
}

static void only_steady_pageable_copies_count(void **state)
{
    (void)state;
    upload_from(MEMORY_PINNED, NULL);
    assert_null(find_finding("pageable-copy"));
    upload_from(MEMORY_PAGEABLE, NULL);
    const struct finding *copy = expect("pageable-copy")->finding;
    assert_near(copy->cost_ns, 2 * MS, 20 * US);
    assert_contains(expect("pageable-copy")->fix, "pin_memory");
    upload_from(MEMORY_PAGEABLE, "tegra194");
    assert_contains(expect("pageable-copy")->fix, "share memory");
}

static void tiny_kernels_are_launch_bound(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < STEPS; i++) {
        sim_kernel(&sim, "start", 2 * US);
        for (int op = 0; op < 99; op++) {
            sim_host(&sim, 5 * US);
            sim_kernel(&sim, "nudge", 2 * US);
        }
        sim_wait(&sim);
    }
    sim_analyse(&sim);
    assert_string_equal(sim_view()->findings.items[0].finding->rule->name, "launch-bound");
    assert_near(sim_view()->findings.items[0].finding->cost_ns, 800 * US, 10 * US);
    assert_null(find_finding("host-bound"));
}

static void many_tiny_uploads_are_small_copies(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < STEPS; i++) {
        for (int value = 0; value < 50; value++)
            sim_copy(&sim, COPY_HOST_TO_DEVICE, MEMORY_PAGEABLE, 64, 1 * US);
        sim_kernel(&sim, "work", 1 * MS);
        sim_wait(&sim);
    }
    sim_analyse(&sim);
    assert_near(expect("small-copies")->finding->cost_ns, 500 * US, 15 * US);
    assert_null(find_finding("pageable-copy"));
}

static void host_time_is_placed_between_two_lines(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < STEPS; i++) {
        sim_host(&sim, 7 * MS);
        sim_at_line(&sim, "loop.py", 21);
        sim_kernel(&sim, "work", 1 * MS);
        sim_at_line(&sim, "loop.py", 22);
        sim_wait(&sim);
    }
    sim_analyse(&sim);
    struct place place = expect("host-bound")->finding->places.items[0].place;
    assert_int_equal(place.since.line, 22);
    assert_int_equal(place.site.line, 21);
}

static void waiting_for_a_camera_is_no_finding(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int i = 0; i < STEPS; i++) {
        sim.now = (int64_t)(i * 1e9 / 30);
        sim_kernel(&sim, "work", 1 * MS);
        sim_wait(&sim);
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->pace, PACE_CLOCK);
    assert_int_equal(sim_view()->findings.count, 0);
}

static void the_slowest_rank_is_the_one_that_others_wait_for(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    for (int rank = 0; rank < 3; rank++) {
        double compute = rank == 1 ? 9 * MS : 4 * MS;
        if (rank > 0)
            sim_next_process(&sim);
        for (int i = 0; i < STEPS; i++) {
            sim_kernel(&sim, "work", compute);
            sim_kernel(
                &sim,
                "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*, unsigned long, ncclWork*)",
                10 * MS - compute);
            sim_wait(&sim);
        }
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_int_equal(digest->lanes[digest->slowest_lane].process, 1);
    assert_near(digest->lanes[digest->slowest_lane].collective_ns, 1 * MS, 0);
    assert_non_null(find_note("rank 1"));
}

static void add_samples(struct sim *sim, int count, enum gauge gauge, int64_t value,
                        int64_t gpu_load)
{
    struct sample sample = {UNKNOWN, NO_ID, reading_unknown()};
    sample.reading.values[gauge] = value;
    sample.reading.values[GAUGE_GPU_LOAD] = gpu_load;
    sample.reading.values[GAUGE_GPU_MAX_HZ] = 1300000000;
    sim->run->holds = 0;
    for (int i = 0; i < count; i++)
        assert_ok(ARRAY_PUSH(&sim->run->samples, &test_error, sample));
}

static void a_low_clock_counts_only_under_load(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    add_samples(&sim, 10, GAUGE_GPU_HZ, 300000000, 50);
    sim_analyse(&sim);
    assert_null(find_finding("clock-limit"));
    sim = sim_start(sim_sides, 1);
    add_samples(&sim, 10, GAUGE_GPU_HZ, 300000000, 990);
    sim_analyse(&sim);
    assert_contains(expect("clock-limit")->evidence, "300 MHz of a possible 1300 MHz");
}

static void samples_show_host_bound_with_no_cost(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    add_samples(&sim, 7, GAUGE_CPU_PEAK_LOAD, 1000, 20);
    add_samples(&sim, 4, GAUGE_CPU_PEAK_LOAD, 150, 0);
    sim_analyse(&sim);
    const struct finding *finding = expect("host-bound")->finding;
    assert_true(isnan(finding->cost_ns));
    assert_near(finding_number(finding, "saturated_samples"), 7, 0);
    assert_contains(expect("host-bound")->evidence, "Likely");
}

static void launches_without_kernels_are_a_failed_capture(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    sim_analyse(&sim);
    assert_contains(expect("no-gpu-work")->evidence, "on the CPU");
    sim = sim_start(sim_sides, 1);
    sim_call(&sim, "cudaLaunchKernel", 5 * US);
    sim_analyse(&sim);
    assert_contains(expect("no-gpu-work")->evidence, "the capture failed");
}

static void waits_are_unknown_where_the_dla_works(void **state)
{
    (void)state;
    struct sim sim = sim_start(sim_sides, 1);
    struct sample sample = {0, 0, reading_unknown()};
    sample.reading.values[GAUGE_DLA_ACTIVE] = 1;
    assert_ok(ARRAY_PUSH(&sim.run->samples, &test_error, sample));
    for (int i = 0; i < STEPS; i++) {
        sim_kernel(&sim, "reformat", 100 * US);
        sim_call(&sim, "cudaStreamSynchronize", 9 * MS);
    }
    const struct digest *digest = sim_analyse(&sim);
    assert_near(idle_of(digest, OWNER_UNKNOWN), 8.9 * MS, 10 * US);
    assert_null(find_finding("sync-stall"));
    assert_non_null(find_note("DLA"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(idle_time_goes_to_the_call_that_the_launcher_was_in),
        sim_test(another_threads_calls_own_nothing),
        sim_test(a_wait_for_a_busy_gpu_is_no_stall),
        sim_test(reading_back_a_scalar_is_a_stall_at_its_line),
        sim_test(only_steady_pageable_copies_count),
        sim_test(tiny_kernels_are_launch_bound),
        sim_test(many_tiny_uploads_are_small_copies),
        sim_test(host_time_is_placed_between_two_lines),
        sim_test(waiting_for_a_camera_is_no_finding),
        sim_test(the_slowest_rank_is_the_one_that_others_wait_for),
        sim_test(a_low_clock_counts_only_under_load),
        sim_test(samples_show_host_bound_with_no_cost),
        sim_test(launches_without_kernels_are_a_failed_capture),
        sim_test(waits_are_unknown_where_the_dla_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
