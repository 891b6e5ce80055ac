/* What identity_relate and identity_likeness compare. reading.h says what each field means. */
#ifndef ANALYZER_IDENTITY_TRAITS_H
#define ANALYZER_IDENTITY_TRAITS_H

#include <stdint.h>

#include "analyzer/identity/data_type.h"

enum { FINGERPRINT_WORDS = 4 };

/* Texts are kept as their hashes, which are 0 for an empty one. */
struct identity_traits {
    uint64_t spelling, operation, sense, algorithm, layout, variant;
    uint64_t function; /* the kernel's bare name */
    uint64_t unscoped; /* with its arguments but no namespaces, which Nsight Compute drops */
    const struct data_type *type;
    uint64_t signature; /* the template that gave the type, and how many types it has */
    uint64_t types;     /* those types */
    const char *tuning;
    uint64_t whole_tuning;
    unsigned long serial;
    bool cut, vague;
    uint64_t fingerprint[FINGERPRINT_WORDS]; /* a bit for each pair of neighbouring words */
};

#endif
