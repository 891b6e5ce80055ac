#include "tests/support/models.h"

#include <stdio.h>

enum { LAYERS = 4, IMAGE_BYTES = 600000 };

struct sim model_start(int side, uint64_t seed)
{
    struct sim sim =
        sim_start(&sim_sides[side], (seed * 64 + sim_sides[side].count) * 2 + (uint64_t)side);
    sim.noise = 0.01;
    return sim;
}

static double copy_ns(int64_t bytes)
{
    return 2 * US + (double)bytes / 20;
}

void model_upload(struct sim *sim, int64_t bytes)
{
    sim_copy(sim, COPY_HOST_TO_DEVICE, MEMORY_PINNED, bytes, copy_ns(bytes));
}

void model_download(struct sim *sim, int64_t bytes)
{
    sim_copy(sim, COPY_DEVICE_TO_HOST, MEMORY_PINNED, bytes, copy_ns(bytes));
    sim_wait_for_stream(sim);
}

static void launch(struct sim *sim, const char *prefix, const char *name, double us, uint32_t grid)
{
    char full[64];
    snprintf(full, sizeof full, "%s%s", prefix, name);
    uint32_t usual = sim->grid;
    sim->grid = grid;
    sim_kernel(sim, full, us * US);
    sim->grid = usual;
}

void model_forward(struct sim *sim, const char *prefix, double cost, uint32_t batch)
{
    launch(sim, prefix, "stem", 300 * cost, 64 * batch);
    for (int layer = 0; layer < LAYERS; layer++) {
        launch(sim, prefix, "convolve", 800 * cost, (256 >> layer) * batch);
        launch(sim, prefix, "normalise", 200 * cost, (512 >> layer) * batch);
        launch(sim, prefix, "residual", 100 * cost, (512 >> layer) * batch);
    }
    launch(sim, prefix, "pool", 100 * cost, 8 * batch);
    launch(sim, prefix, "classify", 200 * cost, 4 * batch);
}

void model_backward(struct sim *sim, double cost)
{
    launch(sim, "", "loss", 30, 64);
    for (int layer = 0; layer < LAYERS; layer++) {
        launch(sim, "", "input_gradient", 800 * cost, 32 << layer);
        launch(sim, "", "weight_gradient", 900 * cost, 32 << layer);
        launch(sim, "", "normalise_backward", 300 * cost, 64);
    }
}

void model_infer_batch(struct sim *sim, const char *prefix, double cost, uint32_t batch)
{
    model_upload(sim, (int64_t)IMAGE_BYTES * batch);
    model_forward(sim, prefix, cost, batch);
    model_download(sim, (int64_t)4000 * batch);
    sim_host(sim, 100 * US);
}

void model_infer(struct sim *sim, double cost)
{
    model_infer_batch(sim, "", cost, 1);
}

void model_train(struct sim *sim, double cost)
{
    model_upload(sim, IMAGE_BYTES);
    model_forward(sim, "", cost, 1);
    model_backward(sim, cost);
    launch(sim, "", "update", 600, 64);
    model_download(sim, 4);
    sim_host(sim, 100 * US);
}

void model_prefill(struct sim *sim, int tokens, double cost)
{
    model_upload(sim, (int64_t)8 * tokens);
    launch(sim, "", "embed", 10, (uint32_t)tokens);
    for (int layer = 0; layer < LAYERS; layer++) {
        launch(sim, "", "rms_norm", tokens * cost, (uint32_t)tokens);
        launch(sim, "", "project_prompt", 10 * tokens * cost, (uint32_t)tokens);
        launch(sim, "", "attend_prompt", 4 * tokens * cost, (uint32_t)tokens);
        launch(sim, "", "expand_prompt", 10 * tokens * cost, (uint32_t)tokens);
    }
    launch(sim, "", "sample", 30, 1);
    model_download(sim, 8);
}

void model_decode(struct sim *sim, int position, double cost)
{
    launch(sim, "", "embed", 10, 1);
    for (int layer = 0; layer < LAYERS; layer++) {
        launch(sim, "", "rms_norm", 20 * cost, 1);
        launch(sim, "", "project_token", 300 * cost, 64);
        launch(sim, "", "attend_token", (60 + 0.1 * position) * cost, 64);
        launch(sim, "", "expand_token", 500 * cost, 64);
    }
    launch(sim, "", "sample", 30, 1);
    model_download(sim, 8);
    sim_host(sim, 60 * US);
}
