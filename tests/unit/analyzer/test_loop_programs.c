/* Loops that run freely, such as training, with their start-up and stalls. */
#include <math.h>
#include <stdio.h>

#include "tests/support/examples.h"

/* Loops that run freely. */

static void bare_loop(struct sim *sim, double cost, double count)
{
    for (int i = 0; i < count; i++)
        model_forward(sim, "", cost, 1);
    sim_wait(sim);
}

static void waits_every(struct sim *sim, double cost, double period)
{
    for (int i = 1; i <= 240; i++) {
        model_forward(sim, "", cost, 1);
        if (i % (int)period == 0)
            sim_wait(sim);
    }
}

static void host_code(struct sim *sim, double cost, double ms)
{
    for (int i = 0; i < 200; i++) {
        sim_host(sim, ms * MS);
        model_infer(sim, cost);
    }
}

static void bimodal(struct sim *sim, double cost, double share)
{
    for (int i = 0; i < 200; i++)
        model_infer(sim, cost * (sim_uniform(sim) < share ? 2 : 1));
}

static void noisy_host(struct sim *sim, double cost, double ms)
{
    for (int i = 0; i < 300; i++) {
        sim_host(sim, ms * MS * exp(0.7 * sim_normal(sim)));
        model_train(sim, cost);
    }
}

static void throttles(struct sim *sim, double cost, double count)
{
    for (int i = 0; i < count; i++)
        model_infer(sim, cost * (1 + 0.4 * fmin(i / 400.0, 1)));
}

static void throttles_from(struct sim *sim, double cost, double step)
{
    for (int i = 0; i < 300; i++)
        model_infer(sim, i >= step ? cost : 1);
}

static void slow_until(struct sim *sim, double cost, double step)
{
    for (int i = 0; i < 300; i++)
        model_infer(sim, i < step ? cost : 1);
}

static void leaks(struct sim *sim, double us_a_step, double count)
{
    for (int i = 0; i < count; i++) {
        sim_host(sim, i * us_a_step * US);
        model_infer(sim, 1);
    }
}

static void passes(struct sim *sim, double cost, double count)
{
    for (int i = 0; i < 200; i++) {
        model_upload(sim, 600000);
        for (int pass = 0; pass < count; pass++)
            model_forward(sim, "", cost, 1);
        model_download(sim, 4000);
    }
}

static void passes_without_input(struct sim *sim, double cost, double count)
{
    for (int i = 0; i < 200; i++) {
        for (int pass = 0; pass < count; pass++)
            model_forward(sim, "", cost, 1);
        model_download(sim, 4000);
    }
}

/* A thousand images or so, in batches. */
static void batches(struct sim *sim, double cost, double size)
{
    for (int i = 0; i < ceil(1000 / size); i++)
        model_infer_batch(sim, "", cost * fmin(size, 1000 - i * size),
                          (uint32_t)fmin(size, 1000 - i * size));
}

static void uploads_in_parts(struct sim *sim, double cost, double parts)
{
    for (int i = 0; i < 200; i++) {
        for (int part = 0; part < parts; part++)
            model_upload(sim, (int64_t)(600000 / parts));
        model_forward(sim, "", cost, 1);
        model_download(sim, 4000);
    }
}

static void uploads_bytes(struct sim *sim, double cost, double bytes)
{
    for (int i = 0; i < 200; i++) {
        if (bytes > 0)
            model_upload(sim, (int64_t)bytes);
        model_forward(sim, "", cost, 1);
        model_download(sim, 4000);
    }
}

/* An operation falls back to the CPU between the two halves of a model. */
static void round_trip(struct sim *sim, double host_ms, double count)
{
    for (int i = 0; i < count; i++) {
        model_upload(sim, 600000);
        model_forward(sim, "", 1, 1);
        if (host_ms > 0) {
            model_download(sim, 600000);
            sim_host(sim, host_ms * MS);
            model_upload(sim, 600000);
        }
        model_forward(sim, "head_", 1, 1);
        model_download(sim, 4000);
    }
}

