/* Gives every nanosecond of a lane's steps its one owner, and charges what a fix could recover. */
#ifndef ANALYZER_ACCOUNT_SWEEP_H
#define ANALYZER_ACCOUNT_SWEEP_H

#include "analyzer/account/batches.h"
#include "analyzer/account/blame.h"
#include "analyzer/account/idle.h"

/* Idle time of one step. */
struct step_idle {
    int64_t long_ns; /* in long stretches */
    int64_t longest_ns;
    uint32_t next_call; /* that ended the longest */
};

struct sweep_output {
    struct batches *batches;
    struct blame *blame; /* may be NULL */
    idle_spans *spans;   /* may be NULL; gets the idle time of this one step: */
    size_t span_step;
    struct step_idle *idle; /* may be NULL; one for each step */
};

MUST_CHECK bool sweep_lane(const struct lane *lane, const struct host_view *host,
                           const struct sweep_output *output, struct error *err);

/* Which cost a copy's time goes to, leaving aside that reading back a scalar can be a stall. */
enum recoverable cost_of_copy(const struct work *work);

#endif
