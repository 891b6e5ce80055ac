/* What the host was doing while the GPU idled. */
#ifndef ANALYZER_ACCOUNT_IDLE_H
#define ANALYZER_ACCOUNT_IDLE_H

#include "analyzer/digest/profile.h"
#include "analyzer/tables/selection.h"

/* A run's calls, threaded so that a gap can be traced back from the launch that ends it. */
struct host_view {
    const struct run *run;
    bool dla_is_active; /* so a wait may be for work that CUPTI cannot see */
    uint32_t *previous; /* on the same thread, without trivial and nested calls */
    int64_t launch_ns;  /* how long a launch call usually takes; UNKNOWN with none */
    int64_t
        long_stretch_ns; /* from this on, host time is work and not the way to the next launch */
};

MUST_CHECK bool host_view_make(struct host_view *view, const struct selection *selection,
                               struct error *err);
void host_view_free(struct host_view *view);

struct idle_span {
    int64_t start, end;
    enum owner owner;
};

typedef ARRAY(struct idle_span) idle_spans;

struct idle_split {
    int64_t ns[OWNER_COUNT];
    int64_t in_next_call; /* the part of ns spent in the launching call itself */
    /* Calls on the launching thread, or NO_ID. */
    uint32_t draining_wait; /* a wait that was under way when the idling began */
    uint32_t wait;          /* any wait that ended in the gap */
    uint32_t longest_allocation;
    uint32_t before_longest_stretch, after_longest_stretch;
};

/* Shares out the gap from `start` to `end`, which `next_call` ends. `spans` may be NULL. */
MUST_CHECK bool idle_split_gap(struct idle_split *split, const struct host_view *view,
                               int64_t start, int64_t end, uint32_t next_call, idle_spans *spans,
                               struct error *err);

#endif
