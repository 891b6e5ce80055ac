/* The headline's change, split exactly into price, amount, mix and waiting. */
#include <math.h>

#include "analyzer/compare/measuring/measuring.h"

/* More or fewer calls are priced at the mean of both sides' times, so that swapping mirrors. */
static double amount_of(const struct pair *pair)
{
    const struct pair_side *a = &pair->of[SIDE_A], *b = &pair->of[SIDE_B];
    if (a->calls == 0 || b->calls == 0)
        return pair_delta_ns(pair);
    /* Kernels that were fused or split, or chosen anew, are the same work however many they are. */
    if (pair->match > MATCH_RENAMED && kind_computes(pair->kind))
        return 0;
    return (b->calls - a->calls) * (a->ns / a->calls + b->ns / b->calls) / 2;
}

void split_change(struct comparison *comparison)
{
    int64_t *terms = comparison->terms;
    if (isnan(comparison_delta_ns(comparison)))
        return;
    double amount = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++)
        amount +=
            comparison->pairs.items[i].is_compared ? amount_of(&comparison->pairs.items[i]) : 0;
    terms[TERM_AMOUNT] = fabs(amount) < (double)TIME_SPAN_LIMIT ? llround(amount) : 0;
    terms[TERM_MIX] = comparison->mix_ns[SIDE_B] - comparison->mix_ns[SIDE_A];
    if (measure_of_waiting(comparison) != MEASURE_ITEMS)
        terms[TERM_WAITING] = llround(delta_in(comparison, measure_of_waiting(comparison)));
    terms[TERM_PRICE] = comparison->ns[SIDE_B] - comparison->ns[SIDE_A] - terms[TERM_AMOUNT] -
                        terms[TERM_MIX] - terms[TERM_WAITING];
}
