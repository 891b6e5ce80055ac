/* The file that `record` has its command write. While it is claimed, another `record` is refused.
 */
#ifndef CLI_LAUNCH_CLAIM_H
#define CLI_LAUNCH_CLAIM_H

#include <stdint.h>

#include "common/error.h"

/* Fails for a file that holds something, unless `force`. */
MUST_CHECK bool claim_check(const char *path, bool force, struct error *err);

/*
 * Makes the file if need be, and gives the descriptor that holds the claim until it is closed, or
 * -1. An old trace stays until the tracer has something to put in its place.
 */
MUST_CHECK int claim_file(const char *path, bool force, struct error *err);

enum claim_content { CLAIM_EMPTY, CLAIM_OLD, CLAIM_RECORDED };

/* A device or a pipe counts as recorded. */
enum claim_content claim_content(const char *path, uint64_t run);

#endif
