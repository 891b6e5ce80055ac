/* Everything that can be said about one run: what `report` shows, and what `diff` starts from. */
#ifndef ANALYZER_DIGEST_DIGEST_H
#define ANALYZER_DIGEST_DIGEST_H

#include "analyzer/account/idle.h"
#include "analyzer/digest/contexts.h"
#include "analyzer/digest/run_info.h"
#include "analyzer/digest/typical_step.h"
#include "analyzer/plan/options.h"
#include "analyzer/plan/steps.h"

enum pace {
    PACE_BUSY, /* it seldom waits, and little: a free-running loop, or a service under load */
    PACE_OWN,
    PACE_CLOCK, /* a camera or a timer */
    PACE_REQUESTS,
};

/* Steady steps that launch the same kernels, on as much input. */
struct step_type {
    size_t count;
    double input_bytes;
    double *means; /* of each measure, for one such step */
};

/* The requests of a thread that runs a loop of its own. */
struct thread_loop {
    uint32_t thread;       /* as in its steps */
    uint32_t number;       /* the thread's ID */
    const char *label;     /* of its costliest kernel */
    double launches;       /* a request */
    struct timing latency; /* from a request's first launch to the end of its GPU work */
};

/* Steady steps that take several times as long as is usual for their type. */
struct stalls {
    size_t count;
    double excess_ns, idle_ns; /* in all: beyond the usual, and the part of that the GPU idled */
    double longest_ns;
    size_t first_step, longest_step; /* counted from 1 */
    double first_at_ns;              /* after the run's first event */
    struct place place;              /* of the launch that ended the longest one's longest gap */
    enum thread_activity activity;   /* of the host; `place` is then where its readings were */
};

/* What a step is, by its median. */
struct step_contents {
    double launches, waits;
    const char *function; /* the innermost of the user's own that holds its launches; or NULL */
};

struct startup {
    bool is_known;
    double ns;             /* from the first CUDA call to the steady state; NAN for a summary */
    double before_cuda_ns; /* from the start of the process to that call; or NAN */
    double jit_ns;
    struct profile profile; /* of `ns`, as one step; a timeline has it even if not known */
};

/* The copies of a steady step whose time goes to one recoverable cost. */
struct copy_tally {
    double calls, bytes, ns;
    double upload_ns;
};

/* Why digests that were planned one by one cannot be held against each other. */
enum mismatch {
    MISMATCH_NONE,
    MISMATCH_STEPS,   /* are other work */
    MISMATCH_STRETCH, /* the part that all runs have would give another answer */
    MISMATCH_LANE,    /* one that is not described changed most */
};

/* A field that a file should keep needs a line in analyzer/store/fields.c. */
struct digest {
    struct run_info info;
    enum source source;
    enum mismatch mismatch;
    struct tables tables;
    struct selection_options selection; /* these two as the user gave them */
    const char *step_name;

    /* Without steps, the whole run is taken as one. Counts are UNKNOWN where a source lacks them.
     */
    bool has_steps;
    int64_t step_count, warmup_count, steady_count;
    double work;             /* in the steady steps: every mean is a total divided by this */
    enum work_basis basis;   /* on which that is equal work to the other runs' of its plan */
    struct timing step_time; /* of the steady steps; for a benchmark, their GPU time */
    double p99_error_ns;     /* the standard error of step_time.p99; or NAN */
    double drift;     /* how much longer the last steps are than the first, as a share; or 0 */
    double wander_ns; /* the standard deviation of the median step between sixths of the run */
    enum pace pace;
    bool is_stored;
    struct profile profile;
    bool hides_graphs;   /* a summary that counts their launches, and leaves out their work */
    struct profile tail; /* of the slowest steps, if asked for */
    struct startup startup;

    /* These need a timeline. They describe the slowest lane, which gives the headline. */
    struct lane_summary *lanes;
    size_t lane_count, slowest_lane;
    bool lane_was_chosen; /* by a diff, in place of the slowest */
    struct steps steps;
    struct step_contents contents;
    struct step_type *types;
    size_t type_count, main_type; /* the latter has the most time */
    /* None unless there are several. Thread IDs change between runs, so they go by launches. */
    struct thread_loop *loops;
    size_t loop_count;
    struct stalls stalls;
    size_t beyond_count; /* steps after the compared stretch, and their mean */
    double beyond_ns;
    struct typical_step typical;
    struct contexts contexts;
    struct blamed_places places[RECOVERABLE_COUNT];
    struct copy_tally copies[RECOVERABLE_COUNT];
    double *work_calls, *work_ns;           /* a step, for each work */
    double graph_launches, graphed_kernels; /* a step; a whole graph counts as one kernel */
    double launch_call_ns;                  /* or NAN */

    struct arena arena;
};

void digest_free(struct digest *digest);

/* Copies the kernels' evidence from another run of the same program, but none of its timings. */
MUST_CHECK bool digest_take_evidence(struct digest *digest, const struct digest *deep,
                                     struct error *err);

/* Repeats of one program. The set owns them. */
struct digest_set {
    struct digest **items;
    size_t count, capacity;
};

void digest_set_free(struct digest_set *set);

/* Wall time where the source has it, else GPU time: what shares are shares of. */
double digest_step_ns(const struct digest *digest);
/* The GPU that the step figures are of. Its numbers are 0 where unknown. */
const struct device_info *digest_device(const struct digest *digest);
/* False where its plan found several of its steps to be as much work as one of another run's. */
static inline bool digest_step_is_unit(const struct digest *digest)
{
    return fabs(digest->work - (double)digest->steady_count) < 0.5;
}

static inline bool digest_is_paced(const struct digest *digest)
{
    return digest->pace == PACE_CLOCK || digest->pace == PACE_REQUESTS;
}

/* Whether a summary's row of uploads fits no whole number a step, so that some are start-up's. */
bool digest_mixes_uploads(const struct digest *digest, const struct item *item);
/* Whether it is known that no kernel ran. */
bool digest_lacks_gpu_work(const struct digest *digest);
/* All the calls of one kind together. Its count is 0 where there are none. */
struct timing digest_api_total(const struct digest *digest, enum api_kind kind);

#endif
