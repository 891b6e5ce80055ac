/* What the user can tell the plan, and the words in which a digest keeps its decisions. */
#ifndef ANALYZER_PLAN_OPTIONS_H
#define ANALYZER_PLAN_OPTIONS_H

#include "analyzer/plan/parameters.h"
#include "analyzer/tables/selection.h"

struct plan_options {
    struct selection_options selection;
    const char *step_name; /* of a range or a function; or NULL */
    bool wants_tail;       /* the slowest steps are accounted apart too */
    const struct parameters *parameters;
    bool requests_differ; /* so more work in a step is not the same job done another way */
};

static inline struct plan_options plan_defaults(void)
{
    return (struct plan_options){.selection = {.from = UNKNOWN, .to = UNKNOWN},
                                 .parameters = &default_parameters};
}

/* How it is known that the compared stretches do equal work. */
enum work_basis {
    BASIS_STEPS,   /* their steps launch the same */
    BASIS_MARKERS, /* the program marks its steps */
    BASIS_INPUT,   /* they take in the same input */
    BASIS_ROUNDS,  /* likewise, but a loop whose length varies takes more rounds in one */
    BASIS_WAITS,   /* they take in none, and wait for the GPU equally often */
    BASIS_VOTE,    /* most kernels are called equally often */
    BASIS_PARTS,   /* requests vary in length, so their parts are compared, such as tokens */
    BASIS_UNCLEAR, /* it is not */
};

#endif
