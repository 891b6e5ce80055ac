#include "tests/support/examples.h"

void frames(struct sim *sim, double cost, double count)
{
    for (int i = 0; i < count; i++)
        model_infer(sim, cost);
}

void log_loss(struct sim *sim)
{
    sim_kernel(sim, "mean_loss", 5 * US);
    model_download(sim, 4);
}

static bool is_allowed(const struct comparison *comparison, enum answer answer, bool is_swapped)
{
    enum verdict verdict = comparison->verdict;
    enum verdict change = is_swapped ? VERDICT_FASTER : VERDICT_SLOWER;
    enum gate gate = comparison_gate(comparison, 0.05);
    bool may_doubt = answer == NOT_BLAMED || answer == NOT_PASSED;
    if (verdict == VERDICT_INCONCLUSIVE && !may_doubt)
        return false;
    if (answer == SAME || answer == NOT_BLAMED)
        return verdict >= VERDICT_SAME && (may_doubt ? gate != GATE_FAILED : gate == GATE_PASSED);
    return (verdict == change || verdict == VERDICT_INCONCLUSIVE) &&
           gate != (is_swapped ? GATE_FAILED : GATE_PASSED);
}

static bool holds(const struct example *example, uint64_t seed, bool is_swapped)
{
    sim_clean(NULL);
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct sim sim = model_start(side, seed);
        const double *settings = example->settings[side ^ is_swapped];
        example->play(&sim, settings[0], settings[1]);
        sim_finish(&sim);
    }
    const struct comparison *comparison = sim_compare(METRIC_AUTO);
    if (is_allowed(comparison, example->answer, is_swapped))
        return true;
    print_message("%s%s, seed %d:\n", example->name, is_swapped ? ", swapped" : "", (int)seed);
    sim_describe(comparison);
    return false;
}

int failures_among(const struct example *list, size_t count, int seeds)
{
    int failures = 0;
    for (const struct example *example = list; example < list + count; example++)
        for (int trial = 0; trial < sim_trials(seeds); trial++)
            if (!holds(example, (uint64_t)trial, trial % 2)) {
                failures++;
                break;
            }
    return failures;
}
