/*
 * Each operation that all runs have proposes its own call counts as the amounts of work, and the
 * proposal that most others agree with wins. With counts for A and B:
 *
 *     gemm   400  800      softmax  100  200      add  300  900      fill  5  5
 *
 * gemm and softmax agree on 1 : 2, so B did twice the work, and calls `add` more often for it. A
 * kernel with few calls has only part of a vote, since `fill` may be start-up's. None has more than
 * one, since the most-called kernel is often the one that changed.
 */
#include "analyzer/plan/vote.h"

enum { MOST_VOTERS = 512 }; /* since each is held against all others */

struct voters {
    size_t count, runs;
    double same_ratio;
    const double *calls[MOST_VOTERS];
    double weights[MOST_VOTERS];
};

bool ballot_init(struct ballot *ballot, size_t operations, size_t runs, struct arena *arena,
                 struct error *err)
{
    *ballot =
        (struct ballot){operations, runs, arena_new(arena, operations, runs * sizeof(double), err),
                        arena_new(arena, runs, sizeof(double), err), VOTE_NONE};
    return ballot->calls && ballot->work;
}

/* Lists those with a whole vote, or the others. Only runs with some work have a say. */
static void list_voters(struct voters *voters, const struct ballot *ballot, double whole_vote,
                        bool have_whole_vote)
{
    for (size_t operation = 0; operation < ballot->operations; operation++) {
        const double *calls = ballot->calls + operation * ballot->runs;
        double fewest = NAN;
        for (size_t run = 0; run < ballot->runs; run++)
            fewest = ballot->work[run] > 0 ? fmin(fewest, calls[run]) : fewest;
        if (fewest > 0 && (fewest >= whole_vote) == have_whole_vote &&
            voters->count < MOST_VOTERS) {
            voters->calls[voters->count] = calls;
            voters->weights[voters->count++] = fmin(fewest / whole_vote, 1);
        }
    }
}

/* Whether two voters' counts are in the same proportion in every run that has any. */
static bool agree(const struct voters *voters, const double *a, const double *b)
{
    double least = INFINITY, most = 0;
    for (size_t run = 0; run < voters->runs; run++) {
        least = fmin(least, a[run] / b[run]);
        most = fmax(most, a[run] / b[run]);
    }
    return are_near(least, most, voters->same_ratio);
}

/* The counts with the most support from voters that disagree with `rival`, if there is one. */
static double most_support(const struct voters *voters, const double *rival, const double **best)
{
    double most = 0;
    for (size_t i = 0; i < voters->count; i++) {
        double support = 0;
        for (size_t other = 0; other < voters->count; other++)
            if (agree(voters, voters->calls[i], voters->calls[other]) &&
                !(rival && agree(voters, rival, voters->calls[other])))
                support += voters->weights[other];
        *best = support > most ? voters->calls[i] : *best;
        most = fmax(most, support);
    }
    return most;
}

void ballot_count(struct ballot *ballot, const struct parameters *parameters)
{
    struct voters voters = {.runs = ballot->runs, .same_ratio = parameters->same_ratio};
    for (size_t run = 0; run < ballot->runs; run++)
        ballot->work[run] = 0;
    for (size_t i = 0; i < ballot->operations * ballot->runs; i++)
        ballot->work[i % ballot->runs] += ballot->calls[i];
    list_voters(&voters, ballot, pow(parameters->least_repeats, 2), true);
    list_voters(&voters, ballot, pow(parameters->least_repeats, 2), false);
    const double *winner = NULL, *second = NULL;
    double support = most_support(&voters, NULL, &winner), least = INFINITY;
    bool is_clear = support >= parameters->clear_lead * most_support(&voters, winner, &second);
    ballot->vote = !winner ? VOTE_NONE : is_clear ? VOTE_CLEAR : VOTE_CLOSE;
    for (size_t run = 0; run < ballot->runs; run++) {
        ballot->work[run] = 0;
        for (size_t i = 0; winner && i < voters.count; i++)
            ballot->work[run] += agree(&voters, winner, voters.calls[i]) ? voters.calls[i][run] : 0;
        least = ballot->work[run] > 0 ? fmin(least, ballot->work[run]) : least;
    }
    for (size_t run = 0; run < ballot->runs; run++)
        ballot->work[run] = fmax(ballot->work[run] / least, 1);
}
