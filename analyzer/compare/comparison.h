/* Why B takes another time than A: what `diff` shows. docs/analysis.md gives the method. */
#ifndef ANALYZER_COMPARE_COMPARISON_H
#define ANALYZER_COMPARE_COMPARISON_H

#include "analyzer/compare/side.h"

enum metric {
    METRIC_AUTO, /* only as an option */
    METRIC_WALL,
    METRIC_GPU,
    METRIC_P99,
    METRIC_STARTUP,
    METRIC_ACTIVE, /* wall time less waiting */
    METRIC_COUNT,
};

struct comparison_options {
    enum metric metric;
    bool ignores_mix; /* the requests are known to differ */
    const struct parameters *parameters;
    double alpha;      /* the chance of a false alarm that an interval from runs allows; 0 for 5% */
    bool ran_in_turns; /* the nth runs of both sides are a round, and share the machine's drift */
};

/* The parts of the headline's change. */
enum term {
    TERM_PRICE,   /* the same work takes another time, on the GPU or the host */
    TERM_AMOUNT,  /* more or fewer calls for the same work, or work on one side only */
    TERM_MIX,     /* more of some types of step, and fewer of others */
    TERM_WAITING, /* long idle stretches that follow a clock or come at random, on both sides */
    TERM_COUNT,
};

/* From sure to less sure. */
enum match {
    MATCH_EXACT,
    MATCH_RENAMED,
    MATCH_FAMILY,
    MATCH_REGROUPED,
    MATCH_ADDED,
    MATCH_REMOVED,
};

/* What a match rests on, from sure to less sure. */
enum match_reason {
    REASON_NAME,
    REASON_SPELLING,
    REASON_IDENTITY,
    REASON_DIRECTION, /* of transfers */
    REASON_OPERATION,
    REASON_LAYER_NAMES,
    REASON_PLACE,
    REASON_SITE,
    REASON_OPERATOR,
};

/* Where a difference lies, at the comparison's confidence. NAN where the noise is unknown. */
struct interval {
    double low, high;
};

struct pair_side {
    const uint32_t *members; /* the costliest first */
    size_t count;
    double ns, calls;              /* a step */
    double total_ns;               /* in a run, start-up included */
    const struct shape_use *shape; /* the main one; NULL where unknown */
};

/* Kernels, layers or transfers of A, with those of B that do the same work. */
struct pair {
    enum work_kind kind;
    enum match match;
    enum match_reason reason;
    struct pair_side of[SIDE_COUNT];
    bool is_one_shape;    /* split from the name's other launch shapes, which did not change */
    bool is_other_shapes; /* those others */
    bool is_compared;     /* false where it is no part of the headline */
    bool changed;
    struct interval
        interval; /* corrected for the number of pairs; NAN too for one too small to test */
};

enum cause_subject {
    CAUSE_PAIR,
    CAUSE_IDLE,
    CAUSE_OVERLAP,
    CAUSE_UPLOADS, /* of a benchmark's query */
    CAUSE_DOWNLOADS,
    CAUSE_MIX,
    CAUSE_UNLISTED,
    CAUSE_SHORT_GAPS, /* all the idle time that is not waiting */
    CAUSE_REST,       /* GPU time that the source does not itemise */
};

struct cause {
    enum cause_subject subject;
    const char *kind; /* as in the JSON */
    enum owner owner; /* of idle time */
    int64_t ns[SIDE_COUNT];
    int64_t delta_ns;
    bool changed;
    const struct pair *pair; /* NULL for any other subject */
};

enum verdict {
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_SAME,
    VERDICT_INCONCLUSIVE,
};

/* Why a verdict is inconclusive. */
enum doubt {
    DOUBT_NONE,
    DOUBT_NO_TIMINGS,
    DOUBT_NO_GPU_WORK,
    DOUBT_UNLIKE_STEPS,
    DOUBT_NOISE,
    DOUBT_ONE_RUN, /* the change is on the host, and processes differ by as much */
    DOUBT_TRACING,
    DOUBT_INPUT,    /* the requests differ, and so may the kernels that follow their size */
    DOUBT_PARTIAL,  /* the change is in what a table leaves out, or cannot tell from start-up */
    DOUBT_EXCLUDED, /* the headline is the same, but much changed beside it */
    DOUBT_MIX,
    DOUBT_WAITING,
};

