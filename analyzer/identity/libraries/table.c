#include "analyzer/identity/library.h"

extern const struct library attention_library;
extern const struct library compilers_library;
extern const struct library cub_library;
extern const struct library cublas_library;
extern const struct library cudnn_library;
extern const struct library cupy_library;
extern const struct library cutlass_library;
extern const struct library ggml_library;
extern const struct library kokkos_library;
extern const struct library matrix_words_library;
extern const struct library mxnet_library;
extern const struct library nccl_library;
extern const struct library onnxruntime_library;
extern const struct library pytorch_library;
extern const struct library rocm_library;
extern const struct library tensorflow_library;
extern const struct library tensorrt_library;
extern const struct library thrust_library;
extern const struct library triton_library;
extern const struct library vllm_library;
extern const struct library xla_library;

/* Where two could claim a name, the one with the narrower patterns comes first. */
const struct library *const kernel_libraries[] = {
    &triton_library,       &nccl_library,
    &attention_library,    &pytorch_library,
    &tensorrt_library,     &cudnn_library,
    &cublas_library,       &cutlass_library,
    &cub_library,          &thrust_library,
    &xla_library,          &tensorflow_library,
    &onnxruntime_library,  &mxnet_library,
    &cupy_library,         &ggml_library,
    &vllm_library,         &kokkos_library,
    &rocm_library,         &compilers_library,
    &matrix_words_library, NULL,
};
