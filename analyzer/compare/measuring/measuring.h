/* What is compared, and how much a difference in it means. Every later stage asks this. */
#ifndef ANALYZER_COMPARE_MEASURING_MEASURING_H
#define ANALYZER_COMPARE_MEASURING_MEASURING_H

#include "analyzer/compare/comparison.h"

/* A change counts from this share of the thing's own time, and from that share of the step. */
#define LEAST_OWN_SHARE 0.02
#define LEAST_STEP_SHARE 0.005

/* mix.c. Sets each repeat's profile at the mix of types of step that all runs have in common. */
MUST_CHECK bool balance_mix(struct comparison *comparison, struct error *err);

/* metric.c. Choosing also fills each side's profile. */
MUST_CHECK bool choose_metric(struct comparison *comparison, enum metric wanted, struct error *err);
MUST_CHECK bool measure_headline(struct comparison *comparison, struct error *err);
/* Whether paced runs take their steps at other rates, beyond noise. */
bool waiting_changed(const struct comparison *comparison);
/* The measure whose change is the term `waiting`; MEASURE_ITEMS where there is none. */
enum measure measure_of_waiting(const struct comparison *comparison);
/* Whether the headline is wall time, of which idle time is a part. */
bool compares_idle_time(const struct comparison *comparison);
/* The part of price and amount that is idle time. */
double idle_delta_ns(const struct comparison *comparison);
/* Whether work of that kind is part of the headline, which holds only what both sides can show. */
bool is_comparable(const struct comparison *comparison, enum work_kind kind);

/* terms.c, once the pairs are listed and the headline is measured. */
void split_change(struct comparison *comparison);

/* noise.c. Of B's less A's, with the confidence shared out over that many tests. */
struct interval interval_between(const struct comparison *comparison, struct estimate a,
                                 struct estimate b, double tests);
/* Whether it leaves out 0. With unknown noise it is taken to. */
bool is_beyond_noise(struct interval interval);
/* B's less A's, and whether that is beyond noise. */
double delta_in(const struct comparison *comparison, size_t measure);
bool measure_changed(const struct comparison *comparison, size_t measure, double tests);

/* tracing.c. Whether the sides were recorded with other tools, CUPTI versions or capture modes. */
bool tracing_differs(const struct comparison *comparison);
/* Whether one side has CUDA graphs as single units, and the other does not. */
bool graphs_traced_differently(const struct comparison *comparison);
/* How much of a change that could explain: in a step's host time, its GPU time, and one call's. */
double tracing_host_allowance(const struct comparison *comparison);
double tracing_gpu_allowance(const struct comparison *comparison);
double tracing_call_allowance(const struct comparison *comparison);

#endif
