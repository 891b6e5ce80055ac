/* How often `history` and `compare` are wrong, on generated runs. */
#include <math.h>

#include "analyzer/account/account.h"
#include "analyzer/series/change_points.h"
#include "analyzer/series/stopping.h"
#include "tests/support/simulation.h"

enum { TRIES = 1000, RUNS = 40, MOST_ROUNDS = 30 };

static struct sim dice;
static struct point points[RUNS];
static struct error err;

static int seed_dice(void **state)
{
    (void)state;
    struct run_set unused = {0};
    dice = sim_start(&unused, 15);
    run_set_free(&unused);
    return 0;
}

static void draw_series(double noise, size_t step_at, double step)
{
    for (size_t i = 0; i < RUNS; i++)
        points[i] = (struct point){.ns = 10 * MS * (1 + noise * sim_normal(&dice)) *
                                         (i >= step_at ? 1 + step : 1)};
}

static size_t count_changes(double *noise)
{
    assert_true(find_change_points(points, RUNS, noise, &default_parameters, &err));
    size_t count = 0;
    for (size_t i = 0; i < RUNS; i++)
        count += points[i].is_change;
    return count;
}

static void finds_a_step_at_the_right_run(void **state)
{
    (void)state;
    int found = 0;
    double noise, noises = 0;
    for (int try = 0; try < TRIES; try++) {
        size_t at = 1 + (size_t)try % (RUNS - 1);
        draw_series(0.01, at, 0.05);
        found += count_changes(&noise) == 1 && points[at].is_change;
        noises += noise / TRIES;
    }
    print_message("found %d of %d\n", found, TRIES);
    assert_in_range(found, 950, TRIES);
    assert_true(fabs(noises - 0.01) < 0.001);
}

static void seldom_finds_a_change_in_a_flat_series(void **state)
{
    (void)state;
    static const double noises[] = {0, 0.01, 0.05};
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        int alarms = 0;
        double noise;
        for (int try = 0; try < TRIES; try++) {
            draw_series(noises[i], RUNS, 0);
            alarms += count_changes(&noise) > 0;
        }
        print_message("noise %g: %d alarms in %d\n", noises[i], alarms, TRIES);
        assert_in_range(alarms, 0, 50);
    }
}

static void sets_single_runs_aside(void **state)
{
    (void)state;
    double noise;
    draw_series(0.005, 20, 0.05);
    points[7].ns *= 3;
    points[19].ns *= 1.5;
    points[30].ns = NAN;
    assert_int_equal(count_changes(&noise), 1);
    assert_true(points[20].is_change && points[7].is_outlier && points[19].is_outlier);
    assert_true(fabs(points[30].level_ns / (10.5 * MS) - 1) < 0.005 && noise < 0.008);
}

static void finds_a_change_that_is_taken_back(void **state)
{
    (void)state;
    double noise;
    draw_series(0.005, 10, 0.1);
    for (size_t i = 13; i < RUNS; i++)
        points[i].ns /= 1.1;
    assert_int_equal(count_changes(&noise), 2);
    assert_true(points[10].is_change && points[13].is_change);
}

struct machine {
    double noise;  /* between processes */
    double drift;  /* from one run to the next */
    double spikes; /* the share of runs that are a fifth slower */
};

static void add_run(struct digest_set *set, double host_ns)
{
    struct run_set runs = {0};
    struct sim sim = sim_start(&runs, 1);
    for (int step = 0; step < 8; step++) {
        sim_host(&sim, host_ns);
        sim_kernel(&sim, "scale", 10 * US);
        sim_wait(&sim);
    }
    sim_finish(&sim);
    struct plan_options options = plan_defaults();
    assert_true(ARRAY_RESERVE(set, 1, &err));
    set->items[set->count] = digest_new(runs.items[0], &options, &err);
    assert_non_null(set->items[set->count++]);
    run_set_free(&runs);
}

