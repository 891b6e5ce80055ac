/* Programs that requests or cameras pace, and those of several threads or ranks. */
#include "tests/support/examples.h"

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

static const struct example examples[] = {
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
    COSTS(monitored, 100, SAME, 1.2, SLOWER),
    SETTINGS(monitored, 0, 50, SAME, 1.2, SLOWER),
    COSTS(ranks, 2, SAME, 1.3, SLOWER),
    EXAMPLE(ranks, 1.3, 1, 1.3, 3, SAME),
};

/* Jitter hides one side's clock in about one seed in a hundred, and first in the 41st. */
enum { JITTER_SEEDS = 50 };

static const struct example chancy_examples[] = {
    SETTINGS(cameras, 2, 3, NOT_BLAMED, 1.3, NOT_PASSED),
};

static void each_program_gets_an_answer_that_it_allows(void **state)
{
    (void)state;
    int failures = failures_among(examples, COUNT_OF(examples), SEEDS) +
                   failures_among(chancy_examples, COUNT_OF(chancy_examples), JITTER_SEEDS);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {sim_test(each_program_gets_an_answer_that_it_allows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
