/* Many runs as one CSV table, with a row for each part of each run's step. See docs/fleet.md. */
#ifndef CLI_EXPORT_TIDY_H
#define CLI_EXPORT_TIDY_H

#include <stdio.h>

#include "analyzer/digest/digest.h"

/* Zero all but `out` to begin. */
struct tidy_table {
    FILE *out;
    struct digest_set units; /* the first of each group of runs whose steps are the same work */
};

void tidy_begin(struct tidy_table *table);
/* Takes the digest over, also if it fails. */
MUST_CHECK bool tidy_add(struct tidy_table *table, struct digest *digest, struct error *err);
void tidy_free(struct tidy_table *table);

#endif
