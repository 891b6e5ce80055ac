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

#include <string.h>

enum { MOST_VOTERS = 512 }; /* since each is held against all others */

struct voter {
    const double *calls;
    double weight;
};

bool ballot_init(struct ballot *ballot, size_t operations, size_t runs, struct arena *arena,
                 struct error *err)
{
    *ballot = (struct ballot){.operations = operations, .runs = runs};
    return (ballot->calls = arena_new(arena, operations, runs * sizeof(double), err)) &&
           (ballot->work = arena_new(arena, runs, sizeof(double), err));
}

/* Those with a whole vote come first. Only runs with some calls have a say. */
static void list_voters(struct voter *voters, struct ballot *ballot, double whole_vote)
{
    for (size_t i = 0; i < ballot->operations * ballot->runs; i++)
        ballot->work[i % ballot->runs] += ballot->calls[i];
    for (size_t i = 0, count = 0, rows = ballot->operations; i < 2 * rows && count < MOST_VOTERS;
         i++) {
        bool wants_whole = i < rows;
        const double *calls = ballot->calls + (wants_whole ? i : i - rows) * ballot->runs;
        double fewest = NAN;
        for (size_t run = 0; run < ballot->runs; run++)
            fewest = ballot->work[run] > 0 ? fmin(fewest, calls[run]) : fewest;
        if (fewest > 0 && (fewest >= whole_vote) == wants_whole)
            voters[count++] = (struct voter){calls, fmin(fewest / whole_vote, 1)};
    }
}

/* Whether two voters' counts are in the same proportion in every run that has any. */
static bool agree(const struct voter *a, const struct voter *b, size_t runs, double same_ratio)
{
    struct extent ratios = NO_EXTENT;
    for (size_t run = 0; run < runs; run++)
        extend(&ratios, a->calls[run] / b->calls[run]);
    return are_near(ratios.least, ratios.most, same_ratio);
}

/* The most votes that any proposal has. They are then spent, and their calls added to `work`. */
static double elect(struct voter *voters, size_t runs, double same_ratio, double *work)
{
    const struct voter *winner = voters;
    double most = 0;
    for (const struct voter *own = voters; own->calls; own++) {
        double support = 0;
        for (const struct voter *it = voters; it->calls; it++)
            support += agree(own, it, runs, same_ratio) ? it->weight : 0;
        winner = support > most ? own : winner;
        most = fmax(most, support);
    }
    for (struct voter *it = voters; work && it->calls; it++)
        for (size_t run = 0; run < runs && agree(winner, it, runs, same_ratio); run++) {
            work[run] += it->calls[run];
            it->weight = 0;
        }
    return most;
}

void ballot_count(struct ballot *ballot, const struct parameters *parameters)
{
    struct voter voters[MOST_VOTERS + 1] = {{0}}; /* one without calls ends them */
    list_voters(voters, ballot, pow(parameters->least_repeats, 2));
    memset(ballot->work, 0, ballot->runs * sizeof *ballot->work);
    double first = elect(voters, ballot->runs, parameters->same_ratio, ballot->work);
    double second = elect(voters, ballot->runs, parameters->same_ratio, NULL), least = INFINITY;
    if (first > 0)
        ballot->vote = first >= parameters->clear_lead * second ? VOTE_CLEAR : VOTE_CLOSE;
    for (size_t run = 0; run < ballot->runs; run++)
        least = ballot->work[run] > 0 ? fmin(least, ballot->work[run]) : least;
    for (size_t run = 0; run < ballot->runs; run++)
        ballot->work[run] = fmax(ballot->work[run] / least, 1);
}