/* The loop of cli/rounds/rounds.c. */
static enum verdict play(struct machine machine, double slowdown, unsigned *rounds)
{
    struct digest_set sets[SIDE_COUNT] = {{0}};
    enum verdict verdict = VERDICT_INCONCLUSIVE;
    bool is_over = false;
    for (unsigned round = 1; !is_over; round++, ++*rounds) {
        for (int turn = 0; turn < SIDE_COUNT; turn++) {
            int side = side_of_turn(round, turn);
            double factor = 1 + machine.noise * sim_normal(&dice) +
                            machine.drift * (2 * round + (unsigned)turn) +
                            0.2 * (sim_uniform(&dice) < machine.spikes);
            add_run(&sets[side], 2 * MS * factor * (1 + slowdown * side));
        }
        struct comparison_options options = {
            .parameters = &default_parameters,
            .ran_in_turns = true,
            .alpha = alpha_of_look(round, MOST_ROUNDS, round == MOST_ROUNDS)};
        struct comparison *comparison = comparison_new(sets, &options, &err);
        assert_non_null(comparison);
        is_over = round == MOST_ROUNDS || comparison_is_settled(comparison, round, NAN);
        verdict = comparison->verdict;
        comparison_free(comparison);
    }
    digest_set_free(&sets[SIDE_A]);
    digest_set_free(&sets[SIDE_B]);
    return verdict;
}

static void count_verdicts(int counts[], struct machine machine, double slowdown, int tries)
{
    unsigned rounds = 0;
    for (int try = 0; try < tries; try++)
        counts[play(machine, slowdown, &rounds)]++;
    print_message("noise %g, slowdown %g: %d slower, %d faster, %d same of %d, in %.1f rounds\n",
                  machine.noise, slowdown, counts[VERDICT_SLOWER], counts[VERDICT_FASTER],
                  counts[VERDICT_SAME], tries, (double)rounds / tries);
}

/* With this much noise, the least change that counts is no protection. */
static void looking_after_each_round_raises_no_alarms(void **state)
{
    (void)state;
    int counts[VERDICT_INCONCLUSIVE + 1] = {0};
    int tries = sim_trials(TRIES);
    count_verdicts(counts, (struct machine){.noise = 0.08}, 0, tries);
    assert_in_range(counts[VERDICT_SLOWER] + counts[VERDICT_FASTER], 0, tries / 20);
}

static void drift_and_spikes_raise_none(void **state)
{
    (void)state;
    int counts[VERDICT_INCONCLUSIVE + 1] = {0};
    count_verdicts(counts, (struct machine){0.01, 0.01, 0.05}, 0, 200);
    assert_in_range(counts[VERDICT_SLOWER] + counts[VERDICT_FASTER], 0, 10);
}

/* The machine slows by 1% a run, so by far more than B differs. */
static void finds_a_slowdown_in_drift(void **state)
{
    (void)state;
    int counts[VERDICT_INCONCLUSIVE + 1] = {0};
    count_verdicts(counts, (struct machine){.noise = 0.02, .drift = 0.01}, 0.05, 100);
    assert_in_range(counts[VERDICT_SLOWER], 90, 100);
}

static void finds_a_slowdown_in_noise(void **state)
{
    (void)state;
    int counts[VERDICT_INCONCLUSIVE + 1] = {0};
    count_verdicts(counts, (struct machine){.noise = 0.04}, 0.05, 200);
    assert_in_range(counts[VERDICT_SLOWER], 180, 200);
    assert_in_range(counts[VERDICT_SAME], 0, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(finds_a_step_at_the_right_run, seed_dice),
        cmocka_unit_test_setup(seldom_finds_a_change_in_a_flat_series, seed_dice),
        cmocka_unit_test_setup(sets_single_runs_aside, seed_dice),
        cmocka_unit_test_setup(finds_a_change_that_is_taken_back, seed_dice),
        cmocka_unit_test_setup(looking_after_each_round_raises_no_alarms, seed_dice),
        cmocka_unit_test_setup(drift_and_spikes_raise_none, seed_dice),
        cmocka_unit_test_setup(finds_a_slowdown_in_drift, seed_dice),
        cmocka_unit_test_setup(finds_a_slowdown_in_noise, seed_dice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
