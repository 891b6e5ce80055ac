/* Runs the shell commands of `compare`, and keeps their output back unless one fails. */
#ifndef CLI_ROUNDS_RUNNER_H
#define CLI_ROUNDS_RUNNER_H

#include <limits.h>

#include "parser/model/run.h"

struct runner {
    const char *folder; /* where traces are kept; or NULL */
    char scratch[PATH_MAX], log[PATH_MAX];
};

enum run_outcome {
    RUN_DONE,
    RUN_INTERRUPTED,
    RUN_FAILED, /* the command did, and its output has been shown */
    RUN_ERROR,  /* cudelta did */
};

/* Makes the folder. It must hold no earlier traces, unless `replaces`. From now on Ctrl-C only
 * interrupts. Close the runner even after a failure. */
MUST_CHECK bool runner_open(struct runner *runner, const char *folder, bool replaces,
                            struct error *err);
void runner_close(struct runner *runner);
bool runner_was_interrupted(void);

/* Both set `err` for RUN_FAILED and RUN_ERROR. */
enum run_outcome runner_run(struct runner *runner, const char *command, struct error *err);
/* Records run `number` of a side, from 1, into `runs`. Number 0 is the one with --deep. */
enum run_outcome runner_record(struct runner *runner, const char *command, int side,
                               unsigned number, struct run_set *runs, struct error *err);

#endif
