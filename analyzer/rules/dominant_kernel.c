#include <math.h>

#include "analyzer/rules/rules.h"
#include "common/text.h"

static const double LEAST_SHARE = 0.25;
enum { WARP_SIZE = 32, REGISTER_GRAIN = 256 };

struct occupancy {
    double share; /* of a multiprocessor's warps that can be resident; NAN where unknown */
    const char *limit;
};

static const struct device_info *device_of(const struct digest *digest)
{
    static const struct device_info unknown;
    const struct run_info *info = &digest->info;
    if (digest->lanes)
        return &info->devices.items[digest->lanes[digest->slowest_lane].device];
    return info->devices.count > 0 ? info->devices.items : &unknown;
}

static struct occupancy occupancy_of(const struct launch_shape *shape,
                                     const struct device_info *device)
{
    struct occupancy occupancy = {NAN, ""};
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

static const char *describe_launch(struct prose *prose, const struct digest *digest,
                                   const struct item *item)
{
    const struct shape_use *use = item_main_shape(item);
    if (!use)
        return "";
    const char *text = say(prose, "; %s", figure_shape(&use->shape).text);
    if (use->shape.registers > 0)
        text = say(prose, "%s, %u registers", text, use->shape.registers);
    struct occupancy occupancy = occupancy_of(&use->shape, device_of(digest));
    if (occupancy.share < 0.99)
        return say(prose, "%s; occupancy is limited to %s by %s", text,
                   figure_share(occupancy.share).text, occupancy.limit);
    return isnan(occupancy.share) ? text : say(prose, "%s; nothing limits occupancy", text);
}

const char *advice_for_kernel(struct prose *prose, const struct digest *digest,
                              const struct item *item)
{
    const struct identity *identity = &item->identity;
    const struct shape_use *use = item_main_shape(item);
    const struct device_info *device = device_of(digest);
    if (item->kind == WORK_LAYER)
        return "See which tactic and precision TensorRT chose for it (trtexec --dumpLayerInfo "
               "--profilingVerbosity=detailed).";
    if (item->kind == WORK_GRAPH)
        return "Record with --graphs nodes to see the kernels inside it.";
    if (identity->role == ROLE_COLLECTIVE && digest->lane_count > 1)
        return "Even the rank that waits least spends this long in it: check the links between the "
               "GPUs (nvidia-smi topo -m, NCCL_DEBUG=INFO) and the bytes sent.";
    if (identity->role == ROLE_COLLECTIVE)
        return "Much of a collective's time is waiting for other ranks: record every rank and look "
               "at the slowest.";
    bool has_tensor_cores = device->capability_major == 0 || device->capability_major >= 7;
    if (identity->role == ROLE_MATRIX && identity->precision == PRECISION_FP32 && has_tensor_cores)
        return "It runs in FP32, without tensor cores: try FP16, or TF32 on Ampere and later.";
    double blocks = use ? shape_blocks(&use->shape) : INFINITY;
    if (2 * blocks <= device->multiprocessors)
        return say(prose,
                   "Its grid of %.0f block%s leaves most of the %u multiprocessors idle: spread "
                   "the work over more blocks, or batch more.",
                   blocks, plural(blocks), device->multiprocessors);
    if (identity->role == ROLE_MATRIX)
        return "Try a lower precision, or sizes that are multiples of 8.";
    if (text_contains(identity->demangled, "elementwise_kernel"))
        return "Check its operands' sizes: broadcasting, strides or a type conversion can make it "
               "move far more memory than intended.";
    return "Profile it with Nsight Compute (ncu) to see what limits it.";
}

static void assess(const struct rule_context *rule_context)
{
    const struct digest *digest = rule_context->digest;
    struct prose *prose = rule_context->prose;
    /* Concurrent kernels can add up to more than the step. */
    double step = digest_step_ns(digest) - fmin(digest->profile.means[MEASURE_OVERLAP], 0);
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        bool computes = item->kind == WORK_KERNEL || item->kind == WORK_LAYER;
        if (!computes || item->step_ns == 0 || !(item->step_ns >= LEAST_SHARE * step))
            continue;
        struct finding finding = {
            .fires = true,
            .cost_ns = item->step_ns * digest_step_ns(digest) / step,
            .subject = item->label,
            .evidence = say(prose, "%s takes %s of the %s, in %s call%s of %s%s.", item->label,
                            figure_share(item->step_ns / step).text,
                            digest->source == SOURCE_TIMELINE ? digest_unit(digest) : "GPU time",
                            figure_count(item->step_calls).text, plural(item->step_calls),
                            figure_time(item->step_ns / item->step_calls).text,
                            describe_launch(prose, digest, item)),
            .fix = advice_for_kernel(prose, digest, item),
            .places = {{{item->origin, 1}}, item->origin.site.file || item->origin.range},
        };
        inquiry_add(rule_context, finding);
    }
}

const struct rule rule_dominant_kernel = {"dominant-kernel", RECOVERABLE_NONE, assess};
