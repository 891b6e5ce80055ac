#include <math.h>

#include "analyzer/rules/changes/changes.h"
#include "common/facts.h"

#define RULE "precision-change"

enum { PRECISION_COUNT = PRECISION_INT8 + 1, TENSOR_CORES_COUNT = TENSOR_CORES_USED + 1 };

struct arithmetic {
    enum precision precision;
    enum tensor_cores tensor_cores;
};

static bool differ(struct arithmetic a, struct arithmetic b)
{
    return (a.precision && b.precision && a.precision != b.precision) ||
           (a.tensor_cores && b.tensor_cores && a.tensor_cores != b.tensor_cores);
}

static struct arithmetic arithmetic_of(const struct item *item)
{
    return (struct arithmetic){item->identity.precision, item->identity.tensor_cores};
}

static struct arithmetic lead_arithmetic(const struct comparison *comparison,
                                         const struct pair *pair, int side)
{
    const struct member *lead = pair_lead(comparison, pair, side);
    return lead && pair->of[side].calls > 0 ? arithmetic_of(lead->item) : (struct arithmetic){0};
}

/* What most of a side's matrix time runs in. */
static struct arithmetic usual_arithmetic(const struct side *side)
{
    double ns[PRECISION_COUNT][TENSOR_CORES_COUNT] = {{0}};
    struct arithmetic usual = {0};
    for (size_t i = 0; i < side->members.count; i++) {
        const struct item *item = side->members.items[i].item;
        struct arithmetic own = arithmetic_of(item);
        if (item->identity.role != ROLE_MATRIX)
            continue;
        ns[own.precision][own.tensor_cores] += side->profile.means[measure_of_time(i)];
        if (ns[own.precision][own.tensor_cores] > ns[usual.precision][usual.tensor_cores])
            usual = own;
    }
    return usual;
}

static bool is_retyped(const struct comparison *comparison, const struct pair *pair)
{
    return pair->match == MATCH_FAMILY && differ(lead_arithmetic(comparison, pair, SIDE_A),
                                                 lead_arithmetic(comparison, pair, SIDE_B));
}

/* Another precision can take another algorithm, which shows as one kernel gone and one new. */
static bool is_retyped_or_new_matrix_work(const struct comparison *comparison,
                                          const struct pair *pair)
{
    if (pair->match < MATCH_ADDED)
        return is_retyped(comparison, pair);
    return pair_latest_lead(comparison, pair)->item->identity.role == ROLE_MATRIX;
}

static const char *describe(struct prose *prose, struct arithmetic own, struct arithmetic other)
{
    const char *cores = !own.tensor_cores || own.tensor_cores == other.tensor_cores ? ""
                        : own.tensor_cores == TENSOR_CORES_USED ? " on tensor cores"
                                                                : " without tensor cores";
    return say(prose, "%s%s",
               own.precision ? precision_name(own.precision) : "an unknown precision", cores);
}

static const char *fix_for(struct arithmetic fast, struct arithmetic slow,
                           const struct run_info *slow_info)
{
    uint32_t capability =
        slow_info->devices.count ? slow_info->devices.items[0].capability_major : 0;
    if (fast.precision == PRECISION_TF32 && capability > 0 && capability < 8)
        return "That GPU has no TF32, which came with Ampere: use FP16 (autocast) on it.";
    if (fast.precision == PRECISION_TF32 && slow.precision == PRECISION_FP32)
        return "Allow TF32: torch.set_float32_matmul_precision('high') and "
               "torch.backends.cudnn.allow_tf32 = True (PyTorch 1.12 turned it off for matrix "
               "products), and check NVIDIA_TF32_OVERRIDE.";
    if (fast.precision != slow.precision)
        return "Use the same precision on both: check autocast, .half() and the engine's build "
               "flags.";
    return "Tensor cores need sizes and addresses that are multiples of 8, and a library built for "
           "this GPU.";
}

static bool compare_builds(const struct change_context *change_context)
{
    const struct comparison *comparison = change_context->comparison;
    const char *key = FACT_PREFIX_OPTION "precision";
    double delta = comparison_delta_ns(comparison);
    if (!fact_differs(comparison, key) || !is_material(comparison, delta))
        return false;
    hearing_add(
        change_context,
        (struct change){
            .rule = RULE,
            .cost_ns = {(double)comparison->ns[SIDE_A], (double)comparison->ns[SIDE_B]},
            .worse_side = delta > 0 ? SIDE_B : SIDE_A,
            .evidence = say(change_context->prose, "A's engine was built for %s, and B's for %s.",
                            comparison_fact(comparison, SIDE_A, key),
                            comparison_fact(comparison, SIDE_B, key)),
            .fix = "Build both with the same flags (--fp16, --int8), or with --best: a "
                   "layer with no kernel for the precision asked for falls back to FP32.",
        });
    for (size_t i = 0; i < comparison->pairs.count; i++)
        change_context->is_claimed[i] = true;
    return true;
}

void find_precision_change(const struct change_context *change_context)
{
    const struct comparison *comparison = change_context->comparison;
    if (compare_builds(change_context) || comparison->programs_differ)
        return;
    struct arithmetic of[] = {usual_arithmetic(&comparison->sides[SIDE_A]),
                              usual_arithmetic(&comparison->sides[SIDE_B])};
    bool is_general = differ(of[SIDE_A], of[SIDE_B]);
    const struct pair *example = NULL;
    for (size_t i = 0; !example && i < comparison->pairs.count; i++)
        example = is_retyped(comparison, &comparison->pairs.items[i]) ? &comparison->pairs.items[i]
                                                                      : NULL;
    struct change change = {.rule = RULE};
    if ((!is_general && !example) ||
        !hearing_claim(change_context, is_general ? is_retyped_or_new_matrix_work : is_retyped,
                       &change))
        return;
    for (int side = 0; !is_general && side < SIDE_COUNT; side++)
        of[side] = lead_arithmetic(comparison, example, side);
    struct prose *prose = change_context->prose;
    change.evidence =
        say(prose, "%s in %s on A, and in %s on B.",
            is_general ? "Matrix work runs"
                       : say(prose, "%s runs",
                             pair_lead(comparison, example, SIDE_B)->item->identity.operation),
            describe(prose, of[SIDE_A], of[SIDE_B]), describe(prose, of[SIDE_B], of[SIDE_A]));
    change.fix = fix_for(of[!change.worse_side], of[change.worse_side],
                         &comparison->sides[change.worse_side].first->info);
    hearing_add(change_context, change);
}
