/*
 * A case for each entry of analyzer/plan/parameters.h. It plays a program on either side of the
 * figure, so it holds for the figure as it is, and fails for half of it and for twice it.
 */
#include <math.h>

#include "tests/support/models.h"

/* Without noise, so that a case is decided by its figure alone. */
static struct sim start(int side)
{
    if (side == SIDE_A)
        sim_clean(NULL);
    return sim_start(&sim_sides[side], 1);
}

static void play_step(struct sim *sim, double gpu_ms)
{
    sim_kernel(sim, "detect", gpu_ms / 2 * MS);
    sim_kernel(sim, "refine", gpu_ms / 2 * MS);
    sim_wait(sim);
}

/* A's kernels are called 1,000 times each, and B's as given, up to a 0. */
static bool work_is_clear(const int64_t *calls)
{
    static const char *const names[] = {"detect", "refine", "track"};
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = start(side);
        sim.run->holds = HOLDS_KERNELS;
        for (size_t i = 0; calls[i]; i++)
            sim_row(&sim, names[i], side == SIDE_A ? 1000 : calls[i], 100 * US);
        sim_finish(&sim);
    }
    return sim_compare(METRIC_AUTO)->doubt != DOUBT_UNLIKE_STEPS;
}

static bool same_ratio(void)
{
    return work_is_clear((int64_t[]){2000, 2040, 0}) && !work_is_clear((int64_t[]){2000, 2100, 0});
}

static bool clear_lead(void)
{
    return work_is_clear((int64_t[]){2000, 2000, 3000, 0}) &&
           !work_is_clear((int64_t[]){2000, 3000, 0});
}

/* B runs the model twice for each upload, which is slower only if that is its input. */
static enum verdict verdict_on_second_pass(int64_t bytes)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = start(side);
        for (int i = 0; i < (side == SIDE_A ? 50 : 35); i++) {
            model_upload(&sim, bytes);
            for (int pass = 0; pass <= side; pass++)
                model_forward(&sim, "", 1, 1);
            sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    return sim_compare(METRIC_AUTO)->verdict;
}

static bool least_input_bytes(void)
{
    return verdict_on_second_pass(1500) == VERDICT_SLOWER &&
           verdict_on_second_pass(600) == VERDICT_SAME;
}

static bool has_steps(int count)
{
    struct sim sim = start(SIDE_A);
    for (int i = 0; i < count; i++)
        model_infer(&sim, 1);
    const struct digest *digest = sim_analyse(&sim);
    return digest->has_steps && digest->step_count == count;
}

static bool least_repeats(void)
{
    return has_steps(4) && !has_steps(2);
}

/* Of 100 steps, those from `first` on are in ranges, `size` in each. */
static bool ranges_mark_steps(const char *name, int first, int size)
{
    struct sim sim = start(SIDE_A);
    for (int i = 0; i < 100; i += size) {
        int64_t begin = sim.now;
        for (int step = 0; step < size; step++)
            model_infer(&sim, 1);
        if (i >= first)
            sim_range(&sim, name, begin);
    }
    return sim_analyse(&sim)->steps.is_marked_by_range;
}

static bool least_coverage(void)
{
    return ranges_mark_steps("step", 40, 1) && !ranges_mark_steps("step", 65, 1);
}

static bool level_ratio(void)
{
    return ranges_mark_steps("work", 0, 1) && !ranges_mark_steps("work", 0, 2);
}

/* Five rounds of 30 steps, each of which begins with that share of its work. */
static int64_t steps_of_rounds(double share)
{
    struct sim sim = start(SIDE_A);
    for (int i = 0; i < 5 * 30; i++) {
        if (i % 30 == 0)
            sim_kernel(&sim, "prepare", 30 * MS * share / (1 - share));
        play_step(&sim, 1);
    }
    return sim_analyse(&sim)->step_count;
}

static bool slight_work(void)
{
    return steps_of_rounds(0.07) == 5 && steps_of_rounds(0.035) > 100;
}

