/* The runs of a series at which its time changed. */
#ifndef ANALYZER_SERIES_CHANGE_POINTS_H
#define ANALYZER_SERIES_CHANGE_POINTS_H

#include "analyzer/plan/parameters.h"
#include "common/array.h"

enum {
    LEAST_POINTS = 3,   /* fewer leave nothing to measure the noise by */
    MOST_POINTS = 20000 /* the search takes quadratic time */
};

struct point {
    double ns; /* NAN for a run that has no time; it is passed over */
    /* These are results. */
    double level_ns; /* the geometric mean between the changes around it */
    bool is_change;  /* it is the first at a new level */
    bool is_outlier; /* far from the runs on both sides of it, and so left out */
};

/* `noise` gets the standard deviation of a run from its level, as a share; NAN where unknown. */
MUST_CHECK bool find_change_points(struct point *points, size_t count, double *noise,
                                   const struct parameters *parameters, struct error *err);

#endif
