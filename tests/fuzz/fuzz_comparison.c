/* Seeds: tests/fixtures/jetson-state */
/* Any bytes are a script for two runs, odd ones included, which are then compared. */
#include "analyzer/account/account.h"
#include "common/facts.h"
#include "tests/support/simulation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { LONGEST_SCRIPT = 400, MOST_EVENTS = 3000 };

static const char *const names[] = {
    "blur",
    "sharpen",
    "",
    "volta_sgemm_128x64_nn",
    "ampere_h16816gemm_128x128_ldg8_nn",
    "ampere_sgemm_32x32_tn",
    "ncclKernel_AllReduce_RING_LL_Sum_float",
    "flash_fwd_kernel",
};
static const char *const calls[] = {"cudaMalloc", "cudaMallocManaged", "cuModuleLoad",
                                    "cudaGetDevice"};

static void play_oddity(struct sim *sim, unsigned choice, double ns)
{
    struct run *run = sim->run;
    uint32_t process = (uint32_t)run->processes.count - 1;
    int64_t end = sim->now + (int64_t)ns;
    if (choice == 0)
        assert_ok(ARRAY_PUSH(&run->gaps, &test_error, (struct gap){sim->now, end, process, 0}));
    else if (choice == 1)
        assert_ok(ARRAY_PUSH(&run->pauses, &test_error,
                             (struct pause){sim->now, end, process, PAUSE_TRACER}));
    else if (choice == 2)
        sim->now -= (int64_t)ns;
    else if (choice == 3 && process < 4)
        sim_next_process(sim);
    else if (choice == 4 && run->ops.count > 0)
        run->ops.call[run->ops.count - 1] = 0;
    else if (choice == 5)
        sim_fact(sim, FACT_TOOL, ns > 100 ? "nsys" : "nvprof");
    else if (choice == 6)
        sim_at_line(sim, "a.py", ns > 100);
    else if (choice == 7)
        sim->grid = ns > 1000 ? 0 : (uint32_t)ns;
}

static void play(struct sim *sim, uint8_t action, uint8_t size)
{
    unsigned choice = action >> 3 & 7;
    double ns = (double)((uint64_t)(size & 7) << (size >> 3));
    if (!(sim->run->holds & HOLDS_TIMELINE)) {
        sim_row(sim, names[choice], (int64_t)(action & 7) * (size & 31), ns);
        return;
    }
    sim->stream = action >> 6 & 1;
    sim->thread = action >> 7;
    if ((action & 7) <= 1)
        sim_kernel(sim, names[choice], ns);
    else if ((action & 7) == 2)
        sim_copy(sim, choice & 1 ? COPY_HOST_TO_DEVICE : COPY_DEVICE_TO_HOST, choice >> 1,
                 (int64_t)ns, ns);
    else if ((action & 7) == 3)
        choice < COUNT_OF(calls) ? sim_call(sim, calls[choice], ns) : sim_host(sim, ns);
    else if ((action & 7) == 4)
        sim_wait(sim);
    else if ((action & 7) == 5)
        sim_range(sim, choice & 1 ? "ProfilerStep#1" : "frame", sim->now - (int64_t)ns);
    else
        play_oddity(sim, choice, ns);
}

/* A run is a header byte, then loops: a length, a number of repeats, and that many actions. */
static void play_run(int side, const uint8_t *data, size_t size)
{
    struct sim sim = size > 0 && data[0] % 4 == 0 ? sim_start_summary(&sim_sides[side])
                                                  : sim_start(&sim_sides[side], 0);
    size_t events = 0;
    for (size_t at = 1; at + 2 <= size;) {
        size_t end = at + 2 + 2 * (size_t)(data[at] % 12);
        for (unsigned repeat = data[at + 1] % 40U + 1; repeat > 0; repeat--)
            for (size_t i = at + 2; i + 2 <= end && i + 2 <= size && events++ < MOST_EVENTS; i += 2)
                play(&sim, data[i], data[i + 1]);
        at = end;
    }
    sim_finish(&sim);
}

static void check(const struct comparison *comparison)
{
    int64_t sum = 0;
    for (size_t i = 0; i < comparison->causes.count; i++)
        sum += comparison->causes.items[i].delta_ns;
    bool has_headline = comparison->ns[SIDE_A] != UNKNOWN && comparison->ns[SIDE_B] != UNKNOWN;
    if (has_headline ? sum != comparison->ns[SIDE_B] - comparison->ns[SIDE_A]
                     : comparison->verdict != VERDICT_INCONCLUSIVE)
        abort();
}

static void show(const struct comparison *comparison, bool is_for_page)
{
    struct view_options options = {.format = is_for_page ? OUTPUT_HTML : OUTPUT_TEXT};
    struct diff_findings findings;
    if (diff_findings_of(&findings, comparison, &test_error))
        view_free(view_of_diff(comparison, &findings, &options, &test_error));
    diff_findings_free(&findings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    struct comparison_options options = {.metric = data[0] % METRIC_COUNT,
                                         .ignores_mix = data[0] % 2,
                                         .parameters = &default_parameters};
    struct plan_options plan = plan_defaults();
    plan.wants_tail = options.metric == METRIC_P99;
    plan.step_name = data[0] >= 240 ? "frame" : NULL;
    plan.selection.range_name = data[0] < 16 ? "frame" : NULL;
    size_t run_count = 2 + data[1] % 3U;
    size_t each = ((size < LONGEST_SCRIPT ? size : LONGEST_SCRIPT) - 2) / run_count;
    for (size_t i = 0; i < run_count; i++)
        play_run((int)(i % SIDE_COUNT), data + 2 + i * each, each);
    struct digest_set digests[SIDE_COUNT] = {{0}};
    struct comparison *comparison = digests_make(digests, sim_sides, SIDE_COUNT, &plan, &test_error)
                                        ? comparison_new(digests, &options, &test_error)
                                        : NULL;
    if (comparison) {
        check(comparison);
        show(comparison, data[1] >= 128);
    }
    comparison_free(comparison);
    digest_set_free(&digests[SIDE_A]);
    digest_set_free(&digests[SIDE_B]);
    sim_clean(NULL);
    return 0;
}
