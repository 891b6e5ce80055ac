/* What must hold of any comparison, on programs generated from seeds. */
#include <math.h>

#include "tests/support/generator.h"

enum { STEPS = 150 };

static const double GATE = 0.05, SLOWDOWN = 0.1;

static struct trial plain(int program, uint64_t chance)
{
    return (struct trial){.program = (uint64_t)program, .chance = chance, .steps = STEPS};
}

/* Each kind in turn, and no slowdown too. */
static struct trial altered(int program, double size)
{
    struct trial trial = plain(program, 1);
    trial.slowdown = (enum slowdown)(program % SLOWDOWN_COUNT);
    trial.size = size;
    return trial;
}

static const struct comparison *compare(struct trial a, struct trial b)
{
    sim_clean(NULL);
    trial_play(SIDE_A, a);
    trial_play(SIDE_B, b);
    return sim_compare(METRIC_AUTO);
}

/* Returns 1 for a fault, which it describes. */
static int fault_unless(bool holds, struct trial trial, const struct comparison *comparison)
{
    if (holds)
        return 0;
    trial_describe(trial);
    sim_describe(comparison);
    return 1;
}

static void work_that_took_a_tenth_longer_never_passes_the_gate(void **state)
{
    (void)state;
    int faults = 0;
    for (int program = 0; program < sim_trials(210); program++) {
        enum slowdown slowdown = (enum slowdown)(1 + program % (SLOWDOWN_COUNT - 1));
        struct trial slowed = trial_slowed(plain(program, 1), slowdown, SLOWDOWN);
        const struct comparison *comparison = compare(plain(program, 0), slowed);
        faults += fault_unless(comparison_gate(comparison, GATE) != GATE_PASSED &&
                                   comparison->verdict != VERDICT_FASTER,
                               slowed, comparison);
    }
    assert_int_equal(faults, 0);
}

static void a_plain_slowdown_of_a_tenth_is_slower_in_99_of_100(void **state)
{
    (void)state;
    int trials = sim_trials(400), missed = 0;
    for (int program = 0; program < trials; program++) {
        struct trial slowed = trial_slowed(plain(program, 1), SLOWDOWN_ALL_KERNELS, SLOWDOWN);
        const struct comparison *comparison = compare(plain(program, 0), slowed);
        missed += fault_unless(comparison->verdict == VERDICT_SLOWER, slowed, comparison);
    }
    print_message("%d of %d are not called slower\n", missed, trials);
    assert_true(is_one_in_100(missed, trials));
}

static void at_most_1_in_100_unchanged_pairs_is_slower_or_faster(void **state)
{
    (void)state;
    int trials = sim_trials(300), wrong = 0, same = 0;
    for (int program = 0; program < trials; program++) {
        const struct comparison *comparison = compare(plain(program, 0), plain(program, 1));
        wrong += fault_unless(comparison->verdict > VERDICT_FASTER, plain(program, 1), comparison);
        same += comparison->verdict == VERDICT_SAME;
    }
    print_message("of %d, %d are called slower or faster, and %d the same\n", trials, wrong, same);
    assert_true(is_one_in_100(wrong, trials));
    assert_true(4 * same >= 3 * trials);
}

/*
 * Unchanged, or far slower, so that no verdict hangs by a hair. With random requests, with threads,
 * or where a queue of work may hide a stall, chance still decides whether an unchanged pair is the
 * same or inconclusive.
 */
static struct trial clear_case(int program)
{
    struct trial trial = altered(program, 0.4);
    trial.slowdown = program % 2 ? SLOWDOWN_ALL_KERNELS : SLOWDOWN_NONE;
    return trial;
}

