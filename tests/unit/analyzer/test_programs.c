/*
 * Ordinary programs whose truth is known. Each is a function of two settings, and each case gives
 * those for A and for B, with the answers that it allows. Every case is tried in both orders.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/models.h"

enum { SEEDS = 2, CHANCY_SEEDS = 20 };

/* The last two are for what a timeline alone cannot settle. */
enum answer { SAME, SLOWER, NOT_BLAMED, NOT_PASSED };

typedef void program(struct sim *sim, double cost, double setting);

/* Loops that run freely. */

static void frames(struct sim *sim, double cost, double count)
{
    for (int i = 0; i < count; i++)
        model_infer(sim, cost);
}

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

static void log_loss(struct sim *sim)
{
    sim_kernel(sim, "mean_loss", 5 * US);
    model_download(sim, 4);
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

/* Iterations. */

static void iterate(struct sim *sim, double cost, int count, int check_period)
{
    for (int i = 1; i <= count; i++) {
        sim_kernel(sim, "multiply", 200 * US * cost);
        sim_kernel(sim, "inner_product", 20 * US * cost);
        sim_kernel(sim, "advance", 30 * US * cost);
        if (i % check_period)
            continue;
        sim_kernel(sim, "residual_norm", 5 * US);
        model_download(sim, 8);
    }
}

static void solves(struct sim *sim, double cost, double iterations)
{
    for (int i = 0; i < 40; i++) {
        model_upload(sim, 600000);
        sim_kernel(sim, "assemble", 500 * US);
        iterate(sim, cost, (int)iterations + sim_between(sim, -3, 3), 1);
        sim_kernel(sim, "update_field", 200 * US);
        model_download(sim, 400000);
    }
}

static void solves_in_place(struct sim *sim, double cost, double iterations)
{
    for (int i = 0; i < 40; i++) {
        sim_kernel(sim, "assemble", 500 * US);
        iterate(sim, cost, (int)iterations + sim_between(sim, -3, 3), 1);
        sim_kernel(sim, "update_field", 200 * US);
    }
}

static void solves_once(struct sim *sim, double cost, double iterations)
{
    model_upload(sim, 60000000);
    sim_kernel(sim, "assemble", 500 * US);
    iterate(sim, cost, (int)iterations, 1);
    sim_kernel(sim, "update_field", 200 * US);
    model_download(sim, 4000000);
}

static void solves_twice(struct sim *sim, double cost, double iterations)
{
    solves_once(sim, cost, iterations);
    solves_once(sim, cost, iterations);
}

static void denoises(struct sim *sim, double cost, double steps)
{
    for (int image = 0; image < 6; image++) {
        model_upload(sim, 4096);
        model_forward(sim, "text_", 1, 1);
        for (int i = 0; i < steps; i++)
            model_forward(sim, "", cost, 1);
        model_forward(sim, "image_", 6, 1);
        model_download(sim, 3000000);
    }
}

/* Language models. */

static void answer(struct sim *sim, double cost, int prompt, int tokens)
{
    model_prefill(sim, prompt, 1);
    for (int i = 0; i < tokens; i++)
        model_decode(sim, i, cost);
}

static void answers_once(struct sim *sim, double cost, double tokens)
{
    answer(sim, cost, 512, (int)tokens);
}

static void answers(struct sim *sim, double cost, double tokens)
{
    for (int i = 0; i < 20; i++)
        answer(sim, cost, 512, (int)(tokens * (0.2 + 1.6 * sim_uniform(sim))));
}

static void answers_evenly(struct sim *sim, double cost, double tokens)
{
    for (int i = 0; i < 8; i++)
        answer(sim, cost, 512, (int)tokens + sim_between(sim, -3, 3));
}

static void answers_loosely(struct sim *sim, double cost, double tokens)
{
    for (int i = 0; i < 8; i++)
        answer(sim, cost, 512, (int)(tokens * (0.7 + 0.6 * sim_uniform(sim))));
}

/* The user reads each answer before asking again. */
static void chats(struct sim *sim, double cost, double tokens)
{
    for (int i = 0; i < 8; i++) {
        sim_host(sim, sim_exponential(sim, 2000 * MS));
        answer(sim, cost, 512, (int)(tokens * (0.2 + 1.6 * sim_uniform(sim))));
    }
}

static void answers_prompts(struct sim *sim, double cost, double prompt)
{
    for (int i = 0; i < 30; i++)
        answer(sim, cost, (int)(prompt * (0.5 + sim_uniform(sim))), 20);
}

/* Services and cameras. */

static void serve(struct sim *sim, double cost, double gap_ms, uint32_t most, bool marks)
{
    double next = sim_exponential(sim, gap_ms * MS);
    for (int served = 0; served < 400;) {
        sim_until(sim, next);
        uint32_t batch = 0;
        for (; batch < most && (batch == 0 || next <= (double)sim->now); batch++, served++)
            next += sim_exponential(sim, gap_ms * MS);
        int64_t start = sim->now;
        model_infer_batch(sim, "", cost * (0.6 + 0.4 * batch), batch);
        if (marks)
            sim_range(sim, "request", start);
    }
}

static void serves(struct sim *sim, double cost, double gap_ms)
{
    serve(sim, cost, gap_ms, 1, false);
}

static void serves_marked(struct sim *sim, double cost, double gap_ms)
{
    serve(sim, cost, gap_ms, 1, true);
}

static void serves_batches(struct sim *sim, double cost, double gap_ms)
{
    serve(sim, cost, gap_ms, 8, false);
}

static void serves_after_decoding(struct sim *sim, double cost, double gap_ms)
{
    double next = 0;
    for (int i = 0; i < 400; i++) {
        sim_until(sim, next += sim_exponential(sim, gap_ms * MS));
        sim_host(sim, 1 * MS);
        model_infer(sim, cost);
    }
}

static void serves_bursts(struct sim *sim, double cost, double gap_ms)
{
    for (int burst = 0; burst < 30; burst++) {
        sim_host(sim, sim_exponential(sim, gap_ms * MS));
        frames(sim, cost, sim_between(sim, 3, 20));
    }
}

static void serves_users(struct sim *sim, double cost, double gap_ms)
{
    for (int i = 0; i < 12; i++) {
        sim_host(sim, gap_ms * MS * (0.3 + 1.4 * sim_uniform(sim)));
        model_infer(sim, cost);
    }
}

static void serves_sizes(struct sim *sim, double cost, double most)
{
    for (int i = 0; i < 400; i++) {
        int size = sim_between(sim, 1, (int)most);
        model_infer_batch(sim, "", cost * (0.2 + size / 20.0), (uint32_t)size);
    }
}

static void serves_wider_numbers(struct sim *sim, double cost, double width)
{
    for (int i = 0; i < 400; i++) {
        int size = sim_between(sim, 1, 16);
        model_upload(sim, (int64_t)(5000 * width) * size);
        model_forward(sim, "", cost * size / 8, (uint32_t)size);
        model_download(sim, 4000);
    }
}

/* Token IDs are too few bytes to pass for input, but they still tell the sizes. */
static void serves_texts(struct sim *sim, double cost, double most)
{
    for (int i = 0; i < 400; i++) {
        int size = sim_between(sim, 1, (int)most);
        model_upload(sim, (int64_t)8 * size);
        model_forward(sim, "", cost * (0.2 + size / 20.0), (uint32_t)size);
        model_download(sim, 8);
    }
}

static void serves_two_models(struct sim *sim, double cost, double share)
{
    for (int i = 0; i < 400; i++) {
        bool is_large = sim_uniform(sim) < share;
        model_infer_batch(sim, is_large ? "large_" : "", is_large ? 4 * cost : 1, 1);
    }
}

static void film(struct sim *sim, double cost, double period_ms, double host_ms, double jitter_ms)
{
    for (int i = 0; i < 200; i++) {
        sim_until(sim, (floor((double)sim->now / (period_ms * MS)) + 1) * period_ms * MS +
                           jitter_ms * MS * sim_uniform(sim));
        model_infer(sim, cost);
        sim_host(sim, host_ms * MS);
    }
}

static void camera(struct sim *sim, double cost, double period_ms)
{
    film(sim, cost, period_ms, 0, 0);
}

static void shaky_camera(struct sim *sim, double cost, double period_ms)
{
    film(sim, cost, period_ms, 0, 3);
}

static void camera_and_host(struct sim *sim, double cost, double host_ms)
{
    film(sim, cost, 33.333, host_ms, 0);
}

static void camera_and_tracker(struct sim *sim, double cost, double host_ms)
{
    for (int i = 0; i < 200; i++) {
        sim_until(sim, i * 33.333 * MS);
        model_infer(sim, cost);
        sim_host(sim, host_ms * MS);
        sim_kernel(sim, "draw", 300 * US);
        model_download(sim, 600000);
    }
}

static void loader(struct sim *sim, double cost, double ms)
{
    for (int i = 0; i < 200; i++) {
        sim_host(sim, sim_exponential(sim, ms * MS));
        model_train(sim, cost);
    }
}

/* Four workers deliver their batches together. */
static void loader_workers(struct sim *sim, double cost, double ms)
{
    for (int i = 0; i < 200; i++) {
        sim_until(sim, floor(i / 4.0) * ms * MS * (1 + 1e-4 * sim_normal(sim)));
        model_train(sim, cost);
    }
}

/* Threads and processes. */

static void start_thread(struct sim *sim, uint32_t number)
{
    sim->now = (int64_t)number * 777000;
    sim->thread = sim->stream = number;
}

static void two_cameras(struct sim *sim, double cost, double period_ms)
{
    for (uint32_t thread = 0; thread < 2; thread++) {
        start_thread(sim, thread);
        double period = thread ? period_ms * MS : 33.333 * MS;
        double start = (double)sim->now;
        for (int i = 0; i * period < 6000 * MS; i++) {
            sim_until(sim, start + i * period);
            model_infer_batch(sim, thread ? "segment_" : "", thread ? 3 * cost : 1, 1);
        }
    }
}

static void cameras(struct sim *sim, double cost, double count)
{
    for (uint32_t thread = 0; thread < count; thread++) {
        start_thread(sim, thread);
        double phase = 40 * MS * sim_uniform(sim);
        for (int i = 0; i < 100; i++) {
            sim_until(sim, phase + i * 40 * MS + 2 * MS * sim_uniform(sim));
            model_infer(sim, cost);
        }
    }
}

/* Requests that are mostly host code, on cameras whose frames come that far apart. */
static void staggered_cameras(struct sim *sim, double cost, double offset_ms)
{
    for (uint32_t thread = 0; thread < 3; thread++) {
        start_thread(sim, thread);
        for (int i = 0; i < 100; i++) {
            sim_until(sim, (5 + i * 15 + thread * offset_ms + 0.2 * sim_uniform(sim)) * MS);
            for (int layer = 0; layer < 20; layer++) {
                sim_host(sim, 40 * US * cost);
                sim_kernel(sim, layer ? "multiply" : "normalise", 3 * US);
            }
            model_download(sim, 4);
        }
    }
}

static void workers(struct sim *sim, double cost, double count)
{
    for (uint32_t thread = 0; thread < count; thread++) {
        start_thread(sim, thread);
        for (int i = 0; i < 360 / count; i++) {
            sim_host(sim, sim_exponential(sim, 15 * MS * count));
            model_infer(sim, cost);
        }
    }
}

static void busy_threads(struct sim *sim, double cost, double ms)
{
    for (uint32_t thread = 0; thread < 2; thread++)
        for (start_thread(sim, thread); (double)sim->now < ms * MS;)
            model_infer_batch(sim, thread ? "segment_" : "", thread ? 3 * cost : 1, 1);
}

static void thread_for_each_request(struct sim *sim, double cost, double gap_ms)
{
    for (sim->thread = 0; sim->thread < 200; sim->thread++) {
        sim_host(sim, sim_exponential(sim, gap_ms * MS));
        model_infer(sim, cost);
    }
}

/* B runs a second model, in a thread of its own or in the loop, for some of the frames. */
static void adds_a_thread(struct sim *sim, double cost, double count)
{
    for (uint32_t thread = 0; thread <= (cost > 0); thread++) {
        start_thread(sim, thread);
        for (int i = 0; i < count; i++) {
            sim_until(sim, (i + 0.3 * thread) * 33.333 * MS);
            model_infer_batch(sim, thread ? "segment_" : "", thread ? cost : 1, 1);
        }
    }
}

static void adds_a_model(struct sim *sim, double cost, double share)
{
    for (int i = 0; i < 200; i++) {
        model_infer(sim, 1);
        if (sim_uniform(sim) < share)
            model_infer_batch(sim, "segment_", cost, 1);
    }
}

static void monitored(struct sim *sim, double cost, double period_ms)
{
    frames(sim, cost, 400);
    double end = (double)sim->now;
    start_thread(sim, 1);
    for (int i = 1; period_ms > 0 && i * period_ms * MS < end; i++) {
        sim_until(sim, i * period_ms * MS);
        log_loss(sim);
    }
}

static void ranks(struct sim *sim, double cost, double straggler)
{
    for (int rank = 0; rank < 4; rank++) {
        if (rank > 0)
            sim_next_process(sim);
        for (int i = 0; i < 60; i++) {
            double own = rank == straggler ? cost : 1;
            model_upload(sim, 600000);
            model_forward(sim, "", own, 1);
            sim_kernel(sim, "ncclDevKernel_AllReduce_Sum_f32_RING_LL", (1 + 5 * (cost - own)) * MS);
            model_download(sim, 4);
        }
    }
}

struct example {
    const char *name;
    program *play;
    double settings[SIDE_COUNT][2];
    enum answer answer;
};

#define EXAMPLE(play, a_cost, a_setting, b_cost, b_setting, answer)                                \
    {                                                                                              \
#play "(" #a_cost ", " #a_setting ") against (" #b_cost ", " #b_setting ")", play,         \
            {{a_cost, a_setting }, {b_cost, b_setting } }, answer                                  \
    }
/* The same setting on both sides: once unchanged, and once with B's cost raised. */
#define COSTS(play, setting, unchanged, cost, changed)                                             \
    EXAMPLE(play, 1, setting, 1, setting, unchanged),                                              \
        EXAMPLE(play, 1, setting, cost, setting, changed)
/* Likewise, but B has another setting. */
#define SETTINGS(play, a, b, unchanged, cost, changed)                                             \
    EXAMPLE(play, 1, a, 1, b, unchanged), EXAMPLE(play, 1, a, cost, b, changed)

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

    COSTS(solves, 30, NOT_BLAMED, 1.2, SLOWER),
    EXAMPLE(solves, 1, 30, 1, 36, SLOWER),
    EXAMPLE(solves, 1, 30, 0.97, 60, SLOWER),
    EXAMPLE(solves, 1, 30, 0.7, 60, NOT_PASSED),
    COSTS(solves_in_place, 30, NOT_BLAMED, 1.2, SLOWER),
    EXAMPLE(solves_in_place, 1, 30, 1, 60, NOT_PASSED),
    COSTS(solves_once, 500, SAME, 1.2, SLOWER),
    EXAMPLE(solves_twice, 1, 150, 1, 300, NOT_PASSED),
    COSTS(denoises, 20, SAME, 1.2, SLOWER),
    EXAMPLE(denoises, 1, 20, 1, 30, NOT_PASSED),

    SETTINGS(answers_once, 100, 400, SAME, 1.2, SLOWER),
    COSTS(answers, 40, NOT_BLAMED, 1.3, SLOWER),
    SETTINGS(answers, 30, 80, NOT_BLAMED, 1.3, NOT_PASSED),
    SETTINGS(answers, 80, 30, NOT_BLAMED, 1.3, NOT_PASSED),
    COSTS(answers_evenly, 60, NOT_BLAMED, 1.15, SLOWER),
    EXAMPLE(answers_loosely, 1, 60, 1.3, 30, NOT_PASSED),
    EXAMPLE(answers_loosely, 1, 60, 1.3, 46, NOT_PASSED),
    COSTS(chats, 40, NOT_BLAMED, 1.3, NOT_PASSED),
    COSTS(answers_prompts, 500, NOT_BLAMED, 1.4, SLOWER),
    SETTINGS(answers_prompts, 300, 1200, NOT_BLAMED, 1.4, NOT_PASSED),
    SETTINGS(answers_prompts, 600, 400, NOT_BLAMED, 1.4, NOT_PASSED),

    COSTS(serves, 50, NOT_BLAMED, 1.15, SLOWER),
    COSTS(serves, 6.5, NOT_BLAMED, 1.15, SLOWER),
    SETTINGS(serves, 50, 20, NOT_BLAMED, 1.25, SLOWER),
    SETTINGS(serves, 8, 40, NOT_BLAMED, 1.25, SLOWER),
    SETTINGS(serves, 12, 5.6, NOT_BLAMED, 1.25, SLOWER),
    SETTINGS(serves_marked, 12, 7.4, NOT_BLAMED, 1.25, SLOWER),
    COSTS(serves_batches, 5, NOT_BLAMED, 1.3, NOT_PASSED),
    SETTINGS(serves_batches, 10, 2.8, NOT_BLAMED, 1.3, NOT_PASSED),
    SETTINGS(serves_batches, 3, 8, NOT_BLAMED, 1.3, NOT_PASSED),
    SETTINGS(serves_after_decoding, 12, 8.5, NOT_BLAMED, 1.25, NOT_PASSED),
    COSTS(serves_after_decoding, 9, NOT_BLAMED, 1.25, SLOWER),
    COSTS(serves_bursts, 200, NOT_BLAMED, 1.25, SLOWER),
    SETTINGS(serves_bursts, 400, 100, NOT_BLAMED, 1.25, SLOWER),
    COSTS(serves_users, 3000, NOT_BLAMED, 1.5, NOT_PASSED),
    COSTS(serves_sizes, 60, NOT_BLAMED, 1.15, SLOWER),
    SETTINGS(serves_sizes, 30, 60, NOT_BLAMED, 1.2, NOT_PASSED),
    SETTINGS(serves_sizes, 60, 30, NOT_BLAMED, 1.2, NOT_PASSED),
    SETTINGS(serves_wider_numbers, 2, 4, NOT_BLAMED, 1.5, NOT_PASSED),
    COSTS(serves_texts, 60, NOT_BLAMED, 1.3, SLOWER),
    SETTINGS(serves_texts, 30, 60, NOT_BLAMED, 1.2, NOT_PASSED),
    SETTINGS(serves_texts, 60, 30, NOT_BLAMED, 1.2, NOT_PASSED),
    COSTS(serves_two_models, 0.2, NOT_BLAMED, 1.4, SLOWER),
    SETTINGS(serves_two_models, 0.5, 0.1, NOT_BLAMED, 1.4, NOT_PASSED),
    COSTS(camera, 33.333, SAME, 1.1, SLOWER),
    EXAMPLE(camera, 6, 33.333, 7, 33.333, SLOWER),
    SETTINGS(camera, 40, 16.667, NOT_BLAMED, 1.3, SLOWER),
    COSTS(shaky_camera, 33.333, SAME, 1.1, SLOWER),
    SETTINGS(shaky_camera, 33.333, 50, NOT_BLAMED, 1.3, SLOWER),
    EXAMPLE(camera_and_host, 1, 10, 1, 40, NOT_PASSED),
    COSTS(camera_and_tracker, 5, SAME, 1.3, SLOWER),
    EXAMPLE(camera_and_tracker, 1, 5, 1, 15, NOT_PASSED),
    EXAMPLE(camera_and_tracker, 1, 5, 1, 40, NOT_PASSED),
    COSTS(loader, 4, NOT_BLAMED, 1.2, SLOWER),
    EXAMPLE(loader, 1, 0, 1, 4, NOT_PASSED),
    EXAMPLE(loader, 1, 3, 1, 12, NOT_PASSED),
    COSTS(loader_workers, 100, SAME, 1.3, NOT_PASSED),
    EXAMPLE(loader_workers, 1, 80, 1, 120, NOT_PASSED),
    EXAMPLE(loader_workers, 1, 40, 1, 80, NOT_PASSED),

    COSTS(two_cameras, 100, SAME, 1.4, SLOWER),
    SETTINGS(two_cameras, 100, 200, NOT_BLAMED, 1.5, NOT_PASSED),
    EXAMPLE(staggered_cameras, 1, 0, 1, 5, NOT_BLAMED),
    EXAMPLE(staggered_cameras, 1, 5, 2, 5, SLOWER),
    COSTS(workers, 4, NOT_BLAMED, 1.2, SLOWER),
    SETTINGS(workers, 1, 4, NOT_BLAMED, 1.3, SLOWER),
    COSTS(busy_threads, 2000, SAME, 1.4, NOT_PASSED),
    SETTINGS(busy_threads, 1000, 3000, SAME, 1.4, NOT_PASSED),
    COSTS(thread_for_each_request, 20, NOT_BLAMED, 1.2, SLOWER),
    EXAMPLE(adds_a_thread, 0, 200, 0.3, 200, SLOWER),
    EXAMPLE(adds_a_thread, 0, 200, 0.3, 150, SLOWER),
    EXAMPLE(adds_a_model, 1, 0, 0.5, 0.5, SLOWER),
    EXAMPLE(adds_a_model, 1, 0, 0.3, 1, SLOWER),
    EXAMPLE(adds_a_model, 0.5, 0.1, 0.5, 0.7, NOT_PASSED),
    EXAMPLE(cascade, 1, 0, 1, 2, SLOWER),
    COSTS(monitored, 100, SAME, 1.2, SLOWER),
    SETTINGS(monitored, 0, 50, SAME, 1.2, SLOWER),
    COSTS(ranks, 2, SAME, 1.3, SLOWER),
    EXAMPLE(ranks, 1.3, 1, 1.3, 3, SAME),
};

/* Only some of the pauses and jitters that these draw could mislead, so they get more seeds. */
static const struct example chancy_examples[] = {
    SETTINGS(chats, 20, 100, NOT_BLAMED, 1.3, NOT_PASSED),
    SETTINGS(cameras, 2, 3, NOT_BLAMED, 1.3, NOT_PASSED),
};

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

static int failures_among(const struct example *list, size_t count, int seeds)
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

static void each_program_gets_an_answer_that_it_allows(void **state)
{
    (void)state;
    int failures = failures_among(examples, COUNT_OF(examples), SEEDS) +
                   failures_among(chancy_examples, COUNT_OF(chancy_examples), CHANCY_SEEDS);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {sim_test(each_program_gets_an_answer_that_it_allows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