static void renamed(struct sim *sim, double cost, double is_renamed)
{
    for (int i = 0; i < 200; i++) {
        model_upload(sim, 600000);
        model_forward(sim, "", 1, 1);
        model_forward(sim, is_renamed ? "other_" : "head_", cost, 1);
        model_download(sim, 4000);
    }
}

/* Training. */

static void accumulates(struct sim *sim, double cost, double period)
{
    for (int i = 1; i <= 240; i++) {
        model_forward(sim, "", cost, 1);
        model_backward(sim, cost);
        if (i % (int)period == 0) {
            sim_kernel(sim, "update", 600 * US);
            model_download(sim, 4);
        }
    }
}

static void logs_every(struct sim *sim, double cost, double period)
{
    for (int i = 1; i <= 240; i++) {
        model_forward(sim, "", cost, 1);
        model_backward(sim, cost);
        sim_kernel(sim, "update", 600 * US);
        if (period > 0 && i % (int)period == 0)
            log_loss(sim);
    }
}

static void logs_on_a_timer(struct sim *sim, double cost, double ms)
{
    double due = ms * MS;
    for (int i = 0; i < 400; i++) {
        model_forward(sim, "", cost, 1);
        model_backward(sim, cost);
        sim_wait(sim);
        if ((double)sim->now >= due) {
            due += ms * MS;
            model_upload(sim, 4096);
            log_loss(sim);
        }
    }
}

static void checkpoints(struct sim *sim, double ms, double period)
{
    for (int i = 1; i <= 300; i++) {
        model_train(sim, 1);
        if (i % (int)period)
            continue;
        for (int tensor = 0; tensor < 20; tensor++)
            model_download(sim, 2000000);
        sim_host(sim, ms * MS);
    }
}

static void epochs(struct sim *sim, double cost, double count)
{
    for (int epoch = 0; epoch < count; epoch++) {
        sim_host(sim, 200 * MS); /* the loader's workers start */
        for (int i = 0; i < 40; i++)
            model_train(sim, cost);
        frames(sim, 1, 10);
    }
}

static void epochs_start_slowly(struct sim *sim, double cost, double ms)
{
    for (int epoch = 0; epoch < 5; epoch++) {
        sim_host(sim, ms * MS);
        for (int i = 0; i < 40; i++)
            model_train(sim, cost);
    }
}

static void validates_every(struct sim *sim, double cost, double period)
{
    for (int i = 1; i <= 240; i++) {
        model_train(sim, cost);
        if (i % (int)period == 0)
            frames(sim, cost, 20);
    }
}

static void trains_then_validates(struct sim *sim, double cost, double count)
{
    for (int i = 0; i < count; i++)
        model_train(sim, 1);
    frames(sim, cost, 150);
}

static void validates_then_trains(struct sim *sim, double cost, double count)
{
    frames(sim, cost, 100);
    for (int i = 0; i < count; i++)
        model_train(sim, 1);
}

/* A critic takes some steps for each of the generator's. */
static void adversarial(struct sim *sim, double cost, double critic_steps)
{
    for (int i = 0; i < 50; i++) {
        for (int step = 0; step < critic_steps; step++)
            model_train(sim, 1);
        model_forward(sim, "generator_", 4 * cost, 1);
        model_download(sim, 4);
    }
}

static void rollouts(struct sim *sim, double cost, double learner_cost)
{
    for (int round = 0; round < 8; round++) {
        for (int i = sim_between(sim, 80, 120); i > 0; i--) {
            model_upload(sim, 64);
            model_forward(sim, "", 0.1 * cost, 1);
            model_download(sim, 8);
            sim_host(sim, 200 * US);
        }
        for (int i = 0; i < 8; i++)
            model_train(sim, learner_cost);
    }
}

/* Start-up and the end. */

static void loads_weights(struct sim *sim, double cost, double tensors)
{
    for (int i = 0; i < tensors; i++) {
        model_upload(sim, 1000000 + 4096 * (i % 7));
        sim_kernel(sim, "cast", 40 * US);
        sim_wait(sim);
    }
    frames(sim, cost, 100);
}

