/*
 * Sorts steps into kinds, such as prefill and decode. Two steps are of different kinds when each
 * launches much that the other does not. Where one just does more, variants.c decides.
 */
#include "analyzer/steps/stages.h"

static const double LEAST_SHARED = 0.7;

struct sorter {
    const struct lane *lane;
    bool by_shape;
    uint32_t *stamps; /* for each symbol, the last comparison that saw it */
    uint32_t stamp;
    const struct step *examples[OTHER_KIND];
    size_t kind_count;
};

static bool lies_within(struct sorter *sorter, const struct step *part, const struct step *whole)
{
    sorter->stamp++;
    for (size_t at = whole->first; at < whole->last; at++) {
        uint32_t symbol = lane_symbol_at(sorter->lane, at, sorter->by_shape);
        if (symbol != NO_ID)
            sorter->stamps[symbol] = sorter->stamp;
    }
    size_t launches = 0;
    size_t shared = 0;
    for (size_t at = part->first; at < part->last; at++) {
        uint32_t symbol = lane_symbol_at(sorter->lane, at, sorter->by_shape);
        launches += symbol != NO_ID;
        shared += symbol != NO_ID && sorter->stamps[symbol] == sorter->stamp;
    }
    return shared >= LEAST_SHARED * (double)launches;
}

static bool is_of_kind(struct sorter *sorter, const struct step *step, size_t kind)
{
    return lies_within(sorter, step, sorter->examples[kind]) ||
           lies_within(sorter, sorter->examples[kind], step);
}

static uint8_t kind_of(struct sorter *sorter, const struct step *step)
{
    for (size_t kind = 0; kind < sorter->kind_count; kind++)
        if (is_of_kind(sorter, step, kind))
            return (uint8_t)kind;
    if (sorter->kind_count == OTHER_KIND)
        return OTHER_KIND;
    sorter->examples[sorter->kind_count] = step;
    return (uint8_t)sorter->kind_count++;
}

static bool repeats_exactly(const struct lane *lane, const struct step *a, const struct step *b)
{
    if (a->last - a->first != b->last - b->first)
        return false;
    for (uint32_t i = 0; i < a->last - a->first; i++)
        if (lane_work_at(lane, a->first + i) != lane_work_at(lane, b->first + i))
            return false;
    return true;
}

/* Goes backwards, so that each kind's example is a warmed-up step. Returns the biggest's size. */
static size_t sort_steps(struct sorter *sorter, struct steps *steps)
{
    size_t sizes[MOST_STEP_KINDS] = {0};
    size_t biggest = 0;
    const struct step *previous = NULL;
    sorter->kind_count = 0;
    for (size_t i = steps->list.count; i-- > 0;) {
        struct step *step = &steps->list.items[i];
        if (step->state != STEP_STEADY)
            continue;
        bool is_repeat = previous && repeats_exactly(sorter->lane, step, previous);
        step->kind = is_repeat ? previous->kind : kind_of(sorter, step);
        previous = step;
        if (step->kind != OTHER_KIND && ++sizes[step->kind] > biggest)
            biggest = sizes[step->kind];
    }
    return biggest;
}

bool steps_sort_into_kinds(struct steps *steps, const struct lane *lane, struct error *err)
{
    struct sorter sorter = {.lane = lane, .by_shape = true};
    sorter.stamps = array_new(interner_count(&lane->run->works), sizeof *sorter.stamps, err);
    if (!sorter.stamps)
        return false;
    /* Where every input has its own size, shapes tell nothing, and only names do. */
    size_t biggest = sort_steps(&sorter, steps);
    if (sorter.kind_count > 1 && (biggest < 3 || 5 * biggest < steps->list.count)) {
        sorter.by_shape = false;
        steps->shapes_vary = true;
        sort_steps(&sorter, steps);
    }
    free(sorter.stamps);
    return steps_split_variants(steps, lane, sorter.kind_count, err);
}
