/*
 * Steps are of one type if they launch the same kernels, however often, on as much input. So a
 * solver's steps are of one type whatever their iterations, and training and validation are two.
 */
#include <math.h>
#include <string.h>

#include "analyzer/plan/steps.h"
#include "parser/model/order.h"

struct type_key {
    uint64_t kernels;
    int64_t size_class;
};

/* Whether a kernel is more than slight in a step that launches it. */
static bool is_trait(const struct timing *timing, const struct lane *lane, size_t step_count)
{
    double steps_with_it = fmin((double)timing->count, (double)step_count);
    return (double)timing->total / steps_with_it >
           lane->parameters->least_trait * (double)lane->gpu_ns / (double)step_count;
}

static struct type_key key_of(const struct step *step, uint32_t number, uint32_t *seen_in,
                              const struct lane *lane, double *input_bytes)
{
    struct type_key key = {0};
    bool has_computed = false;
    double small_bytes = *input_bytes = 0;
    for (size_t at = step->first; at < step->last; at++) {
        uint32_t item = lane_item_at(lane, at);
        enum work_kind kind = lane->tables->items[item].kind;
        if (kind == WORK_COPY)
            *input_bytes += lane_input_at(lane, at);
        if (kind == WORK_COPY && !has_computed &&
            lane->tables->items[item].direction == COPY_HOST_TO_DEVICE)
            small_bytes += (double)run_work(lane->run, lane_work_at(lane, at))->bytes;
        has_computed |= kind == WORK_KERNEL || kind == WORK_GRAPH;
        if (seen_in[item] < number) {
            key.kernels += scatter(item);
            seen_in[item] = number;
        }
    }
    /* A short text's tokens are few bytes, but they come before the step's first kernel. */
    *input_bytes = *input_bytes > 0 ? *input_bytes : fmax(small_bytes, 0);
    key.size_class = size_class_of(*input_bytes, lane->parameters);
    return key;
}

/* The types with the most time keep their own numbers, and the rest share the last. */
static bool number_types(struct steps *steps, const uint32_t *id_of_step, const double *inputs,
                         size_t count, struct error *err)
{
    int64_t *keys = array_new(count, sizeof *keys, err);
    for (size_t i = 0; keys && i < steps->list.count; i++)
        keys[id_of_step[i]] -= step_ns(&steps->list.items[i]);
    uint32_t *order = keys ? order_by_keys(keys, count, err) : NULL;
    for (size_t rank = 0; order && rank < count; rank++)
        keys[order[rank]] = rank < MOST_STEP_TYPES ? (int64_t)rank : MOST_STEP_TYPES - 1;
    for (size_t i = 0; order && i < steps->list.count; i++) {
        steps->list.items[i].type = (uint8_t)keys[id_of_step[i]];
        steps->input_bytes[steps->list.items[i].type] = inputs[i];
    }
    steps->type_count = count < MOST_STEP_TYPES ? count : MOST_STEP_TYPES;
    bool ok = order != NULL;
    column_free(order);
    free(keys);
    return ok;
}

bool steps_sort_into_types(struct steps *steps, const struct lane *lane, struct error *err)
{
    struct interner keys = {0};
    uint32_t *seen_in = array_new(lane->tables->item_count, sizeof *seen_in, err);
    uint32_t *id_of_step = array_new(steps->list.count, sizeof *id_of_step, err);
    double *inputs = array_new(steps->list.count, sizeof *inputs, err);
    bool ok = seen_in && id_of_step && inputs;
    /* What makes no type counts as seen in every step. */
    for (size_t i = 0; ok && i < lane->tables->item_count; i++) {
        const struct item *item = &lane->tables->items[i];
        if ((item->kind != WORK_KERNEL && item->kind != WORK_GRAPH) ||
            !is_trait(&item->timing, lane, steps->list.count))
            seen_in[i] = UINT32_MAX;
    }
    for (uint32_t i = 0; ok && i < steps->list.count; i++) {
        struct type_key key = key_of(&steps->list.items[i], i + 1, seen_in, lane, &inputs[i]);
        key.kernels += i == steps_count(steps); /* the epilogue is like no step */
        ok = interner_add(&keys, &key, sizeof key, &id_of_step[i], err);
    }
    ok = ok && number_types(steps, id_of_step, inputs, interner_count(&keys), err);
    interner_free(&keys);
    free(inputs);
    free(id_of_step);
    free(seen_in);
    return ok;
}
