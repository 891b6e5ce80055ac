/* A step's time, or its change, by operator, module, function or package: a fold of the contexts.
 */
#ifndef ANALYZER_BREAKDOWN_BREAKDOWN_H
#define ANALYZER_BREAKDOWN_BREAKDOWN_H

#include "analyzer/compare/comparison.h"

enum level {
    LEVEL_AUTO, /* only as an option */
    LEVEL_KERNEL,
    LEVEL_OPERATOR,
    LEVEL_MODULE,
    LEVEL_FUNCTION,
    LEVEL_PACKAGE,
    LEVEL_COUNT,
};

/* A report has only side A. */
struct breakdown_row {
    double ns[SIDE_COUNT];
    double error_ns; /* the standard error that sampling adds to their difference */
    bool changed;
    /*
     * The leaf that tells most about the row, on its slower side, and the node above it that names
     * the row. That is NULL for the time that has no name at this level.
     */
    const struct context *leaf, *subject;
    double like_leaf_share; /* of the difference, in leaves that do the same */
    double line_share;      /* in those of them that are at its line too */
};

struct breakdown {
    enum level level;
    struct breakdown_row *rows; /* those that changed, then the others; each the largest first */
    size_t count;               /* 0 where the runs cannot tell */
};

/* The rows live in the arena, and point into the digests. */
MUST_CHECK bool breakdown_of_run(struct breakdown *breakdown, const struct digest *digest,
                                 enum level level, struct arena *arena, struct error *err);
MUST_CHECK bool breakdown_of_diff(struct breakdown *breakdown, const struct comparison *comparison,
                                  enum level level, struct arena *arena, struct error *err);

/* At the level that explains the change in the fewest rows. It has none if that is LEVEL_KERNEL. */
MUST_CHECK bool breakdown_that_explains(struct breakdown *breakdown,
                                        const struct comparison *comparison, struct arena *arena,
                                        struct error *err);

static inline double row_delta_ns(const struct breakdown_row *row)
{
    return row->ns[SIDE_B] - row->ns[SIDE_A];
}

/* The native library that an idle leaf was in, where that is not the C library; or NULL. */
const struct context *context_library(const struct context *leaf);

const char *level_name(enum level level);

/* Waits for the GPU, or copies, that B makes more often than A. */
struct more_calls {
    double calls[SIDE_COUNT]; /* a step */
    const struct context
        *leaf; /* of B, where most of the new ones are; NULL if there are no more */
};

/* `kind` is CONTEXT_WAIT, or CONTEXT_WORK for copies. */
MUST_CHECK bool find_more_calls(struct more_calls *more, const struct comparison *comparison,
                                enum context_kind kind, struct error *err);

#endif
