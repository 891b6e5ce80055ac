/* The loop of `compare`: a run of each side, a look at all runs so far, and so on. */
#ifndef CLI_ROUNDS_ROUNDS_H
#define CLI_ROUNDS_ROUNDS_H

#include "cli/diff_options.h"
#include "cli/inputs.h"
#include "cli/rounds/runner.h"

struct rounds_options {
    const char *commands[SIDE_COUNT]; /* NULL for a side whose runs are saved */
    const char *prepares[SIDE_COUNT]; /* run before each of its runs; or NULL */
    unsigned warmups, most_rounds;
    int64_t most_ns;
    bool may_go_deep;
};

struct rounds {
    const struct rounds_options *options;
    const struct diff_options *diff;
    struct runner runner;
    struct inputs sides[SIDE_COUNT]; /* the caller loads the saved ones */
    struct rounds_summary summary;
    struct comparison *comparison; /* NULL if it was interrupted before each side had a run */
};

/* An interruption is RUN_DONE, and shows in the summary. */
enum run_outcome rounds_play(struct rounds *rounds, struct error *err);
void rounds_free(struct rounds *rounds);

#endif
