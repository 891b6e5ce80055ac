/* Which calls get a site, on a simulated clock, and how their notes are stored. */
#include <string.h>

#include "common/array.h"
#include "tests/support/check.h"
#include "tracer/sites/budget.h"
#include "tracer/sites/notes.h"

#define MS INT64_C(1000000)

enum { MAX_LAUNCHES = 8192, NOTE_NS = 3000, LAUNCH_NS = 5000 };

struct outcome {
    int64_t elapsed, spent, calls;
    int covered; /* launches of the step that were noted after the first second */
};

/* Repeats a step of `launches`, once in each `period` if that is not 0. */
static struct outcome simulate(int launches, int64_t period, int64_t duration)
{
    struct outcome outcome = {0};
    struct budget budget = budget_new(100, 0);
    bool seen[MAX_LAUNCHES] = {0};
    int64_t now = 0;
    int64_t drain = 0;
    while (now < duration) {
        for (int i = 0; i < launches; i++, outcome.calls++, now += LAUNCH_NS) {
            for (; drain <= now; drain += 100 * MS)
                budget_review(&budget, drain);
            if (!budget.is_open)
                continue;
            now += NOTE_NS;
            outcome.spent += NOTE_NS;
            budget_spend(&budget, NOTE_NS, now);
            outcome.covered += now > 1000 * MS && !seen[i];
            seen[i] |= now > 1000 * MS;
        }
        if (period)
            now += period - now % period;
    }
    outcome.elapsed = now;
    return outcome;
}

static void rare_calls_are_all_noted(void **state)
{
    (void)state;
    struct outcome outcome = simulate(90, 33 * MS, 20000 * MS);
    assert_int_equal(outcome.spent, outcome.calls * NOTE_NS);
}

static void frequent_calls_take_their_share(void **state)
{
    (void)state;
    struct outcome outcome = simulate(500, 0, 30000 * MS);
    assert_near((double)outcome.spent / (double)outcome.elapsed, 0.009, 0.002);
}

static void no_period_hides_a_launch(void **state)
{
    (void)state;
    static const int sizes[] = {1, 2, 7, 256, 333, 334, 1000, 1024, 4096, 5000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_int_equal(simulate(sizes[i], 0, 15000 * MS).covered, sizes[i]);
        /* Paced in time with the drains, so that every burst begins with a step. */
        assert_int_equal(simulate(sizes[i], 100 * MS, 15000 * MS).covered, sizes[i]);
    }
}

static void losing_the_cpu_does_not_end_sampling(void **state)
{
    (void)state;
    struct budget budget = budget_new(100, 0);
    budget_spend(&budget, 5000 * MS, 5000 * MS);
    assert_true(budget.is_open);
}

static void notes_share_stacks_and_stay_bounded(void **state)
{
    (void)state;
    static struct notes notes;
    struct stack stack = {.size = 1000};
    for (uint32_t i = 0; i < 2 * COUNT_OF(notes.items); i++)
        notes_add(&notes, i, &stack);
    assert_int_equal(notes.count, COUNT_OF(notes.items));
    assert_int_equal(notes.used, 1000);

    notes_clear(&notes);
    for (uint32_t i = 0; i < 5000; i++) {
        memcpy(stack.bytes, &i, sizeof i);
        notes_add(&notes, i, &stack);
    }
    assert_int_equal(notes.count, sizeof notes.bytes / 1000);
    for (const struct note *note = notes.items; note < notes.items + notes.count; note++)
        assert_memory_equal(notes.bytes + note->start, &note->tag, sizeof(uint32_t));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rare_calls_are_all_noted),
        cmocka_unit_test(frequent_calls_take_their_share),
        cmocka_unit_test(no_period_hides_a_launch),
        cmocka_unit_test(losing_the_cpu_does_not_end_sampling),
        cmocka_unit_test(notes_share_stacks_and_stay_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
