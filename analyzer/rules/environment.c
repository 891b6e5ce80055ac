/* What differs between the two machines, and which of it fits the way the time changed. */
#include <math.h>
#include <stdio.h>

#include "analyzer/rules/changes.h"
#include "common/facts.h"
#include "common/text.h"

/* Each is set where it holds a material part of the difference. */
enum symptom {
    SAME_KERNELS = 1 << 0, /* the same ones take another time */
    OTHER_KERNELS = 1 << 1,
    OTHER_MATRIX_KERNELS = 1 << 2,
    COLLECTIVES = 1 << 3,
    COPIES = 1 << 4,
    HOST_CODE = 1 << 5,
    CUDA_CALLS = 1 << 6,
    ALLOCATION = 1 << 7,
    PRECISION = 1 << 8,
    STARTUP = 1 << 9,
    LAYERS = 1 << 10, /* or TensorRT's time as a whole */
    SYMPTOM_COUNT = 11,
    STALLS = 1 << 11, /* they show even where they leave the verdict in doubt */
    HOST = HOST_CODE | CUDA_CALLS,
    SPEED = SAME_KERNELS | LAYERS,
    HARDWARE =
        1 << 15, /* not a symptom: such a key stays a suspect beside a clock that is at fault */
};

/* Which symptoms each fact can explain. The first row whose prefix starts the key counts. */
static const struct {
    const char *prefix;
    unsigned explains;
} suspects[] = {
    {FACT_GPU_HZ, SPEED | HARDWARE},
    {FACT_GPU_MAX_HZ, SPEED | HARDWARE},
    {FACT_GPU_MIN_HZ, 0},
    {FACT_GPU, SPEED | OTHER_KERNELS | COPIES | HARDWARE},
    {FACT_EMC_HZ, SPEED | COPIES | HARDWARE},
    {FACT_EMC_MAX_HZ, SPEED | COPIES | HARDWARE},
    {FACT_CPU_MIN_HZ, 0},
    {FACT_CPU, HOST},
    {FACT_POWER_MODE, SPEED | COPIES | HOST | HARDWARE},
    {FACT_BOARD, SPEED | COPIES | HOST | HARDWARE},
    {FACT_DEVICE_TREE, SPEED | HARDWARE},
    {FACT_JETPACK, SPEED | OTHER_MATRIX_KERNELS | COPIES | CUDA_CALLS},
    {FACT_MITIGATIONS, CUDA_CALLS},
    {FACT_DRIVER, CUDA_CALLS | COPIES | ALLOCATION | STARTUP},
    {FACT_CUDA_RUNTIME, OTHER_MATRIX_KERNELS | STARTUP},
    {FACT_TENSORRT, LAYERS | OTHER_KERNELS},
    {FACT_PYTHON, HOST_CODE},
    {FACT_PREFIX_PACKAGE "numpy", HOST_CODE},
    {FACT_PREFIX_PACKAGE "opencv", HOST_CODE},
    {FACT_PREFIX_PACKAGE "pillow", HOST_CODE},
    {FACT_PREFIX_PACKAGE, SAME_KERNELS | OTHER_KERNELS | HOST | ALLOCATION | PRECISION},
    {FACT_PREFIX_LIBRARY "libcudnn", OTHER_MATRIX_KERNELS | STARTUP},
    {FACT_PREFIX_LIBRARY "libcublas", OTHER_MATRIX_KERNELS},
    {FACT_PREFIX_LIBRARY "libnccl", COLLECTIVES},
    {FACT_PREFIX_LIBRARY "libnvinfer", LAYERS | OTHER_KERNELS},
    {FACT_PREFIX_LIBRARY "libtorch_cuda", SAME_KERNELS | OTHER_KERNELS | PRECISION | STARTUP},
    {FACT_PREFIX_LIBRARY "libtorch_cpu", HOST_CODE},
    {FACT_PREFIX_LIBRARY "libgomp", HOST_CODE},
    {FACT_PREFIX_VARIABLE "CUDA_LAUNCH_BLOCKING", HOST},
    {FACT_PREFIX_VARIABLE "CUDA_CACHE", STARTUP},
    {FACT_PREFIX_VARIABLE "CUDA_MODULE_LOADING", STARTUP},
    {FACT_PREFIX_VARIABLE "CUDA_FORCE_PTX_JIT", STARTUP},
    {FACT_PREFIX_VARIABLE "CUDA_MPS", SAME_KERNELS},
    {FACT_PREFIX_VARIABLE "NCCL", COLLECTIVES},
    {FACT_PREFIX_VARIABLE "WORLD_SIZE", COLLECTIVES},
    {FACT_PREFIX_VARIABLE "NVIDIA_TF32", PRECISION},
    {FACT_PREFIX_VARIABLE "JAX", PRECISION},
    {FACT_PREFIX_VARIABLE "TORCH_ALLOW_TF32", PRECISION},
    {FACT_PREFIX_VARIABLE "TORCH", OTHER_KERNELS},
    {FACT_PREFIX_VARIABLE "CUBLAS", OTHER_MATRIX_KERNELS},
    {FACT_PREFIX_VARIABLE "CUDNN", OTHER_MATRIX_KERNELS},
    {FACT_PREFIX_VARIABLE "PYTORCH_JIT", OTHER_KERNELS},
    {FACT_PREFIX_VARIABLE "PYTORCH", ALLOCATION},
    {FACT_PREFIX_VARIABLE "OMP", HOST_CODE},
    {FACT_PREFIX_VARIABLE "MKL", HOST_CODE},
    {FACT_PREFIX_VARIABLE "OPENBLAS", HOST_CODE},
    {FACT_PREFIX_SETTING "torch.matmul.allow_tf32", PRECISION | OTHER_MATRIX_KERNELS},
    {FACT_PREFIX_SETTING "torch.cudnn.allow_tf32", PRECISION | OTHER_MATRIX_KERNELS},
    {FACT_PREFIX_SETTING "torch.cudnn.benchmark", OTHER_MATRIX_KERNELS | STARTUP | HOST | STALLS},
    {FACT_PREFIX_SETTING "torch.cudnn", OTHER_KERNELS | HOST_CODE},
    {FACT_PREFIX_SETTING, OTHER_KERNELS},
    {FACT_PREFIX_OPTION, LAYERS | HARDWARE},
};

