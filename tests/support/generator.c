#include "tests/support/generator.h"

#include <math.h>
#include <stdio.h>

#include "tests/support/models.h"

enum { MODELS = 3, TRAINING_STEPS = 22, EPOCH_STEPS = 30 };

struct program {
    unsigned features;
    int layers, kernels_a_layer, stall_period;
    double kernel_ns[5];
    double forward_ns, host_share, load, timer_steps;
};

struct player {
    struct sim sim;
    struct sim requests; /* only its random numbers, which the slowdown must not disturb */
    struct program program;
    struct trial trial;
    int step;
};

static struct program program_of(uint64_t seed)
{
    struct sim dice = {.random = seed * 7919};
    struct program program = {0};
    for (unsigned feature = 1; feature <= HAS_ARRIVALS; feature *= 2)
        program.features |=
            sim_uniform(&dice) < (feature <= HAS_MARKERS ? 0.5 : 0.25) ? feature : 0;
    /* A service, or a thread, waits for its answer before it takes the next request. */
    if ((program.features & (HAS_ARRIVALS | HAS_THREADS)) && !(program.features & HAS_DOWNLOADS))
        program.features |= HAS_WAITS;
    program.layers = sim_between(&dice, 1, 4);
    program.kernels_a_layer = sim_between(&dice, 1, 3);
    program.stall_period = sim_between(&dice, 12, 40);
    for (size_t i = 0; i < COUNT_OF(program.kernel_ns); i++)
        program.kernel_ns[i] = 400 * US * exp(2 * sim_uniform(&dice));
    program.forward_ns = program.kernel_ns[3] + program.kernel_ns[4];
    for (int i = 0; i < program.kernels_a_layer; i++)
        program.forward_ns += program.layers * program.kernel_ns[i];
    program.host_share = 0.3 * sim_uniform(&dice);
    program.load = 0.1 + 0.5 * sim_uniform(&dice);
    program.timer_steps = 8 + 30 * sim_uniform(&dice);
    return program;
}

unsigned program_features(uint64_t program)
{
    return program_of(program).features;
}

static bool has(const struct player *player, enum feature feature)
{
    return player->program.features & feature;
}

static double size_of(const struct player *player, enum slowdown slowdown)
{
    return player->trial.slowdown == slowdown ? player->trial.size : 0;
}

static void launch(struct player *player, const char *name, int number, double ns)
{
    bool is_late = 5 * player->step >= 4 * player->trial.steps;
    char full[32];
    snprintf(full, sizeof full, "%s_%c%c", name, 'a' + number, 'a' + (int)player->sim.thread);
    sim_kernel(&player->sim, full,
               ns * (1 + size_of(player, SLOWDOWN_ALL_KERNELS) +
                     5 * is_late * size_of(player, SLOWDOWN_LATE)));
}

/* Host code that adjoins a wait for a request cannot be told from it, so this is in mid-step. */
static void play_slowdown(struct player *player, double step_ns)
{
    struct sim *sim = &player->sim;
    sim_host(sim, size_of(player, SLOWDOWN_HOST) * step_ns);
    sim_host(sim, player->step % 25 == 11 ? 25 * size_of(player, SLOWDOWN_STALLS) * step_ns : 0);
    if (player->trial.slowdown == SLOWDOWN_NEW_KERNEL)
        launch(player, "convert", 0, player->trial.size * step_ns);
    double more_ns = size_of(player, SLOWDOWN_MORE_CALLS) * step_ns;
    for (int i = 0; i * player->program.kernel_ns[4] < more_ns; i++)
        launch(player, "classify", 0, player->program.kernel_ns[4]);
}

static void play_model(struct player *player)
{
    const struct program *program = &player->program;
    int model = has(player, HAS_MIX) ? sim_between(&player->requests, 0, MODELS - 1) : 0;
    double cost = 1 + 0.5 * model;
    launch(player, "embed", 0,
           program->kernel_ns[3] + size_of(player, SLOWDOWN_ONE_KERNEL) * program->forward_ns);
    for (int i = 0; i < program->layers * program->kernels_a_layer; i++)
        launch(player, "layer", MODELS * (i % program->kernels_a_layer) + model,
               program->kernel_ns[i % program->kernels_a_layer] * cost);
    play_slowdown(player, program->forward_ns);
    launch(player, "classify", 0, program->kernel_ns[4]);
    if (!has(player, HAS_PHASES) || player->step % EPOCH_STEPS >= TRAINING_STEPS)
        return;
    for (int i = 0; i < program->layers; i++)
        launch(player, "backward", 0, program->forward_ns / program->layers);
    launch(player, "update", 0, 0.1 * program->forward_ns);
}

