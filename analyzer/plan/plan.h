/*
 * What to compare, decided for all runs together: how much work each did, which stretch of each
 * does the same work, and what a step is. docs/analysis.md has a worked example.
 */
#ifndef ANALYZER_PLAN_PLAN_H
#define ANALYZER_PLAN_PLAN_H

#include "analyzer/plan/steps.h"
#include "analyzer/plan/vote.h"
#include "analyzer/tables/operations.h"

/* A level at which a lane repeats, such as layer, token or request. */
struct level {
    position_list starts;     /* of its repetitions, in the lane */
    double length;            /* in launches */
    bool has_input, has_wait; /* in each repetition */
    double spread;            /* of their lengths: the upper quartile over the lower */
    bool is_slight; /* it adds hardly any work to the level within it; unset beyond the preferred */
};

struct levels {
    struct level *items; /* the innermost first; none if nothing repeats */
    size_t count;
    size_t preferred; /* the outermost that is no mere grouping */
    struct arena arena;
};

/* Of a run's steps after the first, which can hold start-up's. */
struct traffic {
    double steps, most_input;
    double input, downloads, blocks; /* a step; the last are those that its kernels launch */
    size_t later_inputs;             /* steps that take one, after start-up */
};

/* A type of step in one run. */
struct phase {
    double median_ns;
    int64_t count, steady_count;
    uint64_t key; /* equal for such steps in every run */
};

/* The first four fields are given to plan_make, and must outlive the plan. */
struct run_plan {
    const struct selection *selection;
    const struct tables *tables;
    enum source source;
    size_t set; /* equal for repeats */

    const uint32_t *operation_of_item; /* IDs that all runs share */
    /* A timeline's. `lane` gives the headline, and the rest is its; one step if nothing repeats. */
    lane_list lanes;
    struct lane *lane;
    struct levels levels;
    struct steps steps;
    uint32_t *signatures; /* equal for steps, of any runs, that launch all runs' kernels alike */
    struct traffic traffic;
    struct phase phases[MOST_STEP_TYPES];
    struct run_plan *next_cut;

    bool is_cut;           /* into steps, and not taken whole */
    bool has_steps;        /* cut, or known to hold some number of them */
    double steps_per_work; /* of its own, for one of the run whose steps are the largest */
    double work;           /* in the compared stretch, in such steps */
};

struct plan {
    struct run_plan *runs, *first_cut; /* the latter begins a list of those that repeat */
    size_t count, timeline_count, cut_count;
    const struct plan_options *options;
    struct operations operations;
    struct presence *launched_by; /* for each operation: the timelines that launch it as a kernel */
    struct presences signatures;
    struct ballot in_all, in_steps;
    struct arena arena;
    enum work_basis basis;
    bool compares_parts;    /* of requests that vary in length */
    bool rounds_differ;     /* of a loop inside the steps, whose length varies */
    bool lane_changed_most; /* the lanes were chosen for that, and not for being the slowest */
};

MUST_CHECK bool plan_make(struct plan *plan, struct error *err);
/* Frees what plan_make added. */
void plan_free(struct plan *plan);

/* Whether what a summary calls that often runs in the steady state, and not only at start-up. */
bool calls_are_steady(int64_t calls, int64_t steps);

#endif