static void tunes(struct sim *sim, double cost, double trials)
{
    for (int i = 0; i < trials; i++) {
        char name[32];
        snprintf(name, sizeof name, "tactic%d", i / 10);
        sim_kernel(sim, name, 300 * US);
        sim_wait(sim);
    }
    frames(sim, cost, 60);
}

static void compiles(struct sim *sim, double cost, double ms)
{
    for (int i = 0; i < 200; i++) {
        sim_host(sim, i < 3 ? ms * MS : 0);
        model_infer(sim, cost);
    }
}

static void ends_with_a_sort(struct sim *sim, double cost, double count)
{
    frames(sim, 1, count);
    sim_kernel(sim, "sort_results", 500 * MS * cost);
    model_download(sim, 1000000);
}

static void begins_with_an_index(struct sim *sim, double cost, double count)
{
    model_upload(sim, 100000000);
    sim_kernel(sim, "build_index", 500 * MS * cost);
    frames(sim, 1, count);
}

static void two_stages(struct sim *sim, double first_cost, double second_cost)
{
    for (int i = 0; i < 100; i++) {
        model_forward(sim, "extract_", first_cost, 1);
        sim_wait(sim);
    }
    for (int i = 0; i < 300; i++) {
        sim_kernel(sim, "assign", 1 * MS * second_cost);
        sim_kernel(sim, "recentre", 500 * US * second_cost);
        model_download(sim, 4);
    }
}

static void sweep(struct sim *sim, double cost, double count)
{
    for (uint32_t batch = 1; batch <= 16; batch *= 4)
        for (int i = 0; i < count; i++)
            model_infer_batch(sim, "", batch * (batch == 16 ? cost : 1), batch);
}

/* Stalls and extra work. */

static void stalls_at_random(struct sim *sim, double cost, double share)
{
    for (int i = 0; i < 400; i++) {
        sim_host(sim, sim_uniform(sim) < share ? 60 * MS : 0);
        model_infer(sim, cost);
    }
}

static void stalls_at(struct sim *sim, double ms, double step)
{
    for (int i = 0; i < 300; i++) {
        sim_host(sim, i == step ? ms * MS : 0);
        model_infer(sim, 1);
    }
}

static void stalls_on_a_timer(struct sim *sim, double cost, double ms)
{
    double due = 300 * MS;
    for (int i = 0; i < 600; i++) {
        model_infer(sim, cost);
        if ((double)sim->now >= due) {
            sim_host(sim, ms * MS);
            due = (double)sim->now + 300 * MS;
        }
    }
}

static void rebuilds_every(struct sim *sim, double cost, double period)
{
    for (int i = 1; i <= 400; i++) {
        model_forward(sim, "", 1, 1);
        if (period > 0 && i % (int)period == 0)
            model_forward(sim, "rebuild_", 2 * cost, 1);
        model_download(sim, 8);
    }
}

static void falls_back(struct sim *sim, double cost, double share)
{
    for (int i = 0; i < 300; i++) {
        bool misses = sim_uniform(sim) < share;
        model_infer_batch(sim, misses ? "generic_" : "", cost * (misses ? 1.8 : 1), 1);
    }
}

/* A second model looks at each object that the first found. */
static void cascade(struct sim *sim, double cost, double objects)
{
    for (int i = 0; i < 200; i++) {
        model_infer(sim, 1);
        for (int left = sim_between(sim, 0, 2 * (int)objects); left > 0; left--) {
            model_upload(sim, 30000);
            model_forward(sim, "crop_", 0.3 * cost, 1);
            model_download(sim, 400);
        }
    }
}

