/* The tensors of each operator, which the profiler writes with `record_shapes=True`. */
#include "parser/formats/json/kineto.h"

enum { MOST_NUMBERS = OPERAND_MAX_RANK + 1 };

/* C++'s names, as the profiler prints them. Any other is no tensor, or is left unknown. */
static const struct {
    const char *printed, *name;
} types[] = {
    {"float", "float32"},
    {"double", "float64"},
    {"c10::Half", "float16"},
    {"c10::BFloat16", "bfloat16"},
    {"long", "int64"},
    {"long int", "int64"},
    {"__int64", "int64"},
    {"int", "int32"},
    {"short", "int16"},
    {"short int", "int16"},
    {"signed char", "int8"},
    {"unsigned char", "uint8"},
    {"bool", "bool"},
    {"c10::complex<float>", "complex64"},
    {"c10::complex<double>", "complex128"},
    {"c10::Float8_e5m2", "float8_e5m2"},
    {"c10::Float8_e4m3fn", "float8_e4m3fn"},
};

void kineto_inputs_clear(struct kineto_inputs *inputs)
{
    inputs->sizes.count = inputs->strides.count = 0;
    inputs->type_count = 0;
}

void kineto_inputs_add_type(struct kineto_inputs *inputs, const struct json_value *value)
{
    if (inputs->type_count == COUNT_OF(inputs->types))
        return;
    const char **type = &inputs->types[inputs->type_count++];
    *type = NULL;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (json_equals(value, types[i].printed))
            *type = types[i].name;
}

/*
 * "[[8, 4], [], [[2], [3]]]" has a tensor, an argument that is none or has no dimension, and a list
 * of two tensors. Each innermost pair of brackets becomes a vector.
 */
void kineto_vectors_add(struct kineto_vectors *vectors, const struct json_value *value,
                        size_t level)
{
    if (level == 0) {
        vectors->arguments = 0;
        vectors->is_open = false;
    } else if (value->type == JSON_OPEN) {
        vectors->arguments += level == 1;
        vectors->is_open = vectors->count < COUNT_OF(vectors->items);
        if (vectors->is_open)
            vectors->items[vectors->count] =
                (struct kineto_vector){.position = vectors->arguments - 1};
    } else if (vectors->is_open && value->type == JSON_CLOSE) {
        vectors->count++;
        vectors->is_open = false;
    } else if (vectors->is_open) {
        struct kineto_vector *vector = &vectors->items[vectors->count];
        if (vector->length < OPERAND_MAX_RANK)
            vector->numbers[vector->length] = json_scaled(value, 0);
        vector->length += vector->length < MOST_NUMBERS;
    }
}

static bool is_usable(const struct kineto_vector *vector)
{
    for (size_t i = 0; i < vector->length; i++)
        if (i == OPERAND_MAX_RANK || vector->numbers[i] < 0)
            return false;
    return vector->position <= UINT16_MAX;
}

bool kineto_intern_operands(struct run *run, uint32_t operator_name,
                            const struct kineto_inputs *inputs, uint32_t *id, struct error *err)
{
    struct operand_list list;
    list.operator_name = operator_name;
    list.count = 0;
    for (size_t i = 0; i < inputs->sizes.count && list.count < OPERAND_MAX_COUNT; i++) {
        const struct kineto_vector *sizes = &inputs->sizes.items[i];
        const struct kineto_vector *strides = &inputs->strides.items[i];
        const char *type =
            sizes->position < inputs->type_count ? inputs->types[sizes->position] : NULL;
        if ((!type && sizes->length == 0) || !is_usable(sizes))
            continue;
        struct operand *operand = &list.items[list.count++];
        *operand = (struct operand){
            .position = (uint16_t)sizes->position,
            .rank = (uint8_t)sizes->length,
            .has_strides = i < inputs->strides.count && strides->position == sizes->position &&
                           strides->length == sizes->length && is_usable(strides),
        };
        memcpy(operand->sizes, sizes->numbers, sizeof operand->sizes);
        if (operand->has_strides)
            memcpy(operand->strides, strides->numbers, sizeof operand->strides);
        if (type && !run_intern_string(run, type, strlen(type), &operand->type, err))
            return false;
    }
    *id = NO_ID;
    return list.count == 0 || run_intern_operands(run, &list, id, err);
}

static int compare_nesting(const void *left, const void *right)
{
    const struct external_link *a = left, *b = right;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->id, b->id);
}

/* Places count from 1, and 0 is none. Goes outwards from `place` to one that holds the span. */
static size_t find_holder(const struct external_link *links, const size_t *parents, size_t place,
                          uint32_t thread, int64_t end)
{
    if (place > 0 && links[place - 1].thread != thread)
        return 0;
    while (place > 0 && links[place - 1].end < end)
        place = parents[place - 1];
    return place;
}

/* By time, since in some releases a call's external ID names no operator. */
bool kineto_mark_operands(struct kineto *kineto, struct error *err)
{
    struct external_link *links = kineto->operator_links.items;
    const struct api_calls *calls = &kineto->run->calls;
    size_t count = 0;
    for (size_t i = 0; i < kineto->operator_links.count; i++)
        if (links[i].operands != NO_ID)
            links[count++] = links[i];
    array_sort(links, count, sizeof *links, compare_nesting);
    size_t *parents = array_new(count, sizeof *parents, err);
    bool ok = parents != NULL;
    for (size_t i = 0; ok && i < count; i++)
        parents[i] = find_holder(links, parents, i, links[i].thread, links[i].end);
    for (size_t call = 0; ok && count > 0 && call < calls->count; call++) {
        uint32_t thread = calls->thread[call];
        size_t low; /* how many operators start no later than the call */
        BISECT(low, count,
               links[low].thread != thread ? links[low].thread > thread
                                           : links[low].start > calls->start[call]);
        size_t place = find_holder(links, parents, low, thread, calls->end[call]);
        ok = place == 0 || ARRAY_PUSH(&kineto->run->kernels.operand_marks, err,
                                      (struct operand_mark){0, calls->correlation[call],
                                                            links[place - 1].operands});
    }
    free(parents);
    return ok;
}
