/* What has been learnt from a name so far. Rules fill it in, and identity.c keeps the result. */
#ifndef ANALYZER_IDENTITY_READING_H
#define ANALYZER_IDENTITY_READING_H

#include "analyzer/identity/data_type.h"
#include "analyzer/identity/name/pattern.h"
#include "analyzer/identity/name/phrase.h"
#include "analyzer/identity/name/syntax.h"

struct reading {
    const char *demangled;
    const struct term *kernel;
    const struct term *subject; /* what says the operation: the kernel, or a functor within it */
    const struct term *lambda;  /* the subject's lambda that does the work, or NULL */
    const char *name;           /* the subject's, or its scope's where that says nothing */

    /* Kernels that differ in one of these are unrelated. An empty sense agrees with any. */
    struct phrase operation;
    struct phrase sense;

    /* Kernels that differ in one of these are only of one family. */
    const struct data_type *type; /* NULL agrees with any */
    const struct term *typed_by;  /* the term that gave it; its other types count too */
    struct phrase algorithm;
    struct phrase tuning; /* template values; a list that only grew at its end agrees */

    /* These only help to choose between candidates. */
    struct phrase layout;
    unsigned long serial;

    struct phrase label; /* without the type; the operation if left empty */
    struct phrase variant;
    bool own_name; /* the label is the kernel's own name, with the type if that is wanted */
    bool vague;    /* a launcher whose functor is missing, which could be doing anything */
    enum kernel_role role;
    enum tensor_cores tensor_cores;
};

/* Fills in all but `demangled` and `kernel`, which the caller sets. */
void read_kernel(struct reading *reading);

/*
 * Steps that rules share (readers.c).
 */

/* Adds the words of `name` that say something: "GeluCUDAKernelImpl" gives "gelu". */
void add_stem(struct phrase *phrase, const char *name);
/* As add_stem, less the words that only say how the work is done: "tiled", "v2", "fp16". */
void add_operation(struct phrase *phrase, const char *name);
/* Adds the numbers in a list of arguments, other than 0 and 1, which may be flags. */
void add_sizes(struct phrase *phrase, const struct term *list);

/* Adds the first three numbers in a list, which may be wrapped as in cute::C<64>: "128x64x32". */
void add_tile(struct phrase *phrase, const struct term *list);

/* A kernel that no table knows. It keeps its own name. */
void read_own_kernel(struct reading *reading);
/* Likewise, but the rule's operation and algorithm stand, which relate it to other kernels. */
void read_own_name(struct reading *reading);
/* A generated name whose numbers count kernels or lines, and shift between builds. */
void read_numbered(struct reading *reading);
/* A name that spells out type, tile and layout: "ampere_sgemm_128x64_tn" (libraries/tiled.c). */
void read_tiled(struct reading *reading);

#endif
