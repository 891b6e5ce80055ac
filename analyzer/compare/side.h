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

/* How much each kind of step counts in a run's mean step. All zeroes takes them as they came. */
struct mix {
    double weights[MOST_STEP_KINDS];
};

struct repeat {
    struct plan_options options;
    struct digest *digest;
    uint32_t *member_of_item;
    struct mix mix;
};

struct side {
    struct repeat *repeats;
    size_t repeat_count;
    const struct digest *first;   /* speaks for the side where only one run can */
    ARRAY(struct member) members; /* the first run's items come first, in their order */
    unsigned holds;               /* what all of its runs hold */
    enum source source;           /* likewise, the poorest */
    struct profile steady;        /* over the members */
    struct profile profile;       /* the part that the metric compares */
    double unpaired_share;        /* of its time, in kinds of step that the other side lacks */
};

enum profile_part {
    PART_STEADY,
    PART_TAIL, /* the slowest steps, scaled to the 99th percentile */
    PART_STARTUP,
};

MUST_CHECK bool side_analyse(struct side *side, const struct run_set *runs,
                             const struct plan_options *options, struct error *err);
/* Analyses one run anew, after a change to its options. The members must then be listed again. */
MUST_CHECK bool side_reanalyse(struct side *side, struct repeat *repeat, struct error *err);
MUST_CHECK bool side_list_members(struct side *side, struct arena *arena, struct error *err);
/* With several runs, each run's mean is one sample. */
MUST_CHECK bool side_profile(const struct side *side, enum profile_part part,
                             struct profile *profile, struct arena *arena, struct error *err);
void side_free(struct side *side);

bool side_lacks_gpu_work(const struct side *side);
/* Whether the two sides launch something about as often. */
bool calls_are_balanced(double a, double b);

static inline const char *side_letter(int side)
{
    return side == SIDE_A ? "A" : "B";
}

#endif