/* A large change that is no part of the headline. */
struct excluded {
    enum {
        EXCLUDED_NONE,
        EXCLUDED_RARE_KERNEL,
        EXCLUDED_TRANSFERS,
        EXCLUDED_ENQUEUE,
        EXCLUDED_WAITING,
        EXCLUDED_PAUSES,   /* within a paced program's steps, or stalls between them */
        EXCLUDED_EPILOGUE, /* host work and copies after the loop */
        EXCLUDED_STARTUP,  /* kernels that both sides run there */
    } kind;
    double delta_ns;         /* a step */
    const struct pair *pair; /* of the kernel */
};

struct comparison {
    struct side sides[SIDE_COUNT];
    const struct parameters *parameters;
    enum work_basis basis;
    bool inputs_differ; /* they vary in size, and no size is common to all runs */
    bool ignores_mix;
    double alpha;
    enum metric metric;
    bool metric_was_asked;
    bool by_step;
    bool is_paced;

    int64_t ns[SIDE_COUNT];     /* the headline; UNKNOWN where a side has no timings */
    int64_t mix_ns[SIDE_COUNT]; /* the part of that which a common mix of steps would not have */
    int64_t terms[TERM_COUNT];  /* they add up to the headline's difference exactly */
    struct interval interval;   /* of price and amount together */
    double allowance_ns;        /* how much of those may not be the program's doing */
    enum verdict verdict;
    enum doubt doubt;
    struct excluded excluded;
    const struct run_info *stray_run; /* a repeat unlike the typical one of its side; or NULL */
    bool programs_differ;
    bool work_vanished; /* most of A's kernels are missing from B, which is not known to be faster
                           for it */

    ARRAY(struct pair) pairs;   /* largest change first */
    ARRAY(struct cause) causes; /* they add up to the headline's difference exactly */
    struct arena arena;
};

/* `digests` holds A's and B's, at least one each. They must outlive the comparison. */
MUST_CHECK struct comparison *comparison_new(const struct digest_set digests[SIDE_COUNT],
                                             const struct comparison_options *options,
                                             struct error *err);
void comparison_free(struct comparison *comparison);

enum gate {
    GATE_PASSED,
    GATE_FAILED,
    GATE_CANNOT_TELL,
};

/* Whether B is slower than A by more than the share `limit`. */
enum gate comparison_gate(const struct comparison *comparison, double limit);

/* B's headline less A's, and the smaller of the two, of which limits are shares; or NAN. */
double comparison_delta_ns(const struct comparison *comparison);
double comparison_base_ns(const struct comparison *comparison);
/* Price and amount together: the change that the verdict is about. */
double comparison_judged_ns(const struct comparison *comparison);
/* The confidence of the intervals: 0.99 from steps, and as a rule 0.95 from runs. */
double comparison_confidence(const struct comparison *comparison);
bool comparison_has_repeats(const struct comparison *comparison);
bool both_are(const struct comparison *comparison, enum source source);

/* A pair's costliest member on one side; NULL where it has none there. */
const struct member *pair_lead(const struct comparison *comparison, const struct pair *pair,
                               int side);

/* Its costliest on B, or on A where B has none. */
const struct member *pair_latest_lead(const struct comparison *comparison, const struct pair *pair);

/* A fact of a side's typical run; or NULL. */
const char *comparison_fact(const struct comparison *comparison, int side, const char *key);
/* False where either side lacks it. */
bool fact_differs(const struct comparison *comparison, const char *key);

static inline double pair_delta_ns(const struct pair *pair)
{
    return pair->of[SIDE_B].ns - pair->of[SIDE_A].ns;
}

const char *metric_name(enum metric metric);
const char *term_name(enum term term);
const char *match_name(enum match match);
const char *verdict_name(enum verdict verdict);
/* NULL for none. */
const char *doubt_name(enum doubt doubt);

#endif
