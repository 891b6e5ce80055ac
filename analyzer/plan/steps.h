/* A lane cut into steps. */
#ifndef ANALYZER_PLAN_STEPS_H
#define ANALYZER_PLAN_STEPS_H

#include "analyzer/plan/lanes.h"
#include "analyzer/scatter.h"

enum { MOST_STEP_TYPES = 64 };

enum step_state {
    STEP_STEADY, /* in the compared stretch */
    STEP_WARMUP,
    STEP_BEYOND,   /* after the stretch, since another run was shorter */
    STEP_LEFT_OUT, /* unfinished, or spoilt by a gap or by the profiler */
};

/* Its time runs from the end of the last step's GPU work to the end of its own. */
struct step {
    int64_t start, end;
    uint32_t first, last; /* its ops are by_launch[first] up to but not including by_launch[last] */
    uint32_t thread;      /* whose loop it is of; NO_ID where the lane has one loop */
    uint8_t state;        /* enum step_state */
    uint8_t type;         /* equal for steps with the same kernels and as much input */
};

typedef ARRAY(struct step) step_list;

struct steps {
    step_list list;
    bool has_epilogue;  /* the last in the list is no step, but whatever followed the loop */
    const char *marker; /* the name of the range or function that marks them; or NULL */
    size_t marker_length;
    bool is_marked_by_range;
    bool has_input, has_wait; /* nearly every step */
    size_t loop_count;        /* of threads that were cut apart; or 0 */
    size_t type_count;
    double input_bytes[MOST_STEP_TYPES]; /* of a step of each type */
};

/* Makes a step from each start to the next. The last takes what the ones before it launched. */
MUST_CHECK bool steps_cut(struct steps *steps, const struct lane *lane, const position_list *starts,
                          struct error *err);
/*
 * Adds the epilogue and sets the times. With --range, time between steps is in none. Where there
 * are no steps, all of the lane becomes one.
 */
MUST_CHECK bool steps_finish(struct steps *steps, const struct lane *lane, struct error *err);
bool steps_have_one_marker(const struct steps *a, const struct steps *b);
void steps_free(struct steps *steps);

static inline size_t steps_count(const struct steps *steps)
{
    return steps->list.count - steps->has_epilogue;
}

static inline int64_t step_ns(const struct step *step)
{
    return step->end - step->start;
}

/* Equal for inputs of about one size. */
static inline int64_t size_class_of(double input_bytes, const struct parameters *parameters)
{
    return llround(log2(1 + input_bytes) / parameters->size_class);
}

/* An index into the list; its count where no step does. */
size_t steps_first_ending_after(const struct steps *steps, int64_t time);

#endif
