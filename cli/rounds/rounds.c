#include "cli/rounds/rounds.h"

#include <stdio.h>
#include <time.h>

#include "analyzer/account/account.h"
#include "analyzer/series/stopping.h"
#include "cli/notice.h"
#include "cli/view/units.h"

static double now_ns(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void show_progress(const struct rounds *rounds, const char *stage, unsigned number,
                          unsigned most, int side)
{
    const struct comparison *comparison = rounds->comparison;
    char so_far[160] = "";
    double base = comparison ? (double)comparison->ns[SIDE_A] / 100 : 0;
    if (comparison && base > 0 && comparison_has_repeats(comparison) &&
        isfinite(comparison->interval.low))
        snprintf(so_far, sizeof so_far, "; so far %+.1f%% (%+.1f%% to %+.1f%%)",
                 comparison_judged_ns(comparison) / base, comparison->interval.low / base,
                 comparison->interval.high / base);
    notice_status("%s %u of at most %u: %s%s", stage, number, most, side_letter(side), so_far);
}

static enum run_outcome prepare(struct rounds *rounds, int side, struct error *err)
{
    const char *command = rounds->options->prepares[side];
    return command ? runner_run(&rounds->runner, command, err) : RUN_DONE;
}

static enum run_outcome warm_up(struct rounds *rounds, struct error *err)
{
    const struct rounds_options *options = rounds->options;
    enum run_outcome outcome = RUN_DONE;
    for (unsigned i = 0; outcome == RUN_DONE && i < options->warmups; i++) {
        for (int side = 0; outcome == RUN_DONE && side < SIDE_COUNT; side++) {
            if (!options->commands[side])
                continue;
            show_progress(rounds, "warm-up", i + 1, options->warmups, side);
            outcome = prepare(rounds, side, err);
            if (outcome == RUN_DONE)
                outcome = runner_run(&rounds->runner, options->commands[side], err);
        }
    }
    return outcome;
}

static enum run_outcome record(struct rounds *rounds, int side, unsigned number,
                               struct run_set *runs, struct error *err)
{
    enum run_outcome outcome = prepare(rounds, side, err);
    return outcome != RUN_DONE ? outcome
                               : runner_record(&rounds->runner, rounds->options->commands[side],
                                               side, number, runs, err);
}

static enum run_outcome play_round(struct rounds *rounds, unsigned round, struct error *err)
{
    enum run_outcome outcome = RUN_DONE;
    for (int turn = 0; outcome == RUN_DONE && turn < SIDE_COUNT; turn++) {
        int side = side_of_turn(round, turn);
        struct run_set *runs = &rounds->sides[side].runs;
        if (!rounds->options->commands[side])
            continue;
        show_progress(rounds, "round", round, rounds->options->most_rounds, side);
        outcome = record(rounds, side, round, runs, err);
        for (size_t i = 0; outcome == RUN_DONE && round == 1 && i < runs->items[0]->warnings.count;
             i++)
            notice("%s: %s", runs->items[0]->name, runs->items[0]->warnings.items[i]);
    }
    return outcome;
}

static bool compare_digests(struct rounds *rounds, double alpha, struct error *err)
{
    struct digest_set digests[] = {rounds->sides[SIDE_A].digests, rounds->sides[SIDE_B].digests};
    struct comparison_options options = rounds->diff->comparison;
    options.alpha = alpha;
    options.ran_in_turns = rounds->options->commands[SIDE_A] && rounds->options->commands[SIDE_B];
    comparison_free(rounds->comparison);
    rounds->comparison = comparison_new(digests, &options, err);
    return rounds->comparison != NULL;
}

static bool look(struct rounds *rounds, bool is_last, struct error *err)
{
    struct digest_set digests[SIDE_COUNT];
    comparison_free(rounds->comparison);
    rounds->comparison = NULL;
    return inputs_digest(digests, rounds->sides, &rounds->diff->view.digest,
                         &rounds->diff->comparison, err) &&
           compare_digests(
               rounds, alpha_of_look(rounds->summary.count, rounds->options->most_rounds, is_last),
               err);
}

static enum run_outcome play_until_stop(struct rounds *rounds, double deadline, struct error *err)
{
    struct rounds_summary *summary = &rounds->summary;
    for (double start = now_ns();;) {
        enum run_outcome outcome = play_round(rounds, summary->count + 1, err);
        if (outcome != RUN_DONE)
            return outcome;
        summary->count++;
        double now = now_ns();
        summary->stop = summary->count == rounds->options->most_rounds    ? STOP_MOST_RUNS
                        : now + (now - start) / summary->count > deadline ? STOP_MOST_TIME
                                                                          : STOP_SETTLED;
        bool is_last = summary->stop != STOP_SETTLED;
        if (!look(rounds, is_last, err))
            return RUN_ERROR;
        if (is_last ||
            comparison_is_settled(rounds->comparison, summary->count, rounds->diff->limit))
            return RUN_DONE;
    }
}

/* Measuring disturbs a run, so this one lends its evidence to the others and is no sample. */
static enum run_outcome go_deep_on(struct rounds *rounds, int side, struct error *err)
{
    struct digest_set *samples = &rounds->sides[side].digests;
    struct run_set runs = {0};
    notice_status("a kernel changed: measuring %s with --deep", side_letter(side));
    enum run_outcome outcome = record(rounds, side, 0, &runs, err);
    struct plan_options plan = rounds->diff->view.digest;
    struct digest *deep = outcome == RUN_DONE ? digest_new(runs.items[0], &plan, err) : NULL;
    bool ok = deep != NULL;
    for (size_t i = 0; ok && i < samples->count; i++)
        ok = digest_take_evidence(samples->items[i], deep, err);
    digest_free(deep);
    run_set_free(&runs);
    return outcome == RUN_DONE && !ok ? RUN_ERROR : outcome;
}

/* The verdict stands without it, so a failure here is only told. */
static bool go_deep(struct rounds *rounds, struct error *err)
{
    enum run_outcome outcome = RUN_DONE;
    for (int side = 0; outcome == RUN_DONE && side < SIDE_COUNT; side++)
        if (rounds->options->commands[side])
            outcome = go_deep_on(rounds, side, err);
    if (outcome == RUN_FAILED || outcome == RUN_ERROR)
        notice("no answer from --deep: %s", err->message);
    rounds->summary.went_deep = outcome == RUN_DONE;
    return compare_digests(rounds, rounds->comparison->alpha, err);
}

enum run_outcome rounds_play(struct rounds *rounds, struct error *err)
{
    const struct rounds_options *options = rounds->options;
    struct rounds_summary *summary = &rounds->summary;
    if (!options->commands[SIDE_A] && !options->commands[SIDE_B])
        return look(rounds, true, err) ? RUN_DONE : RUN_ERROR;
    double deadline = now_ns() + (double)options->most_ns;
    enum run_outcome outcome = warm_up(rounds, err);
    outcome = outcome == RUN_DONE ? play_until_stop(rounds, deadline, err) : outcome;
    if (outcome == RUN_INTERRUPTED) {
        summary->stop = STOP_INTERRUPTED;
        outcome = RUN_DONE;
    } else if (outcome == RUN_DONE && options->may_go_deep && summary->stop != STOP_MOST_TIME &&
               comparison_blames_kernel(rounds->comparison) && !go_deep(rounds, err)) {
        outcome = RUN_ERROR;
    }
    notice_progress_end();
    return outcome;
}

void rounds_free(struct rounds *rounds)
{
    comparison_free(rounds->comparison);
    inputs_free(&rounds->sides[SIDE_A]);
    inputs_free(&rounds->sides[SIDE_B]);
}
