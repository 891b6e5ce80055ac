/*
 * Steps are of one type if they launch the same kernels, however often, on as much input. So a
 * solver's steps are of one type whatever their iterations, and training and validation are two.
 */
#include "analyzer/plan/stages.h"
#include "analyzer/stats/quantile.h"
#include "parser/model/order.h"

struct contents {
    uint64_t traits, signature;
    double input, early_uploads, downloads, blocks;
};

/* Whether a kernel is more than slight in a step that launches it. */
static bool is_trait(const struct item *item, const struct run_plan *own)
{
    double spread = fmax((double)own->steps.list.count / (double)item->timing.count, 1);
    return kind_computes(item->kind) &&
           (double)item->timing.total * spread >
               own->lane->parameters->least_trait * (double)own->lane->gpu_ns;
}

/* `seen_in` holds, for each item, how many steps had begun when it last came. */
static struct contents read_step(struct plan *plan, size_t run, uint32_t step, uint32_t *seen_in)
{
    struct run_plan *own = &plan->runs[run];
    struct traffic *traffic = &own->traffic;
    struct contents all = {0};
    /* The first and the last step can each hold more or less than a step. */
    bool votes = step > 0 && step + 1 < traffic->steps, has_computed = false;
    const struct step *span = &own->steps.list.items[step];
    for (size_t at = span->first; at < span->last; at++) {
        const struct work *work = lane_work_at(own->lane, at);
        uint32_t item = lane_item_at(own->lane, at), operation = own->operation_of_item[item];
        has_computed |= kind_computes(work->kind);
        if (work->kind == WORK_COPY && work->direction == COPY_HOST_TO_DEVICE && !has_computed)
            all.early_uploads += (double)work->bytes;
        all.input += lane_input_at(own->lane, at);
        all.downloads += work->direction == COPY_DEVICE_TO_HOST;
        all.blocks += shape_blocks(&work->shape);
        if (plan->launched_by[operation].runs == plan->timeline_count)
            all.signature += scatter(operation);
        plan->in_steps.calls[operation * plan->count + run] += votes && work->kind == WORK_KERNEL;
        if (seen_in[item] <= step) {
            all.traits += scatter(item);
            seen_in[item] = step + 1;
        }
    }
    if (step > 0 && step < traffic->steps) {
        traffic->later_inputs += all.input > 0 && step >= own->lane->parameters->few_steps;
        traffic->most_input = fmax(traffic->most_input, all.input);
        traffic->input += all.input / (traffic->steps - 1);
        traffic->downloads += all.downloads / (traffic->steps - 1);
        traffic->blocks += all.blocks / (traffic->steps - 1);
    }
    return all;
}

static void describe_phase(struct run_plan *own, size_t type, int64_t *times)
{
    struct phase *phase = &own->phases[type];
    for (size_t i = own->steps.list.count; i-- > 0;) {
        if (own->steps.list.items[i].type != type)
            continue;
        times[phase->count++] = step_ns(&own->steps.list.items[i]);
        phase->key = scatter(own->signatures[i]);
    }
    phase->key += (uint64_t)size_class_of(own->steps.input_bytes[type], own->lane->parameters);
    phase->median_ns = (double)median_of(times, (size_t)phase->count);
}

static bool describe(struct plan *plan, size_t run, struct interner *keys, struct arena *scratch,
                     struct error *err)
{
    struct run_plan *own = &plan->runs[run];
    struct steps *steps = &own->steps;
    uint32_t *seen_in = arena_new(scratch, own->tables->item_count, sizeof *seen_in, err);
    uint32_t *key_of = arena_new(scratch, steps->list.count, sizeof *key_of, err);
    int64_t *ranks = arena_new(scratch, steps->list.count, sizeof *ranks, err);
    double *inputs = arena_new(scratch, steps->list.count, sizeof *inputs, err);
    own->signatures = arena_new(&plan->arena, steps->list.count, sizeof *own->signatures, err);
    own->traffic.steps = (double)steps_count(steps);
    bool ok = seen_in && key_of && ranks && inputs && own->signatures;
    for (size_t i = 0; ok && i < own->tables->item_count; i++)
        seen_in[i] = is_trait(&own->tables->items[i], own) ? 0 : UINT32_MAX;
    for (uint32_t i = 0; ok && i < steps->list.count; i++) {
        struct contents contents = read_step(plan, run, i, seen_in);
        bool is_epilogue = i == steps_count(steps);
        /* A short text's tokens are few bytes, but they come before the step's first kernel. */
        inputs[i] = contents.input > 0 ? contents.input : fmax(contents.early_uploads, 0);
        uint64_t key[] = {contents.traits + is_epilogue,
                          (uint64_t)size_class_of(inputs[i], own->lane->parameters)};
        ok = interner_add(keys, key, sizeof key, &key_of[i], err) &&
             (is_epilogue ||
              presences_add(&plan->signatures, &contents.signature, sizeof contents.signature, run,
                            &own->signatures[i], err));
        ranks[key_of[i]] -= step_ns(&steps->list.items[i]);
    }
    /* The types with the most time keep their own numbers, and the rest share the last. */
    uint32_t *order = ok ? order_by_keys(ranks, interner_count(keys), err) : NULL;
    if (!order)
        return false;
    for (size_t rank = 0; rank < interner_count(keys); rank++) {
        steps->type_count = rank < MOST_STEP_TYPES ? rank + 1 : MOST_STEP_TYPES;
        ranks[order[rank]] = (int64_t)steps->type_count - 1;
    }
    column_free(order);
    for (size_t i = 0; i < steps->list.count; i++) {
        steps->list.items[i].type = (uint8_t)ranks[key_of[i]];
        steps->input_bytes[steps->list.items[i].type] = inputs[i];
    }
    for (size_t type = 0; type < steps->type_count; type++)
        describe_phase(own, type, ranks);
    return true;
}

bool describe_steps(struct plan *plan, struct error *err)
{
    bool ok = true;
    for (struct run_plan *own = plan->first_cut; ok && own; own = own->next_cut) {
        struct interner keys = {0};
        struct arena scratch = {0};
        ok = describe(plan, (size_t)(own - plan->runs), &keys, &scratch, err);
        interner_free(&keys);
        arena_free(&scratch);
    }
    return ok;
}
