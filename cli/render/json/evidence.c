/* Kernels' code, operands and counters. */
#include <inttypes.h>

#include "analyzer/kernels/contrast.h"
#include "cli/render/json/parts.h"

static void write_known(struct json *json, const char *key, uint32_t value)
{
    json_integer(json, key, value ? (int64_t)value : UNKNOWN);
}

static void write_code(struct json *json, const char *key, const struct code_facts *code)
{
    if (!code) {
        json_null(json, key);
        return;
    }
    char hash[24];
    snprintf(hash, sizeof hash, "%016" PRIx64, code->hash);
    json_object(json, key);
    json_string(json, "hash", hash);
    json_integer(json, "bytes", code->bytes);
    json_integer(json, "registers", code->registers);
    write_known(json, "register_cap", code->register_cap);
    json_integer(json, "frame_bytes", code->frame_bytes);
    json_integer(json, "spills", code->spills);
    json_integer(json, "sm", code->sm);
    write_known(json, "ptx_sm", code->ptx_sm);
    write_known(json, "toolkit", code->toolkit);
    json_bool(json, "jit", code->origin == CODE_JIT);
    json_object_end(json);
}

static void write_numbers(struct json *json, const char *key, const int64_t *numbers, size_t count)
{
    json_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_integer(json, NULL, numbers[i]);
    json_array_end(json);
}

static void write_call(struct json *json, const char *key, const struct operator_call *call)
{
    if (!call) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_string(json, "operator", call->name);
    json_array(json, "tensors");
    for (size_t i = 0; i < call->tensor_count; i++) {
        const struct tensor_info *tensor = &call->tensors[i];
        json_object(json, NULL);
        json_integer(json, "operand", tensor->position + INT64_C(1));
        json_string(json, "type", *tensor->type ? tensor->type : NULL);
        write_numbers(json, "sizes", tensor->sizes, tensor->rank);
        if (tensor->has_strides)
            write_numbers(json, "strides", tensor->strides, tensor->rank);
        else
            json_null(json, "strides");
        json_string(json, "layout", layout_name(tensor_layout(tensor)));
        json_object_end(json);
    }
    json_array_end(json);
    json_object_end(json);
}

static void write_usage(struct json *json, const char *key, const struct usage *usage)
{
    if (usage->calls == 0) {
        json_null(json, key);
        return;
    }
    json_object(json, key);
    json_rounded(json, "dram_bytes", usage->amounts[AMOUNT_MEMORY]);
    json_rounded(json, "l2_bytes", usage->amounts[AMOUNT_L2]);
    json_rounded(json, "instructions", usage->amounts[AMOUNT_INSTRUCTIONS]);
    json_number(json, "occupancy", usage->occupancy);
    json_object(json, "shares");
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        json_number(json, unit_name(unit), usage->shares[unit]);
    json_object_end(json);
    json_string(json, "bound", usage_is_bound(usage) ? unit_name(usage_busiest(usage)) : NULL);
    json_object_end(json);
}

void json_item_evidence(struct json *json, const struct item *item)
{
    struct usage usage = usage_of_item(item);
    write_code(json, "code", item_code(item));
    json_array(json, "operands");
    for (size_t i = 0; i < item->evidence_count; i++)
        for (size_t at = 0; at < item->evidence[i].call_count; at++)
            write_call(json, NULL, &item->evidence[i].calls[at]);
    json_array_end(json);
    write_usage(json, "counters", &usage);
}

void json_pair_evidence(struct json *json, const struct view *view, const struct pair *pair)
{
    const struct pair_view *words = view_pair(view, pair);
    struct contrast contrast = contrast_of(view->comparison, pair);
    json_array(json, "why");
    for (size_t i = 0; i < COUNT_OF(words->why); i++)
        if (*words->why[i])
            json_string(json, NULL, words->why[i]);
    json_array_end(json);
    json_string(json, "code", likeness_name(contrast.code));
    json_string(json, "operands", likeness_name(contrast.operands));
    write_code(json, "a_code", contrast.codes[SIDE_A]);
    write_code(json, "b_code", contrast.codes[SIDE_B]);
    write_call(json, "a_operands", contrast.calls[SIDE_A]);
    write_call(json, "b_operands", contrast.calls[SIDE_B]);
    write_usage(json, "a_counters", &contrast.usage[SIDE_A]);
    write_usage(json, "b_counters", &contrast.usage[SIDE_B]);
}
