/* ggml, under llama.cpp. Its names are readable, but for the quantisation, which is a number. */
#include <stdlib.h>

#include "analyzer/identity/library.h"
#include "common/array.h"

static void read_quantised(struct reading *reading)
{
    /* enum ggml_type, whose values the GGUF file format fixes */
    static const char *const formats[] = {
        [2] = "q4_0",     [3] = "q4_1",    [6] = "q5_0",     [7] = "q5_1",   [8] = "q8_0",
        [10] = "q2_K",    [11] = "q3_K",   [12] = "q4_K",    [13] = "q5_K",  [14] = "q6_K",
        [16] = "iq2_xxs", [17] = "iq2_xs", [18] = "iq3_xxs", [19] = "iq1_s", [20] = "iq4_nl",
        [21] = "iq3_s",   [22] = "iq2_s",  [23] = "iq4_xs",  [29] = "iq1_m", [39] = "mxfp4",
    };
    read_own_name(reading);
    const struct term *first = reading->subject->arguments;
    if (!first || first->kind != TERM_NUMBER || first->partial || reading->type)
        return;
    unsigned long format = strtoul(first->word, NULL, 10);
    if (format < COUNT_OF(formats) && formats[format]) {
        phrase_set(&reading->label, reading->name);
        phrase_join(&reading->label, "<", formats[format]);
        phrase_add(&reading->label, ">");
    }
}

/* `silu_f32` became `unary_op_kernel<&op_silu, float>`. */
static void read_elementwise(struct reading *reading)
{
    read_own_kernel(reading);
    if (reading->sense.length)
        reading->operation = reading->sense;
}

#define QUANTISED .with = "*ggml_type*", .read = read_quantised
#define OWN_NAME .read = read_own_name

static const struct rule kernels[] = {
    {"mul_mat_q", .operation = "gemm", QUANTISED},
    {"mul_mat_vec_q|fused_mul_mat_vec_q|dequantize_mul_mat_vec", .operation = "gemv", QUANTISED},
    {"mul_mat_q_stream_k_fixup", .operation = "split_k_reduce", QUANTISED},
    {"mul_mat_f|mul_mat_f_ids|mul_mat_q#_?", .operation = "gemm", OWN_NAME},
    {"mul_mat_vec|mul_mat_vec_f", .operation = "gemv", .algorithm = "mul_mat_vec", OWN_NAME},
    {"mul_mat_vec_*|mul_mat_p021_*|dequantize_mul_mat_vec*", .operation = "gemv", OWN_NAME},
    {"flash_attn_combine_results|flash_attn_*stream_k_fixup*", .operation = "attention_combine",
     OWN_NAME},
    {"flash_attn_ext_*|flash_attn_tile*|flash_attn_vec*|flash_attn_mma_ext_*",
     .operation = "attention", OWN_NAME},
    {"quantize_q8_1|quantize_mmq_q8_1", .operation = "quantize_q8_1", OWN_NAME},
    {"cpy_f32_f16|cpy_flt|cpy_scalar", .operation = "cpy", .algorithm = "cpy", OWN_NAME},
    {"cpy_flt_*|cpy_scalar_*", .operation = "cpy", OWN_NAME},
    {"unary_op_kernel|k_bin_bcast", .read = read_elementwise},
    {0},
};

const struct library ggml_library = {.kernels = kernels};