/* Every third step has more input, or one more kernel. */
static size_t types_of(double doublings, double extra_share)
{
    struct sim sim = start(SIDE_A);
    for (int i = 0; i < 60; i++) {
        model_upload(&sim, llround(exp2(16 + (i % 3 == 1 ? doublings : 0))));
        play_step(&sim, 5);
        if (i % 3 == 1 && extra_share > 0)
            sim_kernel(&sim, "summarise", extra_share * 5 * MS);
    }
    return sim_analyse(&sim)->type_count;
}

static bool least_trait(void)
{
    return types_of(0, 0.015) == 2 && types_of(0, 0.007) == 1;
}

static bool size_class(void)
{
    return types_of(0.2, 0) == 2 && types_of(0.1, 0) == 1;
}

/* Of 100 steps, the first `count` take `factor` times as long, and one more has its own factor. */
static int64_t warmup_of(int count, double factor, int lone, double lone_factor)
{
    struct sim sim = start(SIDE_A);
    for (int i = 0; i < 100; i++)
        play_step(&sim, i == lone ? lone_factor : i < count ? factor : 1);
    return sim_analyse(&sim)->warmup_count;
}

static bool few_steps(void)
{
    return warmup_of(0, 1, 3, 50) == 4 && warmup_of(0, 1, 7, 50) == 1;
}

static bool unsettled(void)
{
    return warmup_of(3, 1.35, 3, 1.18) == 3;
}

static bool most_warmup(void)
{
    return warmup_of(20, 2, -1, 1) == 20 && warmup_of(40, 2, -1, 1) < 40;
}

/* A second process has slower steps, and that share of the first one's GPU time. */
static bool helper_sets_the_pace(double share)
{
    struct sim sim = start(SIDE_A);
    for (int i = 0; i < 20; i++)
        play_step(&sim, 10);
    sim_next_process(&sim);
    for (int i = 0; i < 20; i++) {
        play_step(&sim, 10 * share);
        sim_host(&sim, 20 * MS);
    }
    const struct digest *digest = sim_analyse(&sim);
    return digest->lanes[digest->slowest_lane].process == 1;
}

static bool minor_lane(void)
{
    return helper_sets_the_pace(0.07) && !helper_sets_the_pace(0.035);
}

/* A frame is due every 20 ms, and comes up to 0.2 ms late. */
static enum pace pace_of_camera(double idle_share)
{
    struct sim sim = start(SIDE_A);
    for (int i = 0; i < 1000; i++) {
        sim_until(&sim, (20 * i + 0.2 * sim_uniform(&sim)) * MS);
        play_step(&sim, 20 * (1 - idle_share));
    }
    return sim_analyse(&sim)->pace;
}

/* The waits are spread evenly, with quartiles that many times apart. */
static enum pace pace_of_waits(double spread)
{
    struct sim sim = start(SIDE_A);
    for (int i = 0; i < 4000; i++) {
        sim_host(&sim, 5 * MS * (1 + (spread - 1) * (2 * sim_uniform(&sim) - 0.5)));
        play_step(&sim, 1);
    }
    return sim_analyse(&sim)->pace;
}

static bool least_waiting(void)
{
    return pace_of_camera(0.15) == PACE_CLOCK && pace_of_camera(0.07) == PACE_OWN;
}

static bool clock_drift(void)
{
    return pace_of_camera(0.5) == PACE_CLOCK && pace_of_waits(1.1) == PACE_OWN;
}

static bool random_spread(void)
{
    return pace_of_waits(2.8) == PACE_REQUESTS && pace_of_waits(1.5) == PACE_OWN;
}

/* In milliseconds. A swing is added in every other quarter of the run, and taken off in the rest.
 */
struct loop {
    double gpu, gpu_swing, host, host_swing, startup;
};

#define LOOP(...) ((struct loop){__VA_ARGS__})

