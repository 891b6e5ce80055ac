/* Accounting and noise, on generated programs with many kernels, streams and calls. */
#include <math.h>
#include <stdio.h>

#include "analyzer/stats/estimate.h"
#include "tests/support/simulation.h"

enum { PROGRAMS = 50, MANY_KERNELS = 300 };

/* The program is the seed's; `change` alters it, and the rest is how it happened to run. */
struct trial {
    uint64_t seed;
    int change;
    int steps;
    uint32_t first_stream_number;
};

enum { UNCHANGED, SLOWER_KERNELS, FASTER_KERNELS, MORE_HOST_CODE, OTHER_KERNELS, CHANGE_COUNT };

static void play_action(struct sim *sim, struct sim *script, int action, int change)
{
    double choice = sim_uniform(script);
    double ns = 20 * US * exp(4 * sim_uniform(script));
    sim->stream = (uint32_t)(2.5 * sim_uniform(script));
    sim->thread = sim_uniform(script) < 0.2;
    char name[32];
    snprintf(name, sizeof name, "%s%c", change == OTHER_KERNELS && action % 3 ? "other_" : "stage_",
             'a' + action % 26);
    if (action == 0 || choice < 0.6)
        sim_kernel(sim, name,
                   ns * (change == SLOWER_KERNELS || change == OTHER_KERNELS ? 3
                         : change == FASTER_KERNELS                          ? 0.2
                                                                             : 1));
    else if (choice < 0.75)
        sim_copy(sim, choice < 0.7 ? COPY_HOST_TO_DEVICE : COPY_DEVICE_TO_HOST,
                 choice < 0.66 ? MEMORY_PAGEABLE : MEMORY_PINNED, (int64_t)(ns * 10), ns / 4);
    else if (choice < 0.85)
        sim_host(sim, ns / 4);
    else if (choice < 0.9)
        sim_call(sim, "cudaMalloc", ns / 8);
    else
        sim_wait(sim);
}

static void play_program(int side, struct trial trial)
{
    struct sim sim = sim_start(&sim_sides[side],
                               trial.seed * 1000 + (uint64_t)(trial.change * 100 + trial.steps));
    sim.noise = 0.01;
    sim.first_stream_number = trial.first_stream_number;
    for (int step = 0; step < trial.steps; step++) {
        struct sim script = {.random = trial.seed};
        for (int action = 0, count = 6 + (int)(20 * sim_uniform(&script)); action < count; action++)
            play_action(&sim, &script, action, trial.change);
        sim_wait(&sim);
        sim_host(&sim, trial.change == MORE_HOST_CODE ? 3 * MS : 10 * US);
    }
    sim_finish(&sim);
}

static const struct comparison *compare(struct trial a, struct trial b)
{
    sim_clean(NULL);
    play_program(SIDE_A, a);
    play_program(SIDE_B, b);
    return sim_compare(METRIC_AUTO);
}

static void assert_side_adds_up(const struct digest *digest)
{
    const double *means = digest->profile.means;
    double owned = means[MEASURE_OVERLAP];
    double charged = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++)
        owned += digest->tables.items[i].step_ns;
    for (int owner = 0; owner < OWNER_COUNT; owner++)
        owned += means[MEASURE_IDLE + owner];
    for (int cost = 0; cost < RECOVERABLE_COUNT; cost++)
        charged += digest->profile.means[MEASURE_RECOVERABLE + cost];
    assert_near(owned, digest->profile.means[MEASURE_WALL], 1);
    assert_near(digest->profile.means[MEASURE_WALL], (double)digest->step_time.mean, 1);
    assert_true(charged <= owned + 1);
}

static void the_parts_always_add_up(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= (uint64_t)sim_trials(PROGRAMS); seed++) {
        compare((struct trial){seed, UNCHANGED, 30, 0},
                (struct trial){seed, (int)(seed % CHANGE_COUNT), 41, 0});
        for (enum metric metric = METRIC_AUTO; metric < METRIC_COUNT; metric++) {
            const struct comparison *comparison = sim_compare(metric);
            int64_t sum = 0;
            for (size_t i = 0; i < comparison->causes.count; i++) {
                sum += comparison->causes.items[i].delta_ns;
                /* It is not the row for what is left over that makes them add up. */
                assert_string_not_equal(comparison->causes.items[i].kind, "unknown");
            }
            assert_int_equal(sum, comparison->ns[SIDE_B] - comparison->ns[SIDE_A]);
            assert_side_adds_up(comparison->sides[SIDE_B].typical);
        }
    }
}

static void each_change_gets_its_verdict_whatever_the_length(void **state)
{
    (void)state;
    static const enum verdict expected[] = {VERDICT_SAME, VERDICT_SLOWER, VERDICT_FASTER,
                                            VERDICT_SLOWER, VERDICT_SLOWER};
    static const int lengths[] = {30, 12, 150};
    for (uint64_t seed = 1; seed <= (uint64_t)sim_trials(PROGRAMS); seed++) {
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            int change = (int)(seed % CHANGE_COUNT);
            const struct comparison *comparison =
                compare((struct trial){seed, UNCHANGED, 30, 0},
                        (struct trial){seed, change, lengths[i], 23});
            bool may_doubt = lengths[i] < 30 && change == UNCHANGED;
            if (!may_doubt || comparison->verdict != VERDICT_INCONCLUSIVE)
                assert_int_equal(comparison->verdict, expected[change]);
        }
    }
}

