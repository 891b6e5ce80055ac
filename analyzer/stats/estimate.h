/* Means with their uncertainty, and Welch's comparison of two. */
#ifndef ANALYZER_STATS_ESTIMATE_H
#define ANALYZER_STATS_ESTIMATE_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_BATCHES = 24 };

struct estimate {
    double mean;
    double variance; /* of the mean */
    double degrees;  /* of freedom; 0 where there are no samples, and the noise is unknown */
    /* Where the samples are batches of consecutive steps: what each adds to the mean's error. */
    size_t batch_count;
    double deviations[MOST_BATCHES];
};

/* b - a. Batches are paired, so that a trend or a phase that both runs have is no noise. Where only
 * one side has samples, the other is taken to be as noisy. */
struct estimate estimate_difference(struct estimate a, struct estimate b);

/* The logarithm of a positive mean, to first order. A difference of two is the log of their ratio.
 */
struct estimate estimate_log(struct estimate estimate);

/* Half the width of the two-sided interval at level 1 - alpha; NAN where the noise is unknown. */
double estimate_margin(struct estimate estimate, double alpha);

#endif
