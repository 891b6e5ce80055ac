/* The same work runs in another precision, or gains or loses tensor cores. */
#include "analyzer/rules/changes.h"
#include "common/facts.h"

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

static const char *precision_of(struct arithmetic arithmetic)
{
    return arithmetic.precision ? precision_name(arithmetic.precision) : NULL;
}

static const char *tensor_cores_of(struct arithmetic arithmetic)
{
    static const char *const names[] = {
        [TENSOR_CORES_UNUSED] = "unused", [TENSOR_CORES_USED] = "used"};
    return names[arithmetic.tensor_cores];
}

/* trtexec's engines were built with other flags, which then explains all of the change. */
static bool compare_builds(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    const char *key = FACT_PREFIX_OPTION "precision";
    double delta = comparison_delta_ns(comparison);
    if (!fact_differs(comparison, key) || !change_is_material(comparison, delta))
        return false;
    diff_rule_add(context,
                  (struct change){
                      .finding = {.variant = "engine",
                                  .values = {TEXT_VALUE("a_precision",
                                                        comparison_fact(comparison, SIDE_A, key)),
                                             TEXT_VALUE("b_precision",
                                                        comparison_fact(comparison, SIDE_B, key))}},
                      .cost_ns = {(double)comparison->ns[SIDE_A], (double)comparison->ns[SIDE_B]},
                      .worse_side = delta > 0 ? SIDE_B : SIDE_A,
                  });
    for (size_t i = 0; i < comparison->pairs.count; i++)
        context->is_claimed[i] = true;
    return true;
}

static void compare(struct diff_rule_context *context)
{
    const struct comparison *comparison = context->comparison;
    if (compare_builds(context) || comparison->programs_differ)
        return;
    struct arithmetic of[] = {usual_arithmetic(&comparison->sides[SIDE_A]),
                              usual_arithmetic(&comparison->sides[SIDE_B])};
    bool is_general = differ(of[SIDE_A], of[SIDE_B]);
    const struct pair *example = NULL;
    for (size_t i = 0; !example && i < comparison->pairs.count; i++)
        example = is_retyped(comparison, &comparison->pairs.items[i]) ? &comparison->pairs.items[i]
                                                                      : NULL;
    struct change change = {0};
    if ((!is_general && !example) ||
        !diff_rule_claim(context, is_general ? is_retyped_or_new_matrix_work : is_retyped, &change))
        return;
    for (int side = 0; !is_general && side < SIDE_COUNT; side++)
        of[side] = lead_arithmetic(comparison, example, side);
    const char *operation =
        is_general ? NULL : pair_lead(comparison, example, SIDE_B)->item->identity.operation;
    change.finding =
        (struct finding){.variant = "kernels",
                         .values = {TEXT_VALUE("operation", operation),
                                    TEXT_VALUE("a_precision", precision_of(of[SIDE_A])),
                                    TEXT_VALUE("b_precision", precision_of(of[SIDE_B])),
                                    TEXT_VALUE("a_tensor_cores", tensor_cores_of(of[SIDE_A])),
                                    TEXT_VALUE("b_tensor_cores", tensor_cores_of(of[SIDE_B]))}};
    diff_rule_add(context, change);
}

const struct rule rule_precision_change = {
    .name = "precision-change", .cost = RECOVERABLE_NONE, .compare = compare};