static unsigned symptoms_of_cause(const struct comparison *comparison, const struct cause *cause)
{
    const struct pair *pair = cause->pair;
    static const struct {
        const char *kind;
        unsigned symptoms;
    } kinds[] = {
        {"collective", COLLECTIVES}, {"layer", LAYERS},      {"copy", COPIES},
        {"host", HOST_CODE},         {"launch", CUDA_CALLS}, {"queued", CUDA_CALLS},
        {"alloc", ALLOCATION},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equals(cause->kind, kinds[i].kind))
            return kinds[i].symptoms;
    if (!pair)
        return text_equals(cause->kind, "unknown") && !compares_idle_time(comparison) ? LAYERS : 0;
    if (pair->match == MATCH_EXACT &&
        calls_are_balanced(pair->of[SIDE_A].calls, pair->of[SIDE_B].calls))
        return SAME_KERNELS;
    const struct item *lead = pair_latest_lead(comparison, pair)->item;
    return OTHER_KERNELS | (lead->identity.role == ROLE_MATRIX ? OTHER_MATRIX_KERNELS : 0);
}

static unsigned symptoms_of(const struct diff_findings *findings,
                            const struct comparison *comparison)
{
    unsigned symptoms = change_of(findings, &rule_slow_start, NULL) ? STARTUP : 0;
    symptoms |= change_of(findings, &rule_stall, NULL) ? STALLS : 0;
    if (comparison->verdict != VERDICT_SLOWER && comparison->verdict != VERDICT_FASTER)
        return symptoms;
    double shares[SYMPTOM_COUNT] = {0};
    for (size_t i = 0; i < comparison->causes.count; i++) {
        const struct cause *cause = &comparison->causes.items[i];
        unsigned own = symptoms_of_cause(comparison, cause);
        for (int bit = 0; bit < SYMPTOM_COUNT; bit++)
            shares[bit] +=
                own >> bit & 1 ? (double)cause->delta_ns / comparison_delta_ns(comparison) : 0;
    }
    for (int bit = 0; bit < SYMPTOM_COUNT; bit++)
        symptoms |= shares[bit] >= 0.25 ? 1U << bit : 0;
    return symptoms | (change_of(findings, &rule_precision_change, NULL) ? PRECISION : 0);
}

