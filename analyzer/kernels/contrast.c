#include "analyzer/kernels/contrast.h"

#include <math.h>

#include "common/text.h"

/* Evidence speaks for a side only if it covers this much of the side's time. */
static const double LEAST_COVERED = 0.8;
/* Past this many distinct launches a side, inputs vary too much for two of them to be twins. */
enum { MOST_LAUNCHES = 256 };

/* The steady launches that one side of a pair holds. */
struct launches {
    const struct kernel_evidence *items[MOST_LAUNCHES];
    size_t count;
    double ns; /* with those that have no evidence */
};

/* A pair that was split holds one shape of its kernel, or all the others. */
static bool holds_shape(const struct comparison *comparison, const struct pair *pair, int side,
                        const struct launch_shape *shape)
{
    const struct pair *one = pair;
    if (!pair->is_one_shape && !pair->is_other_shapes)
        return true;
    for (size_t i = 0; !one->is_one_shape && i < comparison->pairs.count; i++)
        if (comparison->pairs.items[i].of[side].members == pair->of[side].members)
            one = &comparison->pairs.items[i];
    const struct shape_use *use = one->of[side].shape;
    return (use && shapes_launch_alike(&use->shape, shape)) == pair->is_one_shape;
}

static void list_launches(struct launches *launches, const struct comparison *comparison,
                          const struct pair *pair, int side)
{
    launches->count = 0;
    launches->ns = 0;
    for (size_t i = 0; i < pair->of[side].count; i++) {
        const struct item *item =
            comparison->sides[side].members.items[pair->of[side].members[i]].item;
        launches->ns += item->step_ns;
        for (size_t at = 0; at < item->shape_count; at++)
            if (!holds_shape(comparison, pair, side, &item->shapes[at].shape))
                launches->ns -= item->shapes[at].step_ns;
        for (size_t at = 0; at < item->evidence_count && launches->count < MOST_LAUNCHES; at++) {
            const struct kernel_evidence *evidence = &item->evidence[at];
            if (evidence->step_calls > 0 && (evidence->shape.grid[0] == 0 ||
                                             holds_shape(comparison, pair, side, &evidence->shape)))
                launches->items[launches->count++] = evidence;
        }
    }
}

static bool covers(const struct launches *launches, bool by_code)
{
    double ns = 0;
    for (size_t i = 0; i < launches->count; i++)
        if (by_code ? launches->items[i]->code_variants > 0 : launches->items[i]->call_count > 0)
            ns += launches->items[i]->step_ns;
    return ns > 0 && ns >= LEAST_COVERED * launches->ns;
}

static bool has_all_code_of(const struct launches *own, const struct launches *other)
{
    for (size_t i = 0; i < other->count; i++) {
        bool has = other->items[i]->code_variants == 0;
        for (size_t at = 0; !has && at < own->count; at++)
            has = own->items[at]->code.hash == other->items[i]->code.hash;
        if (!has)
            return false;
    }
    return true;
}

const struct code_facts *item_code(const struct item *item)
{
    const struct kernel_evidence *longest = NULL;
    for (size_t i = 0; i < item->evidence_count; i++)
        if (!longest || item->evidence[i].step_ns > longest->step_ns)
            longest = &item->evidence[i];
    return longest && longest->code_variants == 1 ? &longest->code : NULL;
}

/* How many architectures the code is behind its GPU, in tenths; 0 where that is unknown. */
static int lag_of(const struct code_facts *code, const struct digest *digest)
{
    const struct device_info *device = digest_device(digest);
    uint32_t own = device->capability_major * 10 + device->capability_minor;
    return own > code_target(code) ? (int)(own - code_target(code)) : 0;
}

static enum code_fault fault_of(const struct contrast *contrast,
                                const struct comparison *comparison)
{
    int side = contrast->slower_side;
    const struct code_facts *slow = contrast->codes[side], *fast = contrast->codes[!side];
    /* A spill or two comes and goes with any change of compiler. */
    if (slow->spills != UNKNOWN && fast->spills != UNKNOWN &&
        (double)slow->spills > 1.25 * (double)fast->spills + 2)
        return FAULT_SPILLS;
    if (slow->spills != 0 && (slow->spills == UNKNOWN || fast->spills == UNKNOWN) &&
        slow->frame_bytes > 1.25 * fast->frame_bytes + 8)
        return FAULT_FRAME;
    bool is_behind = lag_of(slow, comparison->sides[side].typical) >
                         lag_of(fast, comparison->sides[!side].typical) &&
                     code_target(slow) != code_target(fast);
    if (slow->origin == CODE_JIT && (is_behind || fast->origin != CODE_JIT))
        return FAULT_JIT;
    return is_behind ? FAULT_ARCHITECTURE : FAULT_NONE;
}

