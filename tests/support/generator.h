/* Programs made from seeds, with any combination of the features that real ones have. */
#ifndef TESTS_SUPPORT_GENERATOR_H
#define TESTS_SUPPORT_GENERATOR_H

#include "tests/support/simulation.h"

enum feature {
    HAS_UPLOADS = 1 << 0,
    HAS_DOWNLOADS = 1 << 1,
    HAS_WAITS = 1 << 2,
    HAS_MARKERS = 1 << 3,
    HAS_PHASES = 1 << 4,   /* epochs of training and validation */
    HAS_MIX = 1 << 5,      /* each request goes to one of three models, at random */
    HAS_STALLS = 1 << 6,   /* the host pauses every so many steps */
    HAS_TIMER = 1 << 7,    /* a statistic is read back at fixed times */
    HAS_THREADS = 1 << 8,  /* two, each with its own loop, stream and models */
    HAS_ARRIVALS = 1 << 9, /* requests come at random times */
};

enum slowdown {
    SLOWDOWN_NONE,
    SLOWDOWN_ALL_KERNELS,
    SLOWDOWN_ONE_KERNEL,
    SLOWDOWN_NEW_KERNEL,
    SLOWDOWN_MORE_CALLS,
    SLOWDOWN_HOST,
    SLOWDOWN_STALLS,
    SLOWDOWN_LATE, /* in the last fifth of the run */
    SLOWDOWN_COUNT,
};

/* One run of a program. Chance decides the noise, the requests and their times anew in each. */
struct trial {
    uint64_t program, chance;
    int steps; /* of each thread */
    enum slowdown slowdown;
    double size;      /* of the slowdown, as a share of a step, if nothing hides it */
    int chore_period; /* slight work comes every so many steps; or 0 */
    uint32_t first_stream_number;
};

unsigned program_features(uint64_t program);

/* Adds the run to a side. Returns the time that its work took, less any waiting for requests. */
double trial_play(int side, struct trial trial);

/* Makes the trial's slowdown just large enough to add `share` to its time. It cleans the sides. */
struct trial trial_slowed(struct trial trial, enum slowdown slowdown, double share);

void trial_describe(struct trial trial);

#endif
