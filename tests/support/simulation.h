/* Makes runs by playing a host thread that launches work onto in-order streams. */
#ifndef TESTS_SUPPORT_SIMULATION_H
#define TESTS_SUPPORT_SIMULATION_H

#include "cli/view/view.h"
#include "tests/support/check.h"

enum { SIM_STREAMS = 4, SIM_LAUNCH_NS = 5000, SIM_LATENCY_NS = 2000 };
#define US 1e3
#define MS 1e6

struct sim {
    struct run *run;
    int64_t now; /* on the host */
    int64_t stream_done[SIM_STREAMS];
    uint64_t random;
    uint32_t correlation;
    /* These apply to what follows, and a test sets them freely. */
    double noise; /* the spread of each duration, as a share of it */
    uint32_t stream, first_stream_number, thread;
    uint32_t grid;
    int64_t extra_launch_ns;
    bool is_in_graph;     /* the last call launches the work */
    uint32_t site, frame; /* or NO_ID */
};

/* The set owns the run. */
struct sim sim_start(struct run_set *runs, uint64_t seed);
/* Goes back to time 0, as the next rank of the job. */
void sim_next_process(struct sim *sim);
void sim_finish(struct sim *sim);

/* How many seeds to try: `usual`, times CUDELTA_TEST_SEEDS where that is set. Under the address
 * sanitizer, which looks for other faults, a tenth. */
int sim_trials(int usual);
/* Whether that is at most 1% of the trials, rounded up. */
static inline bool is_one_in_100(int count, int trials)
{
    return 100 * (count - 1) < trials;
}
double sim_uniform(struct sim *sim);
double sim_normal(struct sim *sim);
double sim_exponential(struct sim *sim, double mean);
/* Both ends included. */
int sim_between(struct sim *sim, int least, int most);

void sim_host(struct sim *sim, double ns);
void sim_call(struct sim *sim, const char *api, double ns);
void sim_kernel(struct sim *sim, const char *name, double ns);
/* The call blocks until the copy is done, unless the memory is pinned. */
void sim_copy(struct sim *sim, enum copy_direction direction, enum memory_kind memory,
              int64_t bytes, double ns);
/* For the whole device, and for the current stream. */
void sim_wait(struct sim *sim);
void sim_wait_for_stream(struct sim *sim);
/* Idles until then, unless that is past. */
void sim_until(struct sim *sim, double ns);
/* A range from `start` until now. */
void sim_range(struct sim *sim, const char *name, int64_t start);
void sim_at_line(struct sim *sim, const char *file, uint32_t line);
/* Calls a Python function from the current frame. To return, set `frame` back. */
void sim_enter(struct sim *sim, const char *function);
void sim_fact(struct sim *sim, const char *key, const char *value);

/* A run that holds only totals, to which sim_row adds kernels. */
struct sim sim_start_summary(struct run_set *runs);
void sim_row(struct sim *sim, const char *name, int64_t calls, double mean_ns);

/* The sides of a test, and its results. Each result frees the one before; sim_clean frees all. */
extern struct run_set sim_sides[SIDE_COUNT];
extern struct parameters sim_parameters; /* the defaults, unless a test changes them */
const struct digest *sim_analyse(struct sim *sim);
const struct comparison *sim_compare(enum metric metric);
const struct comparison *sim_compare_with(struct comparison_options options);
/* `step_name` is that of --step. */
const struct comparison *sim_compare_by_step(const char *step_name);
/* Prints a comparison's figures in one line, for a test that is about to fail. */
void sim_describe(const struct comparison *comparison);
int sim_clean(void **state);
#define sim_test(test) cmocka_unit_test_teardown(test, sim_clean)

/* The view of the last result, with its findings. */
const struct view *sim_view(void);

/* Each is NULL where there is none. The first three look in that view. */
const struct finding_view *find_finding(const char *rule);
const char *find_note(const char *part); /* or the warning */
const char *find_advice(const char *part);
const struct pair *find_pair(const struct comparison *comparison, const char *part_of_a_name);

#endif