static int verdict_fault(struct trial a, struct trial b, struct trial shown)
{
    const struct comparison *comparison = compare(a, b);
    unsigned features = program_features(a.program);
    bool is_random = features & (HAS_MIX | HAS_ARRIVALS | HAS_THREADS) ||
                     (features & (HAS_STALLS | HAS_WAITS | HAS_DOWNLOADS)) == HAS_STALLS;
    enum verdict verdict = comparison->verdict;
    return fault_unless(b.slowdown ? verdict == VERDICT_SLOWER
                                   : verdict == VERDICT_SAME ||
                                         (is_random && verdict == VERDICT_INCONCLUSIVE),
                        shown, comparison);
}

static void slight_periodic_work_on_either_side_changes_no_verdict(void **state)
{
    (void)state;
    static const int periods[][SIDE_COUNT] = {{10, 0}, {0, 10}, {10, 20}, {50, 3}, {0, 1}};
    int faults = 0;
    for (int program = 0; program < sim_trials(150); program++) {
        struct trial a = plain(program, 0), b = clear_case(program);
        a.chore_period = periods[program % (int)COUNT_OF(periods)][SIDE_A];
        b.chore_period = periods[program % (int)COUNT_OF(periods)][SIDE_B];
        faults += verdict_fault(a, b, b);
    }
    assert_int_equal(faults, 0);
}

static void a_runs_length_changes_no_verdict(void **state)
{
    (void)state;
    static const int steps[][SIDE_COUNT] = {
        {150, 151}, {100, 200}, {330, 110}, {90, 120}, {200, 97}};
    int faults = 0;
    for (int program = 0; program < sim_trials(150); program++) {
        struct trial a = plain(program, 0), b = clear_case(program);
        a.steps = steps[program % (int)COUNT_OF(steps)][SIDE_A];
        b.steps = steps[program % (int)COUNT_OF(steps)][SIDE_B];
        faults += verdict_fault(a, b, b);
    }
    assert_int_equal(faults, 0);
}

/* What a comparison says, in a form that does not depend on the order of its rows. */
struct gist {
    enum verdict verdict;
    enum doubt doubt;
    double terms[TERM_COUNT];
    double low, changed_pairs, matches, squares, findings;
};

static struct gist gist_of(const struct comparison *comparison, double sign)
{
    struct gist gist = {.verdict = comparison->verdict,
                        .doubt = comparison->doubt,
                        .low = sign > 0 ? comparison->interval.low : -comparison->interval.high};
    for (enum term term = 0; term < TERM_COUNT; term++)
        gist.terms[term] = sign * (double)comparison->terms[term];
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        gist.changed_pairs += pair->changed * sign * pair_delta_ns(pair);
        gist.matches += pair->match < MATCH_ADDED ? pair->match : MATCH_ADDED;
    }
    for (size_t i = 0; i < comparison->causes.count; i++)
        gist.squares += sign * (double)comparison->causes.items[i].delta_ns *
                        fabs((double)comparison->causes.items[i].delta_ns);
    const struct diff_findings *findings = sim_view()->diff_findings;
    for (size_t i = 0; i < findings->changes.count; i++)
        gist.findings += sign * (findings->changes.items[i].cost_ns[SIDE_B] -
                                 findings->changes.items[i].cost_ns[SIDE_A]);
    if (sign < 0 && gist.verdict <= VERDICT_FASTER)
        gist.verdict = gist.verdict == VERDICT_SLOWER ? VERDICT_FASTER : VERDICT_SLOWER;
    return gist;
}

/* Within the rounding to whole nanoseconds. */
static bool gists_agree(struct gist a, struct gist b)
{
    bool agree = a.verdict == b.verdict && a.doubt == b.doubt && a.matches == b.matches &&
                 !(fabs(a.low - b.low) > 1) && fabs(a.changed_pairs - b.changed_pairs) <= 1 &&
                 fabs(a.squares - b.squares) <= 1e-3 * fabs(a.squares) + 1e5 &&
                 fabs(a.findings - b.findings) <= 1;
    for (enum term term = 0; term < TERM_COUNT; term++)
        agree &= fabs(a.terms[term] - b.terms[term]) <= 2;
    return agree;
}

