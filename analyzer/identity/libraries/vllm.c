/* vLLM, and the engines that took its kernels. Its attention is in attention.c. */
#include "analyzer/identity/library.h"

/* `silu_and_mul_kernel<T>` became `act_and_mul_kernel<T, &silu_kernel<T>>`. */
static void read_gate(struct reading *reading)
{
    read_own_name(reading);
    if (!fits(reading->name, "act_*")) {
        phrase_clear(&reading->sense);
        phrase_add_words(&reading->sense, reading->name, AT_PUNCTUATION, "and|mul|kernel");
    }
}

#define OWN_NAME .read = read_own_name

static const struct rule kernels[] = {
    {"act_and_mul_kernel|silu_and_mul_kernel|gelu_and_mul_kernel|gelu_tanh_and_mul_kernel",
     .operation = "act_and_mul", .read = read_gate},
    {"reshape_and_cache_kernel*|reshape_and_cache_flash_kernel", .operation = "reshape_and_cache",
     OWN_NAME},
    {"rotary_embedding_kernel|batched_rotary_embedding_kernel|rotary_embedding_neox_kernel",
     .operation = "rotary_embedding", OWN_NAME},
    {"moe_align_block_size*_kernel", .operation = "moe_align_block_size", OWN_NAME},
    {"topkGating|topkGatingSoftmax", .operation = "topk_gating", OWN_NAME},
    {"Marlin|Marlin_24|marlin_*gemm*|gemm_forward_4bit_cuda_*", .operation = "gemm",
     ON_TENSOR_CORES, OWN_NAME},
    {"gemm_half_q_half_*kernel", .operation = "gemm", .role = ROLE_MATRIX, OWN_NAME},
    {0},
};

const struct library vllm_library = {.kernels = kernels};
