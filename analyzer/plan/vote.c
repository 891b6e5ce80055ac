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

#include <math.h>

enum { MOST_VOTERS = 512 }; /* since each is held against all others */

struct voter {
    double weight;
    const double *calls; /* the first run's; the others follow a row apart */
};

bool ballot_init(struct ballot *ballot, const struct plan *plan, struct error *err)
{
    *ballot = (struct ballot){
        .plan = plan,
        .calls = array_new(plan->operations.count, plan->count * sizeof(double), err),
    };
    return ballot->calls != NULL;
}

void ballot_free(struct ballot *ballot)
{
    free(ballot->calls);
}

static double *row_of(const struct ballot *ballot, size_t run)
{
    return ballot->calls + run * ballot->plan->operations.count;
}

static void add_totals(struct ballot *ballot, size_t run)
{
    const struct run_plan *own = &ballot->plan->runs[run];
    for (size_t i = 0; i < own->tables->item_count; i++)
        if (own->tables->items[i].kind == WORK_KERNEL ||
            (own->tables->items[i].kind == WORK_LAYER && own->source == SOURCE_SUMMARY))
            row_of(ballot, run)[own->operation_of_item[i]] +=
                (double)own->tables->items[i].timing.count;
}

void ballot_add_ops(struct ballot *ballot, size_t run, size_t first, size_t last)
{
    const struct run_plan *own = &ballot->plan->runs[run];
    for (size_t at = first; at < last; at++) {
        uint32_t item = lane_item_at(own->lane, at);
        if (own->tables->items[item].kind == WORK_KERNEL)
            row_of(ballot, run)[own->operation_of_item[item]]++;
    }
}

static int compare_voters(const void *left, const void *right)
{
    const struct voter *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->calls, b->calls);
}

static size_t list_voters(struct voter *voters, const struct ballot *ballot, const bool *has_say)
{
    double repeats = ballot->plan->options->parameters->least_repeats;
    size_t count = 0;
    for (size_t operation = 0; operation < ballot->plan->operations.count; operation++) {
        double fewest = INFINITY;
        for (size_t run = 0; run < ballot->plan->count; run++)
            fewest = has_say[run] ? fmin(fewest, row_of(ballot, run)[operation]) : fewest;
        if (fewest > 0 && isfinite(fewest))
            voters[count++] =
                (struct voter){fmin(fewest / (repeats * repeats), 1), ballot->calls + operation};
    }
    array_sort(voters, count, sizeof *voters, compare_voters);
    return count < MOST_VOTERS ? count : MOST_VOTERS;
}

/* Whether two voters' counts are in the same proportion in every run. */
static bool agree(const struct ballot *ballot, const struct voter *a, const struct voter *b,
                  const bool *has_say)
{
    double least = INFINITY, most = 0;
    for (size_t run = 0; run < ballot->plan->count; run++) {
        size_t at = run * ballot->plan->operations.count;
        least = has_say[run] ? fmin(least, a->calls[at] / b->calls[at]) : least;
        most = has_say[run] ? fmax(most, a->calls[at] / b->calls[at]) : most;
    }
    return most <= least * (1 + ballot->plan->options->parameters->same_ratio);
}

/* The voter with the most support, among those that disagree with `rival` if there is one. */
static const struct voter *best_supported(const struct ballot *ballot, const struct voter *voters,
                                          size_t count, const bool *has_say,
                                          const struct voter *rival, double *most_support)
{
    const struct voter *best = NULL;
    *most_support = 0;
    for (const struct voter *voter = voters; voter < voters + count; voter++) {
        double support = 0;
        for (const struct voter *other = voters; other < voters + count; other++)
            if (agree(ballot, voter, other, has_say) &&
                !(rival && agree(ballot, rival, other, has_say)))
                support += other->weight;
        if (support > *most_support) {
            *most_support = support;
            best = voter;
        }
    }
    return best;
}

bool ballot_count(const struct ballot *ballot, double *work, enum vote *vote, struct error *err)
{
    const struct plan *plan = ballot->plan;
    struct voter *voters = array_new(plan->operations.count, sizeof *voters, err);
    bool *has_say = voters ? array_new(plan->count, sizeof *has_say, err) : NULL;
    for (size_t run = 0; has_say && run < plan->count; run++)
        for (size_t operation = 0; operation < plan->operations.count; operation++)
            has_say[run] |= row_of(ballot, run)[operation] > 0;
    if (has_say) {
        size_t count = list_voters(voters, ballot, has_say);
        double support, rival_support;
        const struct voter *winner = best_supported(ballot, voters, count, has_say, NULL, &support);
        best_supported(ballot, voters, count, has_say, winner, &rival_support);
        bool is_clear = winner && support >= plan->options->parameters->clear_lead * rival_support;
        *vote = is_clear ? VOTE_CLEAR : winner ? VOTE_CLOSE : VOTE_NONE;
        double least = INFINITY;
        for (size_t run = 0; run < plan->count; run++) {
            work[run] = 0;
            for (size_t i = 0; winner && has_say[run] && i < count; i++)
                if (agree(ballot, winner, &voters[i], has_say))
                    work[run] += voters[i].calls[run * plan->operations.count];
            least = work[run] > 0 ? fmin(least, work[run]) : least;
        }
        for (size_t run = 0; run < plan->count; run++)
            work[run] = work[run] > 0 ? work[run] / least : 1;
    }
    bool ok = has_say != NULL;
    free(voters);
    free(has_say);
    return ok;
}

bool vote_on_totals(const struct plan *plan, double *work, enum vote *vote, struct error *err)
{
    struct ballot ballot;
    bool ok = ballot_init(&ballot, plan, err);
    for (size_t run = 0; ok && run < plan->count; run++)
        add_totals(&ballot, run);
    ok = ok && ballot_count(&ballot, work, vote, err);
    ballot_free(&ballot);
    return ok;
}