static void swapping_the_sides_mirrors_the_result(void **state)
{
    (void)state;
    int faults = 0;
    for (int program = 0; program < sim_trials(100); program++) {
        struct trial a = plain(program, 0), b = altered(program, 0.2);
        b.steps = program % 3 ? STEPS : 100;
        struct gist forth = gist_of(compare(a, b), 1);
        const struct comparison *back = compare(b, a);
        faults += fault_unless(gists_agree(forth, gist_of(back, -1)), b, back);
    }
    assert_int_equal(faults, 0);
}

static const struct comparison *compare_repeats(int program, const int order[3], uint32_t streams)
{
    sim_clean(NULL);
    for (int i = 0; i < 3; i++) {
        struct trial a = plain(program, 2 + (uint64_t)order[i]), b = altered(program, 0.2);
        a.steps = 70 + 10 * order[i];
        b.steps = 90 - 5 * order[i];
        b.chance = 5 + (uint64_t)order[i];
        b.first_stream_number = streams;
        trial_play(SIDE_A, a);
        trial_play(SIDE_B, b);
    }
    return sim_compare(METRIC_AUTO);
}

static void the_order_of_repeats_and_the_numbers_of_streams_change_nothing(void **state)
{
    (void)state;
    int faults = 0;
    for (int program = 0; program < sim_trials(50); program++) {
        struct gist first = gist_of(compare_repeats(program, (int[]){0, 1, 2}, 0), 1);
        const struct comparison *second = compare_repeats(program, (int[]){2, 0, 1}, 23);
        faults +=
            fault_unless(gists_agree(first, gist_of(second, 1)), altered(program, 0.2), second);
    }
    assert_int_equal(faults, 0);
}

/* Price is what the other terms leave, so it is held against what was planted as well. */
static void the_terms_add_up_and_name_what_was_planted(void **state)
{
    (void)state;
    int faults = 0;
    for (int program = 0; program < sim_trials(64); program++) {
        struct trial b = altered(program, 0.4);
        compare(plain(program, 0), b);
        for (enum metric metric = METRIC_AUTO; metric < METRIC_COUNT; metric++) {
            const struct comparison *comparison = sim_compare(metric);
            int64_t terms = 0, causes = 0;
            for (enum term term = 0; term < TERM_COUNT; term++)
                terms += comparison->terms[term];
            for (size_t i = 0; i < comparison->causes.count; i++)
                causes += comparison->causes.items[i].delta_ns;
            assert_int_equal(terms, comparison->ns[SIDE_B] - comparison->ns[SIDE_A]);
            assert_int_equal(causes, terms);
        }
        const struct comparison *comparison = sim_compare(METRIC_GPU);
        bool is_amount = b.slowdown == SLOWDOWN_NEW_KERNEL || b.slowdown == SLOWDOWN_MORE_CALLS;
        bool is_price = b.slowdown == SLOWDOWN_ALL_KERNELS || b.slowdown == SLOWDOWN_ONE_KERNEL;
        double planted = (double)comparison->terms[is_amount ? TERM_AMOUNT : TERM_PRICE];
        double other = (double)comparison->terms[is_amount ? TERM_PRICE : TERM_AMOUNT];
        faults += fault_unless(!(is_amount || is_price) || planted > 5 * fabs(other) ||
                                   (program_features(b.program) & HAS_THREADS),
                               b, comparison);
    }
    assert_int_equal(faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sim_test(work_that_took_a_tenth_longer_never_passes_the_gate),
        sim_test(a_plain_slowdown_of_a_tenth_is_slower_in_99_of_100),
        sim_test(at_most_1_in_100_unchanged_pairs_is_slower_or_faster),
        sim_test(slight_periodic_work_on_either_side_changes_no_verdict),
        sim_test(a_runs_length_changes_no_verdict),
        sim_test(swapping_the_sides_mirrors_the_result),
        sim_test(the_order_of_repeats_and_the_numbers_of_streams_change_nothing),
        sim_test(the_terms_add_up_and_name_what_was_planted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
