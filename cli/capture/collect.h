/* Asks tracers for a capture, and copies what they send. */
#ifndef CLI_CAPTURE_COLLECT_H
#define CLI_CAPTURE_COLLECT_H

#include <stdio.h>

#include "cli/capture/targets.h"

/*
 * Makes one run of all targets. One that fails gets a notice, and the call fails if nothing came.
 * `duration_ns` is 0 where the user gave none.
 */
MUST_CHECK bool collect_capture(struct targets *targets, int64_t duration_ns, FILE *out,
                                struct error *err);

#endif
