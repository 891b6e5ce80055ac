/* Compilers that name a kernel after the user's function and a line or serial number. */
#include <stdlib.h>

#include "analyzer/identity/library.h"
#include "analyzer/identity/name/demangle.h"
#include "common/text.h"

/* "__omp_offloading_31_18a80bc__Z5solvePd_l42": device and file IDs, function, line. */
static void read_openmp(struct reading *reading)
{
    const char *start = reading->name;
    struct phrase word;
    for (int field = 0; field < 4; field++)
        next_word(&start, AT_PUNCTUATION, &word);
    start += *start == '_';
    const char *line = NULL;
    for (const char *at = start; (at = strstr(at, "_l")); at++)
        if (is_digit(at[2]))
            line = at;
    struct phrase function = {0};
    phrase_add_bytes(&function, start, line ? (size_t)(line - start) : strlen(start));
    phrase_clear(&reading->operation);
    demangle_start(function.text, &reading->operation);
    const char *name = reading->operation.length ? reading->operation.text : function.text;
    phrase_clear(&reading->label);
    phrase_add_bytes(&reading->label, name, strcspn(name, "<"));
    if (!reading->label.length)
        phrase_set(&reading->label, "omp_target");
    reading->operation = reading->label;
    reading->algorithm = function;
    phrase_clear(&reading->variant);
    if (line) {
        reading->serial = strtoul(line + 2, NULL, 10);
        phrase_join(&reading->label, ":", line + 2);
        phrase_set(&reading->variant, "line");
        phrase_join(&reading->variant, " ", line + 2);
    }
}

/*
 * "solve__FILE_Grids_jl_src_columns_jl_L369": function, path, line. The folders differ between
 * checkouts, and nothing parts them from the file's name, so only its last word counts.
 */
static void read_located(struct reading *reading)
{
    const char *path = strstr(reading->name, "_FILE_"), *line = strrchr(reading->name, 'L') + 1;
    struct phrase function = {0}, word, last[3] = {0}; /* the file, its extension and the line */
    size_t length = (size_t)(path - reading->name);
    phrase_add_bytes(&function, reading->name, length - (length > 0 && path[-1] == '_'));
    while (next_word(&path, AT_PUNCTUATION, &word)) {
        memmove(last, last + 1, 2 * sizeof *last);
        last[2] = word;
    }
    reading->sense = last[0];
    phrase_join(&reading->sense, ".", last[1].text);
    reading->label = reading->operation = function.length ? function : reading->sense;
    reading->algorithm = reading->operation;
    reading->serial = strtoul(line, NULL, 10);
    phrase_set(&reading->variant, "line");
    phrase_join(&reading->variant, " ", line);
}

/* Warp: "integrate_3f2a9c1e_cuda_kernel_forward". The hash changes with the source. */
static void read_warp(struct reading *reading)
{
    const char *suffix = strstr(reading->name, "_cuda_kernel_");
    enum { DIGITS = 8 };
    if (suffix - reading->name < DIGITS + 2 || suffix[-DIGITS - 1] != '_' ||
        strspn(suffix - DIGITS, "0123456789abcdef") != DIGITS) {
        read_own_kernel(reading);
        return;
    }
    phrase_clear(&reading->label);
    phrase_add_bytes(&reading->label, reading->name, (size_t)(suffix - reading->name) - DIGITS - 1);
    phrase_add(&reading->label, text_ends_with(suffix, "backward") ? "_backward" : "");
    reading->algorithm = reading->operation = reading->label;
    phrase_clear(&reading->variant);
}

static const struct rule kernels[] = {
    {"*_FILE_*_L#", .read = read_located},
    {"*_cuda_kernel_forward|*_cuda_kernel_backward", .read = read_warp},
    {"__omp_offloading_*_l#*", .read = read_openmp},
    /* OpenACC and OpenMP in NVIDIA's, GCC's and Cray's compilers */
    {"*_#_gpu|*_#_gpu_*red|nvkernel_*|*_omp_fn?#|*$ck_L#*", .read = read_numbered},
    /* Julia, Numba, nvFuser, TVM and Taichi */
    {"julia_*_#|ptxcall_*_#|*$#|nvfuser_*|tvmgen_*|fused_*_kernel#|*_c#_#_kernel_#_*",
     .read = read_numbered},
    {"kernel#", .with = "*CudaCodeGen::*", .read = read_numbered},
    {0},
};

const struct library compilers_library = {.kernels = kernels};
