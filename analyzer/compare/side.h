/* One side of a comparison: a run, or repeats of it, taken together. */
#ifndef ANALYZER_COMPARE_SIDE_H
#define ANALYZER_COMPARE_SIDE_H

#include "analyzer/digest/digest.h"

enum { SIDE_A, SIDE_B, SIDE_COUNT };

/* An item that at least one of the side's runs has. */
struct member {
    const struct item *item;
    const struct digest *digest; /* the first that has it */
};

struct repeat {
    const struct digest *digest;
    uint32_t *member_of_item;
    struct profile balanced; /* the digest's, with the mix of steps that all runs have in common */
    double lone_idle_ns;     /* of that, idle in steps that come once or begin a request */
};

struct side {
    struct repeat *repeats;
    size_t repeat_count;
    bool ran_in_turns;
    /* The run of median speed. It gives the details that cannot be pooled, never a figure. */
    const struct digest *typical;
    ARRAY(struct member) members; /* the typical run's items come first, in their order */
    unsigned holds;               /* what all of its runs hold */
    enum source source;           /* likewise, the poorest */
    struct profile steady;        /* balanced, over the members */
    struct profile startup;
    struct profile profile; /* the part that the metric compares */
};

enum profile_part {
    PART_STEADY,
    PART_TAIL, /* the slowest steps, scaled to the 99th percentile */
    PART_STARTUP,
};

MUST_CHECK bool side_init(struct side *side, const struct digest_set *digests, struct arena *arena,
                          struct error *err);
/* With several runs, each run's mean is one sample. */
MUST_CHECK bool side_profile(const struct side *side, enum profile_part part,
                             struct profile *profile, struct arena *arena, struct error *err);
/* The mean of a measure over its runs, as they ran. */
double side_mean_as_run(const struct side *side, size_t measure);
/* What stalls add to a step, on average over its runs. */
double side_stalls_ns(const struct side *side);
/* The mean over the requests of all threads with loops of their own; 0 where there are none. */
double side_latency_ns(const struct side *side);
void side_free(struct side *side);

bool side_lacks_gpu_work(const struct side *side);
/* Whether the two sides launch something about as often. */
bool calls_are_balanced(double a, double b);

static inline const char *side_letter(int side)
{
    return side == SIDE_A ? "A" : "B";
}

#endif
