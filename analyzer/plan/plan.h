/*
 * What to compare, decided for all runs together: how much work each did, which stretch of each
 * does the same work, and what a step is. docs/analysis.md has a worked example.
 */
#ifndef ANALYZER_PLAN_PLAN_H
#define ANALYZER_PLAN_PLAN_H

#include "analyzer/plan/options.h"
#include "analyzer/plan/steps.h"
#include "analyzer/tables/operations.h"

/* The first four fields are given to plan_make, and must outlive the plan. */
struct run_plan {
    const struct selection *selection;
    const struct tables *tables;
    enum source source;
    size_t set; /* equal for repeats */

    const uint32_t *operation_of_item; /* IDs that all runs share */
    /* A timeline's. `lane` gives the headline, and `steps` are its; one if nothing repeats. */
    lane_list lanes;
    struct lane *lane;
    struct steps steps;

    bool is_cut;    /* into steps, and not taken whole */
    bool has_steps; /* cut, or known to hold some number of them */
    double work;    /* in the compared stretch, in steps of the run whose steps are the largest */
};

struct plan {
    struct run_plan *runs;
    size_t count;
    const struct plan_options *options;
    struct operations operations;
    bool *is_shared; /* for each operation: it is a kernel that every timeline launches */
    enum work_basis basis;
    bool compares_parts;    /* of requests that vary in length */
    bool rounds_differ;     /* of a loop inside the steps, whose length varies */
    bool lane_changed_most; /* the lanes were chosen for that, and not for being the slowest */
};

MUST_CHECK bool plan_make(struct plan *plan, struct error *err);
/* Frees what plan_make added. */
void plan_free(struct plan *plan);

#endif
