/* Copies each kernel's code, operands and counters from the run to its item. */
#include <string.h>

#include "analyzer/account/sources.h"
#include "common/text.h"

static bool copy_call(struct operator_call *call, const struct run *run,
                      const struct operand_list *list, struct arena *arena, struct error *err)
{
    call->name = run_string(run, list->operator_name);
    call->tensors = arena_new(arena, list->count, sizeof *call->tensors, err);
    bool ok = call->tensors && arena_copy_string(arena, &call->name, err);
    for (size_t i = 0; ok && i < list->count; i++) {
        const struct operand *operand = &list->items[i];
        struct tensor_info *tensor = &call->tensors[call->tensor_count++];
        *tensor = (struct tensor_info){.type = run_string(run, operand->type),
                                       .position = operand->position,
                                       .rank = operand->rank,
                                       .has_strides = operand->has_strides};
        memcpy(tensor->sizes, operand->sizes, sizeof tensor->sizes);
        memcpy(tensor->strides, operand->strides, sizeof tensor->strides);
        ok = arena_copy_string(arena, &tensor->type, err);
    }
    return ok;
}

static bool copy_evidence(struct kernel_evidence *evidence, const struct run *run, uint32_t work,
                          struct arena *arena, struct error *err)
{
    const struct kernel_code *code = run_code(run, work);
    const struct kernel_counters *counters = run_counters(run, work);
    evidence->code_variants = code ? code->variants : 0;
    evidence->code = code ? code->facts : (struct code_facts){0};
    evidence->has_counters = counters != NULL;
    evidence->counters = counters ? *counters : (struct kernel_counters){0};
    size_t count = 0;
    const struct operand_use *uses = run_operands(run, work, &count);
    double launches = 0;
    for (size_t i = 0; i < count; i++)
        launches += (double)uses[i].launches;
    evidence->call_count = count < MOST_OPERATOR_CALLS ? count : MOST_OPERATOR_CALLS;
    evidence->calls = arena_new(arena, evidence->call_count, sizeof *evidence->calls, err);
    for (size_t i = 0; evidence->calls && i < evidence->call_count; i++) {
        evidence->calls[i].share = (double)uses[i].launches / launches;
        if (!copy_call(&evidence->calls[i], run, run_operand_list(run, uses[i].list), arena, err))
            return false;
    }
    return evidence->calls != NULL;
}

/* A summary may have no shapes, and then only counters can be known. */
static uint32_t work_without_shape(const struct item *item, const struct run *run)
{
    for (size_t i = 0; i < run->kernels.counters.count; i++) {
        uint32_t work = run->kernels.counters.items[i].work;
        if (text_equals(run_string(run, run_work(run, work)->name), item->name))
            return work;
    }
    return NO_ID;
}

static bool has_evidence(const struct run *run, uint32_t work)
{
    size_t count = 0;
    return work != NO_ID &&
           (run_code(run, work) || run_counters(run, work) || run_operands(run, work, &count));
}

/* Shapes that have only their code to tell, and the same one, are kept as one. */
static bool adds_to_last(struct item *item, const struct run *run, const struct shape_use *use)
{
    size_t count = 0;
    const struct kernel_code *code = run_code(run, use->work);
    struct kernel_evidence *last = item->evidence + item->evidence_count - 1;
    if (!code || run_counters(run, use->work) || run_operands(run, use->work, &count) ||
        last->has_counters || last->call_count > 0 || last->code.hash != code->facts.hash)
        return false;
    last->shape = (struct launch_shape){0};
    last->step_calls += use->step_calls;
    last->step_ns += use->step_ns;
    return true;
}

static bool describe_item(struct item *item, const struct run *run, struct arena *arena,
                          struct error *err)
{
    struct shape_use whole = {.step_calls = item->step_calls, .step_ns = item->step_ns};
    whole.work = item->shape_count ? NO_ID : work_without_shape(item, run);
    size_t count = item->shape_count ? item->shape_count : 1;
    const struct shape_use *uses = item->shape_count ? item->shapes : &whole;
    item->evidence = arena_new(arena, count, sizeof *item->evidence, err);
    for (const struct shape_use *use = uses; item->evidence && use < uses + count; use++) {
        if (!has_evidence(run, use->work) || (item->evidence_count && adds_to_last(item, run, use)))
            continue;
        struct kernel_evidence *evidence = &item->evidence[item->evidence_count++];
        *evidence = (struct kernel_evidence){
            .shape = use->shape, .step_calls = use->step_calls, .step_ns = use->step_ns};
        if (!copy_evidence(evidence, run, use->work, arena, err))
            return false;
    }
    return item->evidence != NULL;
}

bool account_evidence(struct digest *digest, const struct run *run, struct error *err)
{
    const struct kernel_details *details = &run->kernels;
    if (details->codes.count + details->operands.count + details->counters.count == 0)
        return true;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        struct item *item = &digest->tables.items[i];
        if (item->kind == WORK_KERNEL && !describe_item(item, run, &digest->arena, err))
            return false;
    }
    return true;
}