/*
 * The first kernel holds a fifth of the step, and the rest fall off as 1/rank. Each launch varies
 * by `noise`, the first kernel's by 1.5%; the clock wanders from step to step, and differs by run.
 */
static void play_many_kernels(int side, uint64_t seed, double noise, double first_factor)
{
    static char names[MANY_KERNELS][16];
    struct sim sim = sim_start(&sim_sides[side], seed);
    double run_speed = 0.002 * sim_normal(&sim);
    double wander = 0;
    for (int step = 0; step < 16; step++) {
        wander = 0.5 * wander + 0.003 * sim_normal(&sim);
        for (int rank = 0; rank < MANY_KERNELS; rank++) {
            if (!*names[rank])
                snprintf(names[rank], sizeof names[rank], "stage_%c%c", 'a' + rank / 26,
                         'a' + rank % 26);
            sim.noise = rank ? noise : 0.015;
            sim_kernel(&sim, names[rank],
                       (rank ? 2 * MS / rank : 3.14 * MS * first_factor) *
                           (1 + run_speed + wander));
        }
        sim_wait(&sim);
    }
    sim_finish(&sim);
}

static const struct comparison *compare_many_kernels(uint64_t seed, double factor)
{
    sim_clean(NULL);
    play_many_kernels(SIDE_A, 2 * seed, 0.08, 1);
    play_many_kernels(SIDE_B, 2 * seed + 1, 0.08, factor);
    return sim_compare(METRIC_AUTO);
}

static void at_most_one_in_a_hundred_unchanged_pairs_flags_anything(void **state)
{
    (void)state;
    int trials = sim_trials(300), flagged = 0;
    int tempted = 0;
    for (uint64_t seed = 1; seed <= (uint64_t)trials; seed++) {
        const struct comparison *comparison = compare_many_kernels(seed, 1);
        bool flags =
            comparison->verdict <= VERDICT_FASTER || sim_view()->diff_findings->changes.count > 0;
        for (size_t i = 0; i < comparison->causes.count; i++)
            flags |= comparison->causes.items[i].changed;
        flagged += flags;
        tempted += !isnan(comparison->pairs.items[0].interval.low);
    }
    print_message("%d of %d flagged; %d had a kernel past the size limits\n", flagged, trials,
                  tempted);
    assert_true(10 * tempted > trials);
    assert_true(is_one_in_100(flagged, trials));
}

static void five_percent_in_a_fifth_of_the_step_is_found(void **state)
{
    (void)state;
    int trials = sim_trials(100), found = 0;
    for (uint64_t seed = 1; seed <= (uint64_t)trials; seed++) {
        const struct comparison *comparison = compare_many_kernels(seed, 1.05);
        const struct pair *pair = find_pair(comparison, "stage_aa");
        assert_near(pair->of[SIDE_A].ns / (double)comparison->ns[SIDE_A], 0.2, 0.01);
        found += pair->changed;
    }
    print_message("found in %d of %d\n", found, trials);
    assert_true(is_one_in_100(trials - found, trials));
}

static void a_slowdown_spread_over_slight_kernels_is_uniform(void **state)
{
    (void)state;
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = sim_start_summary(&sim_sides[side]);
        for (int rank = 0; rank < MANY_KERNELS; rank++) {
            char name[16];
            snprintf(name, sizeof name, "stage_%c%c", 'a' + rank / 26, 'a' + rank % 26);
            sim_row(&sim, name, 100, side == SIDE_A ? 50 * US : 60 * US);
        }
        sim_finish(&sim);
    }
    sim_compare(METRIC_AUTO);
    assert_non_null(find_finding("uniform-slowdown"));
}

static struct estimate estimate_with(double variance, double degrees)
{
    return (struct estimate){.variance = variance, .degrees = degrees};
}

static void students_t_agrees_with_its_tables(void **state)
{
    (void)state;
    assert_near(estimate_margin(estimate_with(1, 1), 0.05), 12.7062, 1e-4);
    assert_near(estimate_margin(estimate_with(4, 10), 0.01), 2 * 3.16927, 1e-4);
    assert_near(estimate_margin(estimate_with(1, 1000), 0.001), 3.30028, 1e-4);
    assert_near(estimate_difference(estimate_with(1, 4), estimate_with(3, 9)).degrees, 12.8, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(the_parts_always_add_up),
        sim_test(each_change_gets_its_verdict_whatever_the_length),
        sim_test(at_most_one_in_a_hundred_unchanged_pairs_flags_anything),
        sim_test(five_percent_in_a_fifth_of_the_step_is_found),
        sim_test(a_slowdown_spread_over_slight_kernels_is_uniform),
        sim_test(students_t_agrees_with_its_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
