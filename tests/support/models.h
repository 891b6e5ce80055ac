/* Small networks for a simulation to play. `cost` scales the time of their kernels. */
#ifndef TESTS_SUPPORT_MODELS_H
#define TESTS_SUPPORT_MODELS_H

#include "tests/support/simulation.h"

/* A run with 1% of noise, whose seed differs from that of every other run of the test. */
struct sim model_start(int side, uint64_t seed);

void model_upload(struct sim *sim, int64_t bytes);
/* It waits for the result. */
void model_download(struct sim *sim, int64_t bytes);

/* 5 ms in 15 launches, whose names begin with `prefix`. */
void model_forward(struct sim *sim, const char *prefix, double cost, uint32_t batch);
/* 8 ms in 13 launches. */
void model_backward(struct sim *sim, double cost);

/* Whole steps, from the upload to the host code after the download. */
void model_infer(struct sim *sim, double cost);
void model_infer_batch(struct sim *sim, const char *prefix, double cost, uint32_t batch);
void model_train(struct sim *sim, double cost);

/* A language model reads a prompt in 100 us a token, and makes a token in 3.6 ms. */
void model_prefill(struct sim *sim, int tokens, double cost);
void model_decode(struct sim *sim, int position, double cost);

#endif
