#include "analyzer/kernels/method.h"

#include "analyzer/identity/name/pattern.h"
#include "common/text.h"

/* unrolled_elementwise_kernel takes contiguous operands that need a cast, and until 1.10 any. */
enum access item_access(const struct item *item)
{
    const char *name = item->kind == WORK_KERNEL ? item->identity.demangled : "";
    if (!text_contains(name, "elementwise_kernel"))
        return ACCESS_UNKNOWN;
    if (fits(name, "*vectorized_elementwise_kernel*|*vectorized_templated_elementwise_kernel*"))
        return ACCESS_CONTIGUOUS;
    if (fits(name, "*unrolled_elementwise_kernel*, OffsetCalculator<*"))
        return ACCESS_STRIDED;
    if (fits(name, "*unrolled_elementwise_kernel*TrivialOffsetCalculator<*"))
        return ACCESS_CONTIGUOUS;
    return fits(name, "*::elementwise_kernel<*gpu_kernel_impl*") ? ACCESS_STRIDED : ACCESS_UNKNOWN;
}

bool item_converts_layout(const struct item *item)
{
    return item->kind == WORK_KERNEL && fits(item->identity.operation, "nchw_to_nhwc|nhwc_to_nchw");
}

#define ATTENTION "attention|attention_backward"
#define CONVOLUTION "conv_fprop|conv_dgrad|conv_wgrad"

/* A kernel is of the first that it fits. A node's is named as its provider is. */
const struct backend backends[BACKEND_COUNT] = {
    {JOB_ATTENTION, .name = "cuDNN", ATTENTION, "*cudnn*"},
    {JOB_ATTENTION, .name = "memory-efficient", ATTENTION,
     .names = "*fmha_cutlass*|*attention_kernel_*batched*"},
    {JOB_ATTENTION, .name = "TensorRT", ATTENTION, "*fmha_v2_*|*fmhaSm*|*_gemm_mha_*"},
    {JOB_ATTENTION, .name = "FlashInfer", ATTENTION, "*PrefillWith*|*DecodeWith*"},
    {JOB_ATTENTION, .name = "paged", ATTENTION, "*paged_attention*|*unified_attention*"},
    {JOB_ATTENTION, .name = "FlashAttention", ATTENTION,
     .names = "*flash*|*Flash*|*fmha_*|*compute_attn_ws*"},
    {JOB_ATTENTION, .name = "unfused", "softmax|softmax_backward", "*", .uses_gemm = true},
    {JOB_CONVOLUTION, .name = "im2col", "im2col|col2im|vol2col|col2vol", "*at::native::*",
     .uses_gemm = true},
    {JOB_CONVOLUTION, .name = "PyTorch depthwise", CONVOLUTION,
     .names = "*conv_depthwise*|*spatialDepthwise*"},
    {JOB_CONVOLUTION, .name = "generic", CONVOLUTION,
     "*_convolve*gemm<*|*_grouped_direct_kernel*|*convolve_common_engine*|*dgrad_engine*|"
     "*grad_alg?_*",
     .is_generic = true},
    {JOB_CONVOLUTION, .name = "tuned", CONVOLUTION, "*"},
    {JOB_NODES, .name = "CPU"},
    {JOB_NODES, .name = "CUDA"},
    {JOB_NODES, .name = "TensorRT"},
    {JOB_NODES, .name = "other"},
};

/* ONNX Runtime adds these where a tensor passes between providers. */
static bool is_copy_node(const struct item *item)
{
    return item->provider != PROVIDER_UNKNOWN && text_starts_with(item->name, "Memcpy");
}

const struct backend *item_backend(const struct item *item)
{
    for (const struct backend *one = backends; one < backends + BACKEND_COUNT; one++) {
        bool is_of_it =
            one->job == JOB_NODES
                ? text_equals(one->name, provider_name(item->provider)) && !is_copy_node(item)
                : item->kind == WORK_KERNEL && fits(item->identity.operation, one->operations) &&
                      fits(item->identity.demangled, one->names);
        if (is_of_it)
            return one;
    }
    return NULL;
}

bool item_serves(const struct item *item, const struct backend *backend)
{
    if (backend->job == JOB_NODES || item->kind != WORK_KERNEL)
        return backend->job == JOB_NODES && is_copy_node(item);
    const char *operation = item->identity.operation;
    if (backend->uses_gemm)
        return fits(operation, "gemm*|gemv*|split_k_reduce");
    return backend->job == JOB_ATTENTION
               ? fits(operation, "attention_*")
               : fits(operation, "conv_*|winograd_*") || item_converts_layout(item);
}

const char *job_name(enum job job)
{
    static const char *const names[] = {"attention", "convolution", "nodes"};
    return names[job];
}
