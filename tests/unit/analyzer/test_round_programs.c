/* Programs whose steps hold a varying number of rounds: solvers and language models. */
#include "tests/support/examples.h"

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

static const struct example examples[] = {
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
};

static const struct example chancy_examples[] = {
    SETTINGS(chats, 20, 100, NOT_BLAMED, 1.3, NOT_PASSED),
};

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
