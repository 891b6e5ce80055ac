/* The tracers that can be asked for a capture, in a process and its descendants. */
#ifndef CLI_CAPTURE_TARGETS_H
#define CLI_CAPTURE_TARGETS_H

#include "common/array.h"
#include "common/mailbox.h"

struct target {
    unsigned pid;
    int descriptor;
    struct mailbox *mailbox;
    bool is_finished;
};

/* All zeroes is empty. */
struct targets {
    ARRAY(struct target) all;
};

/* Finds at least one, and reserves their mailboxes until targets_free. */
MUST_CHECK bool targets_find(struct targets *targets, unsigned pid, struct error *err);
void targets_free(struct targets *targets);

#endif