static bool is_clock(const char *key)
{
    return text_ends_with(key, "_hz");
}

static double ratio_of(const struct difference *difference)
{
    const char *const *values = difference->values;
    return values[SIDE_A] && values[SIDE_B]
               ? strtod(values[SIDE_B], NULL) / strtod(values[SIDE_A], NULL)
               : NAN;
}

/* Whether that package's code is on a stack that has some of the time, on either side. */
static bool package_ran(const struct comparison *comparison, const char *package)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct contexts *contexts = &comparison->sides[side].typical->contexts;
        for (size_t i = 0; i < contexts->count; i++)
            if (text_equals(contexts->items[i].package, package))
                return true;
    }
    return false;
}

static bool package_holds_change(const struct diff_findings *findings,
                                 const struct comparison *comparison, const char *package)
{
    for (size_t i = 0; i < findings->packages.count; i++) {
        const struct breakdown_row *row = &findings->packages.rows[i];
        if (row->changed && row->subject && text_equals(row->subject->package, package) &&
            row_delta_ns(row) / comparison_delta_ns(comparison) >= 0.25)
            return true;
    }
    return false;
}

/* NULL for any other key, and where the runs have no stacks that could show the package. */
static const char *visible_package(const struct comparison *comparison, const char *key)
{
    /* These bring kernels, and none of their Python runs when those are launched. */
    static const char *const unseen[] = {"nvidia-", "triton", "jaxlib"};
    if (!text_starts_with(key, FACT_PREFIX_PACKAGE) ||
        !comparison->sides[SIDE_A].typical->contexts.has_frames ||
        !comparison->sides[SIDE_B].typical->contexts.has_frames)
        return NULL;
    const char *name = key + strlen(FACT_PREFIX_PACKAGE);
    for (size_t i = 0; i < COUNT_OF(unseen); i++)
        if (text_starts_with(name, unseen[i]))
            return NULL;
    return name;
}

/* Whether each version in the list has its like in the other: "1" is like "1.0.0". */
static bool versions_are_among(const char *list, const char *others)
{
    for (const char *a = list; *a; a += strspn(a, ", ")) {
        size_t length = strcspn(a, ",");
        bool is_found = false;
        for (const char *b = others; *b; b += strspn(b, ", ")) {
            size_t other = strcspn(b, ","), common = other < length ? other : length;
            is_found |= strncmp(a, b, common) == 0 &&
                        (length == other || (length > other ? a : b)[common] == '.');
            b += other;
        }
        if (!is_found)
            return false;
        a += length;
    }
    return true;
}

/* A library's version comes from its file's name, which can give more or fewer of its numbers. */
static bool is_respelled_library(const struct difference *difference)
{
    const char *a = difference->values[SIDE_A], *b = difference->values[SIDE_B];
    return text_starts_with(difference->key, FACT_PREFIX_LIBRARY) && a && b &&
           versions_are_among(a, b) && versions_are_among(b, a);
}

static bool fits_symptoms(const struct diff_findings *findings, const struct comparison *comparison,
                          const struct difference *difference, unsigned symptoms)
{
    const char *package = visible_package(comparison, difference->key);
    bool has_verdict =
        comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER;
    if (package && has_verdict && package_holds_change(findings, comparison, package))
        return true;
    bool has_versions = difference->values[SIDE_A] && difference->values[SIDE_B];
    if (text_starts_with(difference->key, FACT_PREFIX_PACKAGE) &&
        (!has_versions || (package && !package_ran(comparison, package))))
        return false;
    size_t row = 0;
    while (row < COUNT_OF(suspects) && !text_starts_with(difference->key, suspects[row].prefix))
        row++;
    if (row == COUNT_OF(suspects) || !(suspects[row].explains & symptoms) ||
        is_respelled_library(difference))
        return false;
    if (change_of(findings, &rule_clock_limit, NULL) && !(suspects[row].explains & HARDWARE))
        return false;
    bool is_quantity = is_clock(difference->key) || text_equals(difference->key, FACT_CPUS_ONLINE);
    return !is_quantity || (ratio_of(difference) < 1) == (comparison_delta_ns(comparison) > 0);
}