static const struct example examples[] = {
    COSTS(frames, 5, SAME, 1.2, SLOWER),
    SETTINGS(frames, 20, 900, SAME, 1.1, SLOWER),
    SETTINGS(bare_loop, 100, 250, SAME, 1.1, SLOWER),
    SETTINGS(waits_every, 10, 20, NOT_BLAMED, 1.2, NOT_PASSED),
    SETTINGS(waits_every, 1, 8, SAME, 1.2, SLOWER),
    EXAMPLE(host_code, 1, 5, 1, 7, SLOWER),
    EXAMPLE(host_code, 1, 5, 1.6, 3.5, SLOWER),
    COSTS(bimodal, 0.3, NOT_BLAMED, 1.3, SLOWER),
    EXAMPLE(bimodal, 1, 0.1, 1, 0.5, NOT_PASSED),
    COSTS(noisy_host, 3, NOT_BLAMED, 1.2, SLOWER),
    EXAMPLE(noisy_host, 1, 3, 1, 6, NOT_PASSED),
    SETTINGS(throttles, 150, 600, SAME, 1.15, SLOWER),
    EXAMPLE(throttles_from, 1, 150, 1.4, 150, SLOWER),
    EXAMPLE(throttles_from, 1, 280, 3, 280, NOT_PASSED),
    EXAMPLE(slow_until, 1, 40, 2, 40, NOT_PASSED),
    EXAMPLE(slow_until, 2, 15, 2, 70, NOT_PASSED),
    EXAMPLE(slow_until, 2, 60, 4, 60, NOT_PASSED),
    EXAMPLE(leaks, 0, 300, 10, 300, SLOWER),
    EXAMPLE(leaks, 10, 200, 10, 600, SAME),
    EXAMPLE(passes, 1, 2, 1, 3, SLOWER),
    EXAMPLE(passes, 1, 1, 0.4, 4, SLOWER),
    EXAMPLE(passes_without_input, 1, 1, 1, 2, SLOWER),
    SETTINGS(batches, 8, 4, SAME, 1.3, SLOWER),
    SETTINGS(batches, 32, 12, NOT_BLAMED, 1.3, NOT_PASSED),
    SETTINGS(batches, 4, 16, NOT_BLAMED, 1.3, NOT_PASSED),
    SETTINGS(uploads_in_parts, 1, 4, SAME, 1.2, SLOWER),
    SETTINGS(uploads_bytes, 300000, 600000, SAME, 1.2, SLOWER),
    SETTINGS(uploads_bytes, 0, 600000, SAME, 1.2, SLOWER),
    EXAMPLE(uploads_bytes, 1, 600000, 1, 40000000, SLOWER),
    EXAMPLE(round_trip, 0, 200, 3, 200, SLOWER),
    EXAMPLE(round_trip, 0, 200, 3, 130, NOT_PASSED),
    SETTINGS(renamed, 0, 1, SAME, 1.4, SLOWER),

    SETTINGS(accumulates, 4, 8, NOT_BLAMED, 1.2, NOT_PASSED),
    COSTS(accumulates, 4, SAME, 1.1, SLOWER),
    SETTINGS(logs_every, 10, 20, SAME, 1.2, SLOWER),
    SETTINGS(logs_every, 0, 10, SAME, 1.2, SLOWER),
    SETTINGS(logs_every, 1, 50, SAME, 1.2, SLOWER),
    COSTS(logs_on_a_timer, 500, SAME, 1.3, SLOWER),
    SETTINGS(logs_on_a_timer, 100, 1000, SAME, 1.3, SLOWER),
    EXAMPLE(checkpoints, 300, 100, 300, 100, SAME),
    EXAMPLE(checkpoints, 300, 100, 900, 100, NOT_PASSED),
    EXAMPLE(checkpoints, 300, 100, 300, 25, NOT_PASSED),
    EXAMPLE(checkpoints, 100, 20, 200, 20, SLOWER),
    COSTS(epochs, 4, SAME, 1.25, SLOWER),
    SETTINGS(epochs, 2, 5, SAME, 1.25, SLOWER),
    EXAMPLE(epochs_start_slowly, 1, 50, 1, 500, NOT_PASSED),
    SETTINGS(validates_every, 60, 20, NOT_BLAMED, 1.2, NOT_PASSED),
    COSTS(trains_then_validates, 60, SAME, 1.4, SLOWER),
    SETTINGS(trains_then_validates, 60, 120, NOT_BLAMED, 1.6, NOT_PASSED),
    SETTINGS(trains_then_validates, 60, 300, NOT_BLAMED, 2, NOT_PASSED),
    COSTS(validates_then_trains, 100, SAME, 1.6, SLOWER),
    COSTS(adversarial, 5, SAME, 1.6, SLOWER),
    COSTS(rollouts, 1, NOT_BLAMED, 1.6, SLOWER),
    EXAMPLE(rollouts, 1, 1, 1, 1.3, SLOWER),

    COSTS(loads_weights, 300, SAME, 1.2, SLOWER),
    SETTINGS(loads_weights, 0, 300, NOT_BLAMED, 1.2, NOT_PASSED),
    SETTINGS(loads_weights, 150, 300, NOT_BLAMED, 1.2, NOT_PASSED),
    COSTS(tunes, 2000, SAME, 1.2, SLOWER),
    SETTINGS(tunes, 0, 2000, SAME, 1.2, SLOWER),
    SETTINGS(compiles, 0, 3000, SAME, 1.2, SLOWER),
    COSTS(ends_with_a_sort, 100, SAME, 2, SLOWER),
    EXAMPLE(ends_with_a_sort, 1, 100, 1, 150, SAME),
    EXAMPLE(ends_with_a_sort, 1, 100, 2, 103, NOT_PASSED),
    COSTS(begins_with_an_index, 100, SAME, 2, NOT_PASSED),
    COSTS(two_stages, 1, SAME, 1.4, NOT_PASSED),
    EXAMPLE(two_stages, 1, 1, 1, 1.4, SLOWER),
    COSTS(sweep, 40, SAME, 1.2, SLOWER),
    SETTINGS(sweep, 30, 90, NOT_BLAMED, 1.3, NOT_PASSED),

    COSTS(stalls_at_random, 0.02, NOT_BLAMED, 1.3, NOT_PASSED),
    EXAMPLE(stalls_at_random, 1, 0, 1, 0.03, NOT_PASSED),
    EXAMPLE(stalls_at_random, 1, 0.02, 1, 0.1, NOT_PASSED),
    EXAMPLE(stalls_at, 1000, 50, 1000, 220, NOT_BLAMED),
    EXAMPLE(stalls_at, 0, 0, 1000, 8, NOT_PASSED),
    EXAMPLE(stalls_at, 0, 0, 1000, 299, NOT_PASSED),
    COSTS(stalls_on_a_timer, 40, SAME, 1.2, SLOWER),
    EXAMPLE(stalls_on_a_timer, 1, 10, 1, 60, NOT_PASSED),
    COSTS(rebuilds_every, 10, SAME, 2, SLOWER),
    EXAMPLE(rebuilds_every, 1, 0, 1, 10, SLOWER),
    EXAMPLE(rebuilds_every, 1, 20, 1, 5, NOT_PASSED),
    EXAMPLE(rebuilds_every, 1, 4, 1, 1, NOT_PASSED),
    COSTS(falls_back, 0.3, NOT_BLAMED, 1.15, SLOWER),
    EXAMPLE(falls_back, 1, 0, 1, 0.5, SLOWER),
    EXAMPLE(falls_back, 1, 0.3, 1, 1, NOT_PASSED),
    COSTS(cascade, 2, NOT_BLAMED, 1.6, SLOWER),
    SETTINGS(cascade, 1, 4, NOT_BLAMED, 1.6, NOT_PASSED),
    SETTINGS(cascade, 4, 1, NOT_BLAMED, 1.6, NOT_PASSED),

    EXAMPLE(cascade, 1, 0, 1, 2, SLOWER),
};

static void each_program_gets_an_answer_that_it_allows(void **state)
{
    (void)state;
    int failures = failures_among(examples, COUNT_OF(examples), SEEDS);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {sim_test(each_program_gets_an_answer_that_it_allows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
