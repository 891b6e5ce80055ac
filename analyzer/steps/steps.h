/* A lane cut into steps. docs/analysis.md gives the method. */
#ifndef ANALYZER_STEPS_STEPS_H
#define ANALYZER_STEPS_STEPS_H

#include "analyzer/steps/levels.h"

enum { MOST_STEP_KINDS = 16 };

enum step_state {
    STEP_STEADY,
    STEP_WARMUP,
    STEP_LEFT_OUT, /* unfinished, an epilogue, or spoilt by a gap or by the profiler */
};

/* Its time runs from the end of the last step's GPU work to the end of its own. */
struct step {
    int64_t start, end;
    uint32_t first, last; /* its ops are by_launch[first] up to but not including by_launch[last] */
    uint8_t state;        /* enum step_state */
    uint8_t kind;
};

/* Another way to count a run's steps, which a diff may ask for so as to compare like with like. */
struct step_choice {
    size_t count;
    bool is_self_contained;
};

struct step_options {
    const char *marker;      /* the name of a range that is one step; or NULL */
    bool markers_bound_time; /* time between the ranges belongs to no step */
    size_t wanted_count;     /* that of a step_choice; or 0 */
};

struct steps {
    ARRAY(struct step) list;
    const char *marker; /* the name of the range that marks them; NULL if found from the work */
    size_t marker_length;
    bool is_self_contained;
    bool shapes_vary;  /* so much that kinds go by names alone */
    size_t kind_count; /* among the steady steps, which are numbered from 0 */
    /* Shared by variants: kinds of which one does all that the other does, and more. */
    uint8_t family_of_kind[MOST_STEP_KINDS];
    struct step_choice choices[MOST_LEVELS];
    size_t choice_count;
};

/* Leaves the list empty where nothing repeats. Otherwise at least one step is steady. */
MUST_CHECK bool steps_find(struct steps *steps, const struct lane *lane,
                           const struct step_options *options, struct error *err);
void steps_free(struct steps *steps);
bool steps_are_variants(const struct steps *steps, size_t kind, size_t other_kind);
/* An index into the list; its count where no step does. */
size_t steps_first_ending_after(const struct steps *steps, int64_t time);

#endif