/* Only cudelta lists these in full, so only between its traces does a missing one mean anything. */
static bool absence_counts(const struct comparison *comparison, const char *key)
{
    /* Of the dozens of packages that an upgrade imports or drops, few ever run in a step. */
    const char *package = visible_package(comparison, key);
    if (package && !package_ran(comparison, package))
        return false;
    /* A run that was cut short may not have come as far as loading it. */
    int lacking = comparison_fact(comparison, SIDE_A, key) ? SIDE_B : SIDE_A;
    const struct digest *digest = comparison->sides[lacking].typical;
    if (digest->info.losses.cut_short && digest_lacks_gpu_work(digest) &&
        !text_starts_with(key, FACT_PREFIX_VARIABLE))
        return false;
    bool is_listed =
        text_starts_with(key, FACT_PREFIX_VARIABLE) || text_starts_with(key, FACT_PREFIX_PACKAGE) ||
        (text_starts_with(key, FACT_PREFIX_LIBRARY) && !text_ends_with(key, ".build_id"));
    return is_listed && comparison->sides[SIDE_A].typical->info.is_native &&
           comparison->sides[SIDE_B].typical->info.is_native;
}

/* A build ID is worth showing only where the versions are the same. */
static bool versions_differ(const struct comparison *comparison, const char *build_key)
{
    char key[256];
    snprintf(key, sizeof key, "%.*s", (int)(strlen(build_key) - strlen(".build_id")), build_key);
    return fact_differs(comparison, key);
}

static bool is_worth_showing(const struct comparison *comparison,
                             const struct difference *difference)
{
    const char *key = difference->key;
    if (text_starts_with(key, FACT_PREFIX_NOT_CHECKED) || text_ends_with(key, ".path"))
        return false;
    if (!difference->values[SIDE_A] || !difference->values[SIDE_B])
        return absence_counts(comparison, key);
    if (text_equals(difference->values[SIDE_A], difference->values[SIDE_B]))
        return false;
    if (text_ends_with(key, ".build_id"))
        return !versions_differ(comparison, key);
    return !is_clock(key) || fabs(log(ratio_of(difference))) > 0.03;
}

static bool add_difference(struct diff_findings *findings, const struct comparison *comparison,
                           const char *key, unsigned symptoms, struct error *err)
{
    struct difference difference = {
        key,
        {comparison_fact(comparison, SIDE_A, key), comparison_fact(comparison, SIDE_B, key)},
        false};
    const struct change *fault = change_of(findings, &rule_clock_limit, key);
    if (!fault && !is_worth_showing(comparison, &difference))
        return true;
    bool faster_side_is_at_fault =
        fault &&
        comparison->verdict == (fault->worse_side == SIDE_B ? VERDICT_FASTER : VERDICT_SLOWER);
    difference.suspect = fault ? !faster_side_is_at_fault
                               : fits_symptoms(findings, comparison, &difference, symptoms);
    return ARRAY_PUSH(&findings->differences, err, difference);
}

static int compare_differences(const void *left, const void *right)
{
    const struct difference *a = left, *b = right;
    return a->suspect != b->suspect ? COMPARE(b->suspect, a->suspect) : strcmp(a->key, b->key);
}

bool list_differences(struct diff_findings *findings, const struct comparison *comparison,
                      struct error *err)
{
    unsigned symptoms = symptoms_of(findings, comparison);
    const struct run_info *a = &comparison->sides[SIDE_A].typical->info;
    const struct run_info *b = &comparison->sides[SIDE_B].typical->info;
    bool ok = true;
    for (size_t i = 0; ok && i < a->facts.count; i++)
        ok = add_difference(findings, comparison, a->facts.items[i].key, symptoms, err);
    for (size_t i = 0; ok && i < b->facts.count; i++)
        ok = info_fact(a, b->facts.items[i].key) ||
             add_difference(findings, comparison, b->facts.items[i].key, symptoms, err);
    array_sort(findings->differences.items, findings->differences.count, sizeof(struct difference),
               compare_differences);
    return ok;
}
