/* What a kernel does, worked out from its name in any tool's spelling. */
#ifndef ANALYZER_IDENTITY_IDENTITY_H
#define ANALYZER_IDENTITY_IDENTITY_H

#include "common/arena.h"

enum kernel_role {
    ROLE_OTHER,
    ROLE_MATRIX,     /* matrix products, convolutions and attention, where precision sets speed */
    ROLE_COLLECTIVE, /* NCCL and the like, whose time is mostly waiting for other ranks */
};

/* The type that the arithmetic runs in. */
enum precision {
    PRECISION_UNKNOWN,
    PRECISION_FP64,
    PRECISION_FP32,
    PRECISION_TF32,
    PRECISION_FP16,
    PRECISION_BF16,
    PRECISION_FP8,
    PRECISION_INT8,
};

enum tensor_cores {
    TENSOR_CORES_UNKNOWN,
    TENSOR_CORES_UNUSED,
    TENSOR_CORES_USED,
};

/* No string is NULL. They live in the arena given to identity_of. */
struct identity {
    const char *label;     /* short and readable: "where<float>", "gemm<tf32>" */
    const char *demangled; /* less any affix of the linker's; else the name itself */
    const char *spelling;  /* equal where two tools spell the very same kernel differently */
    const char *operation; /* "where", "gemm": related kernels always have the same one */
    const char *variant;   /* what tells it from its relatives: the launcher, tile or algorithm */
    enum kernel_role role;
    enum precision precision;
    enum tensor_cores tensor_cores;
    const struct identity_traits *traits; /* private: what identity_relate compares */
};

enum relation {
    RELATION_NONE,
    RELATION_FAMILY, /* another algorithm, tile or precision for the same operation */
    RELATION_SAME,   /* the same operation, data type, direction and meaning */
};

/* Takes any bytes, names cut short with an ellipsis included. Fails only for want of memory. */
MUST_CHECK bool identity_of(const char *name, struct arena *arena, struct identity *identity,
                            struct error *err);

/* Both are symmetric, and cheap enough to call for every pair with one operation. */
enum relation identity_relate(const struct identity *a, const struct identity *b);
/* From 0 to 1, to choose between several candidates with the same relation. */
double identity_likeness(const struct identity *a, const struct identity *b);
/*
 * Whether `cut` could be `whole` with its end cut off. A cut before the operation hides it, so this
 * can hold between kernels that are not related; their calls and times must then decide.
 */
bool identity_could_start(const struct identity *cut, const struct identity *whole);

const char *precision_name(enum precision precision);

#endif
