/* The same kernel, with the same work, was built worse: it spills, or is for another GPU. */
#include "analyzer/kernels/contrast.h"
#include "analyzer/rules/changes.h"
#include "analyzer/unknown.h"

struct fault {
    enum code_fault kind;
    int side;
};

static double threads_of(const struct pair_side *of)
{
    const struct launch_shape *shape = of->shape ? &of->shape->shape : NULL;
    return shape ? of->calls * shape_blocks(shape) * shape->block[0] * shape->block[1] *
                       shape->block[2]
                 : of->calls;
}

/* More work would explain the time as well as the code does. */
static struct fault fault_of(const struct comparison *comparison, const struct pair *pair)
{
    if (!pair->changed || pair->match > MATCH_RENAMED)
        return (struct fault){FAULT_NONE, SIDE_A};
    struct contrast contrast = contrast_of(comparison, pair);
    int side = contrast.slower_side;
    double work = threads_of(&pair->of[side]) / threads_of(&pair->of[!side]);
    bool has_other_work = contrast.operands == LIKENESS_DIFFERENT ||
                          work > sqrt(pair->of[side].ns / pair->of[!side].ns);
    return (struct fault){has_other_work ? FAULT_NONE : contrast.fault, side};
}

static bool has_fault(const struct comparison *comparison, const struct pair *pair,
                      const void *data)
{
    const struct fault *wanted = data;
    struct fault fault = fault_of(comparison, pair);
    return fault.kind == wanted->kind && fault.side == wanted->side;
}

static struct finding finding_for(const struct comparison *comparison, const struct pair *pair,
                                  struct fault fault)
{
    static const char *const variants[] = {[FAULT_SPILLS] = "spills",
                                           [FAULT_FRAME] = "stack-frame",
                                           [FAULT_JIT] = "jit",
                                           [FAULT_ARCHITECTURE] = "architecture"};
    struct contrast contrast = contrast_of(comparison, pair);
    const struct code_facts *a = contrast.codes[SIDE_A], *b = contrast.codes[SIDE_B];
    const struct item *lead = pair_lead(comparison, pair, fault.side)->item;
    const struct device_info *device = digest_device(comparison->sides[fault.side].typical);
    double own = device->capability_major * 10.0 + device->capability_minor;
    return (struct finding){
        .variant = variants[fault.kind],
        .subject = lead->label,
        .item = lead,
        .values = {NUMBER_VALUE("a_spills", known_or_nan(a->spills)),
                   NUMBER_VALUE("b_spills", known_or_nan(b->spills)),
                   NUMBER_VALUE("a_frame_bytes", a->frame_bytes),
                   NUMBER_VALUE("b_frame_bytes", b->frame_bytes),
                   NUMBER_VALUE("a_registers", a->registers),
                   NUMBER_VALUE("b_registers", b->registers),
                   NUMBER_VALUE("a_register_cap", a->register_cap ? (double)a->register_cap : NAN),
                   NUMBER_VALUE("b_register_cap", b->register_cap ? (double)b->register_cap : NAN),
                   NUMBER_VALUE("a_target_sm", code_target(a)),
                   NUMBER_VALUE("b_target_sm", code_target(b)),
                   NUMBER_VALUE("device_sm", own > 0 ? own : NAN)},
        .places = places_of_item(lead),
    };
}

/* One finding for each fault and side, whose example is the pair that changed most. */
static void compare(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    bool was_tried[FAULT_ARCHITECTURE + 1][SIDE_COUNT] = {{true, true}};
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        struct fault fault = fault_of(comparison, pair);
        if (context->is_claimed[i] || was_tried[fault.kind][fault.side])
            continue;
        was_tried[fault.kind][fault.side] = true;
        struct change change = {.finding = finding_for(comparison, pair, fault)};
        if (diff_rule_claim_with(context, has_fault, &fault, &change))
            diff_rule_add(context, change);
    }
}

const struct rule rule_code_change = {
    .name = "code-change", .cost = RECOVERABLE_NONE, .compare = compare};
