/* Everything that can be said about one run: what `report` shows, and what `diff` starts from. */
#ifndef ANALYZER_DIGEST_DIGEST_H
#define ANALYZER_DIGEST_DIGEST_H

#include "analyzer/account/idle.h"
#include "analyzer/digest/run_info.h"
#include "analyzer/digest/typical_step.h"
#include "analyzer/steps/steps.h"

struct plan_options {
    struct selection_options selection;
    const char *step_name; /* or NULL */
    /* A diff sets these, to have both sides cut alike. */
    size_t wanted_steps;
    size_t wanted_lane; /* its index plus one; 0 for the slowest */
    bool from_totals;   /* take a timeline as if it were a summary */
    bool whole_run;
    bool wants_tail;
};

static inline struct plan_options plan_defaults(void)
{
    return (struct plan_options){.selection = {.from = UNKNOWN, .to = UNKNOWN}};
}

enum source {
    SOURCE_NONE, /* no GPU timings: only samples, facts or API calls, or no work at all */
    SOURCE_TIMELINE,
    SOURCE_SUMMARY,
    SOURCE_BENCHMARK, /* trtexec's queries or layers */
};

enum pace {
    PACE_OWN,
    PACE_CLOCK, /* a camera or a timer */
    PACE_REQUESTS,
};

/* Times are means for a step; for the whole run where the lane has no steps. */
struct lane_summary {
    uint32_t process, device;
    size_t step_count;
    double wall_ns, gpu_ns, collective_ns;
    uint64_t signature; /* equal for lanes of a run that launch the same kernels */
};

struct step_kind {
    size_t count;
    struct profile profile;
    /* A steady step of median length. */
    size_t typical;
    const uint32_t *typical_ops; /* in launch order */
    size_t typical_op_count;
};

struct startup {
    bool is_known;
    double ns;             /* from the first CUDA call to the steady state; NAN for a summary */
    double before_cuda_ns; /* from the start of the process to that call; or NAN */
    double jit_ns;
    struct profile profile; /* of `ns`, as one step */
};

/* The copies of a steady step whose time goes to one recoverable cost. */
struct copy_tally {
    double calls, bytes, ns;
    double upload_ns;
};

struct digest {
    const struct run *run;
    struct run_info info;
    enum source source;
    struct tables tables;

    /* Without steps, the whole run is taken as one. Counts are UNKNOWN where a source lacks them.
     */
    bool has_steps;
    int64_t step_count, warmup_count, steady_count;
    struct timing step_time; /* of the steady steps; for a benchmark, their GPU time */
    int64_t step_vigintiles[VIGINTILE_COUNT]; /* of a timeline's */
    double p99_error_ns;                      /* the standard error of step_time.p99; or NAN */
    double drift;     /* how much longer the last steps are than the first, as a share; or 0 */
    double wander_ns; /* the standard deviation of the median step between sixths of the run */
    enum pace pace;
    struct profile profile;
    struct profile tail; /* of the slowest steps, if asked for */
    struct startup startup;

    /* These need a timeline. They describe the slowest lane, which gives the headline. */
    struct lane_summary *lanes;
    size_t lane_count, slowest_lane;
    bool lane_was_chosen; /* by a diff, in place of the slowest */
    struct steps steps;
    struct step_kind kinds[MOST_STEP_KINDS];
    size_t kind_count, main_kind;
    idle_spans typical_idle; /* in the main kind's typical step */
    struct typical_step typical;
    struct blamed_places places[RECOVERABLE_COUNT];
    struct copy_tally copies[RECOVERABLE_COUNT];
    double *work_calls, *work_ns; /* a step, for each work */
    double launch_call_ns;        /* or NAN */

    struct arena arena;
};

/* The run must outlive the analysis. */
MUST_CHECK struct digest *digest_new(const struct run *run, const struct plan_options *options,
                                     struct error *err);
void digest_free(struct digest *digest);

/* Wall time where the source has it, else GPU time: what shares are shares of. */
double digest_step_ns(const struct digest *digest);
/* The GPU that the step figures are of. Its numbers are 0 where unknown. */
const struct device_info *digest_device(const struct digest *digest);
/* Whether it is known that no kernel ran. */
bool digest_lacks_gpu_work(const struct digest *digest);
/* All the calls of one kind together. Its count is 0 where there are none. */
struct timing digest_api_total(const struct digest *digest, enum api_kind kind);

#endif
