#include "analyzer/digest/digest.h"
#include "common/text.h"

static bool copy_call(struct operator_call *call, struct arena *arena, struct error *err)
{
    bool ok = arena_copy_string(arena, &call->name, err);
    if (ok && call->tensor_count > 0)
        ok = (call->tensors = arena_copy(arena, call->tensors,
                                         call->tensor_count * sizeof *call->tensors, err));
    for (size_t i = 0; ok && i < call->tensor_count; i++)
        ok = arena_copy_string(arena, &call->tensors[i].type, err);
    return ok;
}

static bool take_item(struct item *item, const struct item *from, struct arena *arena,
                      struct error *err)
{
    struct kernel_evidence *copy =
        arena_copy(arena, from->evidence, from->evidence_count * sizeof *copy, err);
    bool ok = copy != NULL;
    for (struct kernel_evidence *one = copy; ok && one < copy + from->evidence_count; one++) {
        one->step_calls *= item->step_calls / from->step_calls;
        one->step_ns *= item->step_ns / from->step_ns;
        if (one->call_count > 0)
            ok = (one->calls =
                      arena_copy(arena, one->calls, one->call_count * sizeof *one->calls, err));
        for (size_t i = 0; ok && i < one->call_count; i++)
            ok = copy_call(&one->calls[i], arena, err);
    }
    if (ok) {
        item->evidence = copy;
        item->evidence_count = from->evidence_count;
    }
    return ok;
}

bool digest_take_evidence(struct digest *digest, const struct digest *deep, struct error *err)
{
    for (size_t i = 0; i < deep->tables.item_count; i++) {
        const struct item *from = &deep->tables.items[i];
        for (size_t at = 0;
             from->evidence_count && from->step_ns > 0 && at < digest->tables.item_count; at++) {
            struct item *item = &digest->tables.items[at];
            if (item->kind == WORK_KERNEL && text_equals(item->name, from->name) &&
                !take_item(item, from, &digest->arena, err))
                return false;
        }
    }
    digest->info.deep_stretches += deep->info.deep_stretches;
    return true;
}
