/* Fused attention: FlashAttention 1 to 3, xFormers, cuDNN, TensorRT, FlashInfer and vLLM. */
#include "analyzer/identity/library.h"

/* The first argument holds the head size and the tile. */
static void read_flash(struct reading *reading)
{
    const struct term *traits = reading->subject->arguments;
    phrase_clear(&reading->tuning);
    if (traits)
        add_sizes(&reading->tuning, traits->arguments);
    reading->variant = reading->algorithm;
    phrase_join(&reading->variant, " ", reading->tuning.text);
}

/* "fmha_cutlassF_f32_aligned_64x64_rf_sm80" */
static void read_generated(struct reading *reading)
{
    read_tiled(reading);
    struct phrase tile = reading->variant;
    phrase_set(&reading->variant, fits(reading->name, "cudnn*") ? "cudnn" : "fmha");
    phrase_join(&reading->variant, " ", tile.text);
    /* Its float kernels emulate FP32 on tensor cores only on some GPUs. */
    if (reading->type != data_type_spelled("float"))
        reading->tensor_cores = TENSOR_CORES_USED;
}

#define FLASH ON_TENSOR_CORES, .read = read_flash

static const struct rule kernels[] = {
    {"flash_fwd_kernel", .flag = 3, .operation = "attention", .algorithm = "flash causal", FLASH},
    {"flash_fwd_kernel", .operation = "attention", .algorithm = "flash", FLASH},
    {"flash_fwd_splitkv_kernel", .operation = "attention", .algorithm = "flash split-kv", FLASH},
    {"compute_attn_ws|FlashAttnFwd|FlashAttnFwdSm#", .operation = "attention",
     .algorithm = "flash3", FLASH},
    {"fmha_fwd_loop_kernel|fmha_fprop_*_kernel", .operation = "attention", .algorithm = "flash1",
     FLASH},
    {"flash_fwd_splitkv_combine_kernel|FlashAttnFwdCombine", .operation = "attention_combine"},
    {"flash_bwd_dot_do_o_kernel|FlashAttnBwdPreprocess|fmha_bwd_dot_do_o_kernel",
     .operation = "attention_grad_prepare"},
    {"flash_bwd_convert_dq_kernel|FlashAttnBwdPostprocess*", .operation = "attention_grad_convert"},
    {"flash_bwd_dq_dk_dv_*|fmha_bwd_dq_dk_dv_*|FlashAttnBwd|FlashAttnBwdSm#",
     .operation = "attention_backward", .algorithm = "flash", FLASH},
    {"fmha_cutlassB_*|cudnn_generated_*_sdpa_*bprop*|cudnn_generated_*flash_bprop*",
     .operation = "attention_backward", .role = ROLE_MATRIX, .read = read_generated},
    {"fmha_cutlassF_*|cudnn_generated_*_sdpa_*|cudnn_generated_*flash_fprop*|fmha_v2_*|"
     "fmhaSm#*|_gemm_mha_v#*",
     .operation = "attention", .role = ROLE_MATRIX, .read = read_generated},
    {"attention_kernel_backward_batched*", .operation = "attention_backward", .role = ROLE_MATRIX},
    {"paged_attention_v2_reduce_kernel|merge_attn_states_kernel", .operation = "attention_combine"},
    {"attention_kernel_batched*|paged_attention_v#_kernel|BatchPrefillWith*Kernel|"
     "BatchDecodeWith*Kernel|SinglePrefillWith*Kernel|masked_multihead_attention_kernel|"
     "kernel_unified_attention*|kernel_paged_attention_2d",
     .operation = "attention", .role = ROLE_MATRIX},
    {0},
};

const struct library attention_library = {.kernels = kernels};