static void contrast_code(struct contrast *contrast, const struct comparison *comparison,
                          const struct pair *pair, const struct launches *of)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        contrast->codes[side] =
            pair->of[side].count ? item_code(pair_lead(comparison, pair, side)->item) : NULL;
    if (!covers(&of[SIDE_A], true) || !covers(&of[SIDE_B], true))
        return;
    if (has_all_code_of(&of[SIDE_A], &of[SIDE_B]) && has_all_code_of(&of[SIDE_B], &of[SIDE_A])) {
        contrast->code = LIKENESS_SAME;
    } else if (contrast->codes[SIDE_A] && contrast->codes[SIDE_B]) {
        /* Sets of kernels with one name can differ in one that never ran. */
        contrast->code = LIKENESS_DIFFERENT;
        if (pair->match <= MATCH_RENAMED)
            contrast->fault = fault_of(contrast, comparison);
    }
}

/* Another operator counts for more than any tensors. */
static const struct operator_call *nearest_call(const struct launches *launches,
                                                const struct operator_call *call,
                                                const struct launches *unless_in, size_t *least)
{
    const struct operator_call *nearest = NULL;
    *least = SIZE_MAX;
    for (size_t i = 0; i < launches->count; i++) {
        for (size_t at = 0; at < launches->items[i]->call_count; at++) {
            const struct operator_call *other = &launches->items[i]->calls[at];
            size_t own = 0, distance = calls_distance(call, other);
            distance += text_equals(call->name, other->name) ? 0 : 2 * OPERAND_MAX_COUNT + 1;
            if (distance >= *least ||
                (unless_in && nearest_call(unless_in, other, NULL, &own) && own == 0))
                continue;
            nearest = other;
            *least = distance;
        }
    }
    return nearest;
}

/* The costliest call that the other side lacks, or NULL. */
static const struct operator_call *lone_call(const struct launches *own,
                                             const struct launches *other)
{
    const struct operator_call *lone = NULL;
    double most_ns = 0;
    for (size_t i = 0; i < own->count; i++) {
        for (size_t at = 0; at < own->items[i]->call_count; at++) {
            const struct operator_call *call = &own->items[i]->calls[at];
            double ns = call->share * own->items[i]->step_ns;
            size_t distance = 0;
            if (ns > most_ns && nearest_call(other, call, NULL, &distance) && distance > 0) {
                lone = call;
                most_ns = ns;
            }
        }
    }
    return lone;
}

/* Of the tensors that changed in the most telling way, the largest. */
static void choose_tensor(struct contrast *contrast)
{
    const struct operator_call *a = contrast->calls[SIDE_A];
    double most = 0;
    for (const struct tensor_info *own = a->tensors; own < END_OF(a->tensors, a->tensor_count);
         own++) {
        const struct tensor_info *like = call_tensor_like(contrast->calls[SIDE_B], own);
        enum tensor_change change = like ? tensor_change_of(own, like) : TENSOR_SAME;
        if (change == TENSOR_SAME || change < contrast->tensor_change)
            continue;
        double elements = fmax(tensor_elements(own), tensor_elements(like));
        if (change == contrast->tensor_change && elements <= most)
            continue;
        most = elements;
        contrast->tensor_change = change;
        contrast->tensors[SIDE_A] = own;
        contrast->tensors[SIDE_B] = like;
    }
}

static size_t call_count_of(const struct launches *launches)
{
    size_t count = 0;
    for (size_t i = 0; i < launches->count; i++)
        count += launches->items[i]->call_count;
    return count;
}

static void contrast_operands(struct contrast *contrast, const struct launches *of)
{
    int side = contrast->slower_side;
    size_t distance = 0;
    if (!covers(&of[SIDE_A], false) || !covers(&of[SIDE_B], false) ||
        call_count_of(&of[SIDE_A]) + call_count_of(&of[SIDE_B]) > MOST_LAUNCHES)
        return;
    const struct operator_call *lone = lone_call(&of[side], &of[!side]);
    if (!lone) {
        contrast->operands = lone_call(&of[!side], &of[side]) ? LIKENESS_UNKNOWN : LIKENESS_SAME;
        return;
    }
    /* A call that both sides make is no twin: it did not become the other. */
    const struct operator_call *twin = nearest_call(&of[!side], lone, &of[side], &distance);
    if (!twin)
        return;
    contrast->operands = LIKENESS_DIFFERENT;
    contrast->calls[side] = lone;
    contrast->calls[!side] = twin;
    if (text_equals(lone->name, twin->name))
        choose_tensor(contrast);
}

struct contrast contrast_of(const struct comparison *comparison, const struct pair *pair)
{
    struct contrast contrast = {.slower_side = pair_delta_ns(pair) >= 0 ? SIDE_B : SIDE_A};
    struct launches of[SIDE_COUNT];
    if (pair->kind != WORK_KERNEL)
        return contrast;
    for (int side = 0; side < SIDE_COUNT; side++) {
        list_launches(&of[side], comparison, pair, side);
        for (size_t i = 0; i < of[side].count; i++)
            usage_add(&contrast.usage[side], of[side].items[i]);
        if (!usage_covers(&contrast.usage[side], of[side].ns))
            contrast.usage[side] = (struct usage){0};
    }
    contrast_code(&contrast, comparison, pair, of);
    contrast_operands(&contrast, of);
    return contrast;
}

const char *likeness_name(enum likeness likeness)
{
    static const char *const names[] = {NULL, "same", "different"};
    return names[likeness];
}