/* A wait in every few steps of a loop that has none would not be slight: it ends the overlap. */
static void play_chore(struct player *player, const char *name, double period)
{
    sim_kernel(&player->sim, name, 3 * US);
    sim_copy(&player->sim, COPY_DEVICE_TO_HOST, MEMORY_PINNED, 4, 2 * US);
    if (has(player, HAS_WAITS | HAS_DOWNLOADS) || player->program.host_share / period < 0.01)
        sim_wait_for_stream(&player->sim);
}

static void play_step(struct player *player)
{
    struct sim *sim = &player->sim;
    const struct program *program = &player->program;
    int64_t start = sim->now;
    sim_host(sim, program->host_share * program->forward_ns);
    if (has(player, HAS_UPLOADS))
        model_upload(sim, 100000);
    play_model(player);
    if (has(player, HAS_DOWNLOADS))
        model_download(sim, 400);
    if (has(player, HAS_WAITS))
        sim_wait_for_stream(sim);
    if (has(player, HAS_MARKERS))
        sim_range(sim, "step", start);
    if (player->trial.chore_period && (player->step + 1) % player->trial.chore_period == 0)
        play_chore(player, "accuracy", player->trial.chore_period);
    if (has(player, HAS_STALLS) && (player->step + 1) % program->stall_period == 0)
        sim_host(sim, 4 * program->forward_ns);
}

static double play_thread(struct player *player)
{
    struct sim *sim = &player->sim;
    const struct program *program = &player->program;
    double gap_ns = program->forward_ns * (1 + program->host_share) *
                    (has(player, HAS_MIX) ? 1.5 : 1) * (has(player, HAS_PHASES) ? 2 : 1) /
                    program->load;
    double arrival = 0, waited = 0, tick_ns = program->timer_steps * program->forward_ns;
    double tick = tick_ns;
    for (player->step = 0; player->step < player->trial.steps; player->step++) {
        arrival += has(player, HAS_ARRIVALS) ? sim_exponential(&player->requests, gap_ns) : 0;
        waited += fmax(arrival - (double)sim->now, 0);
        sim_until(sim, arrival);
        play_step(player);
        /* A real queue is short, so the host's clock is never far behind the GPU's work. */
        double now = fmax((double)sim->now, (double)sim->stream_done[sim->stream]);
        if (has(player, HAS_TIMER) && now >= tick) {
            tick = now + tick_ns;
            play_chore(player, "statistic", program->timer_steps);
        }
    }
    sim_wait_for_stream(sim);
    return (double)sim->now - waited;
}

double trial_play(int side, struct trial trial)
{
    uint64_t seed = trial.program * 1000 + trial.chance;
    struct player player = {.sim = sim_start(&sim_sides[side], seed),
                            .program = program_of(trial.program),
                            .trial = trial};
    player.sim.noise = 0.01;
    player.sim.first_stream_number = trial.first_stream_number;
    sim_call(&player.sim, "cudaMalloc", 10 * US);
    double ns = 0;
    for (uint32_t thread = 0; thread < (has(&player, HAS_THREADS) ? 2U : 1U); thread++) {
        player.requests.random = ~seed * (2 * thread + 3);
        player.sim.now = 20 * US;
        player.sim.thread = player.sim.stream = thread;
        ns += play_thread(&player);
    }
    sim_finish(&player.sim);
    return ns;
}

struct trial trial_slowed(struct trial trial, enum slowdown slowdown, double share)
{
    double plain = trial_play(SIDE_A, trial);
    trial.slowdown = slowdown;
    trial.size = share;
    for (double added; (added = trial_play(SIDE_A, trial) / plain - 1) < share;)
        trial.size *= fmin(1.02 * share / fmax(added, 0), 1.4);
    sim_clean(NULL);
    return trial;
}

void trial_describe(struct trial trial)
{
    static const char *const features[] = {"uploads", "downloads", "waits", "markers", "phases",
                                           "mix",     "stalls",    "timer", "threads", "arrivals"};
    static const char *const slowdowns[] = {"none",       "all kernels", "one kernel", "new kernel",
                                            "more calls", "host",        "stalls",     "late"};
    print_message("program %d,", (int)trial.program);
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (program_features(trial.program) >> i & 1)
            print_message(" %s", features[i]);
    print_message("; %d steps, chores every %d, slowdown: %s %.2f\n", trial.steps,
                  trial.chore_period, slowdowns[trial.slowdown], trial.size);
}