static const struct comparison *compare(struct loop a, struct loop b)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = start(side);
        struct loop loop = side == SIDE_A ? a : b;
        sim_kernel(&sim, "prepare", (1 + loop.startup) * MS);
        for (int i = 0; i < 200; i++) {
            double sign = i / 50 % 2 ? 1 : -1;
            sim_host(&sim, (loop.host + sign * loop.host_swing) * MS);
            play_step(&sim, loop.gpu + sign * loop.gpu_swing);
        }
        sim_finish(&sim);
    }
    return sim_compare(METRIC_AUTO);
}

static bool same_within(void)
{
    return compare(LOOP(.gpu = 10), LOOP(.gpu = 10.15))->verdict == VERDICT_SAME &&
           compare(LOOP(.gpu = 10), LOOP(.gpu = 10.3))->verdict == VERDICT_SLOWER;
}

static bool widest_margin(void)
{
    return compare(LOOP(.gpu = 10), LOOP(.gpu = 10, .gpu_swing = 0.4))->verdict == VERDICT_SAME &&
           compare(LOOP(.gpu = 10), LOOP(.gpu = 10, .gpu_swing = 0.8))->doubt == DOUBT_NOISE;
}

static bool least_host_noise(void)
{
    struct loop a = {.gpu = 6, .host = 4};
    return compare(a, LOOP(.gpu = 6, .host = 4.35))->doubt == DOUBT_ONE_RUN &&
           compare(a, LOOP(.gpu = 6, .host = 4.7))->verdict == VERDICT_SLOWER;
}

static bool most_host_noise(void)
{
    struct loop a = {.gpu = 1, .host = 9, .host_swing = 3};
    return compare(a, LOOP(.gpu = 1, .host = 12.5, .host_swing = 4))->doubt == DOUBT_ONE_RUN &&
           compare(a, LOOP(.gpu = 1, .host = 15, .host_swing = 5))->verdict == VERDICT_SLOWER;
}

static bool least_excluded(void)
{
    return compare(LOOP(.gpu = 1), LOOP(.gpu = 1, .startup = 30))->doubt == DOUBT_EXCLUDED &&
           compare(LOOP(.gpu = 1), LOOP(.gpu = 1, .startup = 14))->verdict == VERDICT_SAME;
}

/* Of a step's 100 launches, that many are of a kernel that both sides have. */
static bool programs_differ(int shared)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = start(side);
        for (int i = 0; i < 10 * 100; i++) {
            sim_kernel(&sim,
                       i % 100 < shared ? "blur"
                       : side == SIDE_A ? "shade"
                                        : "fold",
                       50 * US);
            if (i % 100 == 99)
                sim_wait(&sim);
        }
        sim_finish(&sim);
    }
    return sim_compare(METRIC_AUTO)->programs_differ;
}

static bool least_shared_work(void)
{
    return !programs_differ(35) && programs_differ(18);
}

struct parameter_case {
    bool (*holds)(void);
    size_t offset;
};

static void the_case_decides_its_figure(void **state)
{
    const struct parameter_case *own = *state;
    double *figure = (double *)((char *)&sim_parameters + own->offset);
    double usual = *figure;
    bool holds = own->holds();
    *figure = usual / 2;
    bool holds_for_half = own->holds();
    *figure = usual * 2;
    bool holds_for_twice = own->holds();
    *figure = usual;
    assert_true(holds);
    assert_false(holds_for_half);
    assert_false(holds_for_twice);
}

/* The tests are made from the table itself, so an entry without a case does not compile. */
#define TEST_OF(name, value)                                                                       \
    {#name, the_case_decides_its_figure, NULL, sim_clean,                                          \
     &(struct parameter_case){name, offsetof(struct parameters, name)}},

int main(void)
{
    const struct CMUnitTest tests[] = {PARAMETERS(TEST_OF)};
    _Static_assert(sizeof(struct parameters) <= 25 * sizeof(double), "mend a rule instead");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
