/* Users' own matrix kernels. They keep their names, but a change of precision matters to them. */
#include "analyzer/identity/library.h"

static const struct rule kernels[] = {
    {"*wmma*", ON_TENSOR_CORES, .read = read_own_kernel},
    {"*gemm*|*Gemm*|*GEMM*|*matmul*|*Matmul*|*MatMul*|*matMul*|*atrixMul*", .role = ROLE_MATRIX,
     .read = read_own_kernel},
    {0},
};

const struct library matrix_words_library = {.kernels = kernels};
