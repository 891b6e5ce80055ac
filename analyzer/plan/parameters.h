/*
 * The thresholds of the plan and the verdict, each with its reason. Those for the cost of tracing
 * and for unlike programs are in compare/measuring/tracing.c and compare/verdict/shared_work.c.
 * tests/unit/analyzer/test_parameters.c has a case that each of these decides.
 */
#ifndef ANALYZER_PLAN_PARAMETERS_H
#define ANALYZER_PLAN_PARAMETERS_H

#define PARAMETERS(X)                                                                              \
    /* Warm-up and a cut-off last step move call counts by less than this; other work, more. */    \
    X(same_ratio, 0.03)                                                                            \
    /* A ratio of work wins the vote only with this many times the votes of the next. */           \
    X(clear_lead, 1.5)                                                                             \
    /* Smaller uploads are scalars and indexes, which frameworks send at any time. */              \
    X(least_input_bytes, 1024)                                                                     \
    /* Two alike stretches happen by chance, as in an encoder and its decoder. */                  \
    X(least_repeats, 3)                                                                            \
    /* A step boundary recurs evenly over this share of what the best one covers. */               \
    X(least_coverage, 0.5)                                                                         \
    /* Repetitions whose lengths differ by less than this factor are one level of the loop. */     \
    X(level_ratio, 1.5)                                                                            \
    /* An outer loop that adds less than this share of GPU time only groups steps, as logs do. */  \
    X(slight_work, 0.05)                                                                           \
    /* Work under this share, such as a logged mean, makes no type of step and no loop. */         \
    X(least_trait, 0.01)                                                                           \
    /* Inputs within this many doublings of each other in size are one type of request. */         \
    X(size_class, 0.25)                                                                            \
    /* Compiling, tuning and capturing graphs are over within this many steps. */                  \
    X(few_steps, 5)                                                                                \
    /* A step has not settled while it takes this share longer than is usual for its type. */      \
    X(unsettled, 0.25)                                                                             \
    /* Further settling takes at most this share of the steps, so a slow phase is timed. */        \
    X(most_warmup, 0.25)                                                                           \
    /* A GPU with under this share of the busiest one's work only assists, and sets no pace. */    \
    X(minor_lane, 0.05)                                                                            \
    /* A program can be waiting for input only if long idle stretches hold this share of it. */    \
    X(least_waiting, 0.1)                                                                          \
    /* On a clock, steps stray from their schedule by under this share of a random walk's. */      \
    X(clock_drift, 0.55)                                                                           \
    /* Random waits have quartiles this far apart; an exponential's are 4.8 times apart. */        \
    X(random_spread, 2.2)                                                                          \
    /* A change within this share is not worth a user's time, and two boots differ as much. */     \
    X(same_within, 0.02)                                                                           \
    /* `same` needs an interval no wider than this share either way. */                            \
    X(widest_margin, 0.05)                                                                         \
    /* Host time differs by this share of a step between two processes of the same code, */        \
    X(least_host_noise, 0.05)                                                                      \
    /* and by up to this on a shared CPU, where it also wanders within a run. */                   \
    X(most_host_noise, 0.5)                                                                        \
    /* A change outside the headline forbids `same` from this share of the headline on. */         \
    X(least_excluded, 0.1)                                                                         \
    /* Any two models share a gemm or an add; one program's runs share more than this. */          \
    X(least_shared_work, 0.25)

#define PARAMETER_FIELD(name, value) double name;

struct parameters {
    PARAMETERS(PARAMETER_FIELD)
};

extern const struct parameters default_parameters;

#endif
