/* Digests as files. docs/digests.md gives the format. */
#ifndef ANALYZER_STORE_STORE_H
#define ANALYZER_STORE_STORE_H

#include "analyzer/digest/digest.h"
#include "analyzer/store/cbor.h"
#include "parser/input/input.h"

/* A new field needs no new version. One whose meaning changes does, with a new golden file. */
enum { DIGEST_VERSION = 1 };

/* The whole file, whose size does not grow with the run's length. The caller frees it. */
MUST_CHECK bool digest_write(byte_list *file, const struct digest *digest, struct error *err);

bool input_is_digest(const struct input *input);

enum digest_depth {
    DIGEST_WHOLE,
    DIGEST_HEADLINE, /* only its source, losses and the means of its steps; none to compare */
};

/* The digest is named as the input is. */
MUST_CHECK struct digest *digest_read(struct input *input, enum digest_depth depth,
                                      struct error *err);

#endif
