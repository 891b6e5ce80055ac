/* One kernel or layer takes a large share of the step. */
#include "analyzer/rules/changes.h"

static const double LEAST_SHARE = 0.25;
enum { WARP_SIZE = 32, REGISTER_GRAIN = 256 };

struct occupancy {
    double share; /* of a multiprocessor's warps that can be resident; NAN where unknown */
    const char *limit;
};

static struct occupancy occupancy_of(const struct launch_shape *shape,
                                     const struct device_info *device)
{
    struct occupancy occupancy = {NAN, NULL};
    double warps = ceil((double)shape->block[0] * fmax(shape->block[1], 1) *
                        fmax(shape->block[2], 1) / WARP_SIZE);
    if (device->max_warps == 0 || warps == 0 || shape->registers == 0)
        return occupancy;
    double registers =
        ceil((double)shape->registers * WARP_SIZE / REGISTER_GRAIN) * REGISTER_GRAIN * warps;
    const struct {
        double available, needed;
        const char *name;
    } resources[] = {
        {device->max_warps, warps, "block size"},
        {device->max_blocks, 1, "block size"},
        {device->max_registers, registers, "registers"},
        {device->max_shared_bytes, shape->shared_bytes, "shared memory"},
    };
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        if (resources[i].available == 0 || resources[i].needed == 0)
            continue;
        double share = fmax(floor(resources[i].available / resources[i].needed), 1) * warps /
                       device->max_warps;
        if (!(share >= occupancy.share)) {
            occupancy.share = share;
            occupancy.limit = resources[i].name;
        }
    }
    return occupancy;
}

static struct finding finding_for(const struct digest *digest, const struct item *item,
                                  double share)
{
    const struct shape_use *use = item_main_shape(item);
    struct launch_shape shape = use ? use->shape : (struct launch_shape){0};
    struct occupancy occupancy = occupancy_of(&shape, digest_device(digest));
    return (struct finding){
        .fires = true,
        .cost_ns = share * digest_step_ns(digest),
        .subject = item->label,
        .item = item,
        .values = {NUMBER_VALUE("share", share), NUMBER_VALUE("calls", item->step_calls),
                   NUMBER_VALUE("call_ns", item->step_ns / item->step_calls),
                   NUMBER_VALUE("blocks", use ? shape_blocks(&shape) : NAN),
                   NUMBER_VALUE("registers", shape.registers ? (double)shape.registers : NAN),
                   NUMBER_VALUE("occupancy", occupancy.share),
                   TEXT_VALUE("occupancy_limit", occupancy.share < 0.99 ? occupancy.limit : NULL)},
        .places = places_of_item(item),
    };
}

static void assess(struct rule_context *context)
{
    const struct digest *digest = context->digest;
    /* Concurrent kernels can add up to more than the step. */
    double step = digest_step_ns(digest) - fmin(digest->profile.means[MEASURE_OVERLAP], 0);
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        bool computes = item->kind == WORK_KERNEL || item->kind == WORK_LAYER;
        if (computes && item->step_ns > 0 && item->step_ns >= LEAST_SHARE * step)
            rule_add(context, finding_for(digest, item, item->step_ns / step));
    }
}

/* A pair that changed, where its costliest kernel dominates the slower side. */
static void compare(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const struct pair *pair = &comparison->pairs.items[i];
        int side = pair_delta_ns(pair) > 0 ? SIDE_B : SIDE_A;
        if (context->is_claimed[i] || !pair->changed || !kind_computes(pair->kind) ||
            !change_is_material(comparison, pair_delta_ns(pair)))
            continue;
        const struct item *lead = pair_lead(comparison, pair, side)->item;
        const struct finding *finding =
            findings_find(&context->findings->of_side[side], context->rule, lead->label);
        if (finding && lead->step_ns >= finding->cost_ns * 0.99)
            diff_rule_add(context, (struct change){*finding,
                                                   {pair->of[SIDE_A].ns, pair->of[SIDE_B].ns},
                                                   side,
                                                   .is_of_one_side = true});
    }
}

const struct rule rule_dominant_kernel = {
    .name = "dominant-kernel", .cost = RECOVERABLE_NONE, .assess = assess, .compare = compare};
