#include "parser/model/operators.h"

bool operators_use(struct run *run, struct error *err)
{
    struct summary *summary = &run->summary;
    summary->work.count = 0;
    for (size_t i = 0; i < summary->operators.count; i++)
        if (!ARRAY_PUSH(&summary->work, err, summary->operators.items[i]))
            return false;
    summary->unlisted_ns = summary->operators.unlisted_ns;
    summary->layer_kind = LAYERS_OF_PYTORCH;
    run->holds &= ~(unsigned)(HOLDS_KERNELS | HOLDS_COPIES);
    return true;
}

bool operators_align(const struct run_set *sides, size_t side_count, struct error *err)
{
    bool is_needed = false, is_possible = true;
    for (const struct run_set *side = sides; side < sides + side_count; side++)
        for (size_t i = 0; i < side->count; i++) {
            is_needed |= side->items[i]->summary.layer_kind == LAYERS_OF_PYTORCH;
            is_possible &= side->items[i]->summary.operators.count > 0;
        }
    for (const struct run_set *side = sides; side < sides + side_count; side++)
        for (size_t i = 0; is_needed && is_possible && i < side->count; i++)
            if (!operators_use(side->items[i], err))
                return false;
    return true;
}
