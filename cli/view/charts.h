/* What only a page shows: the table of every kernel, and charts of each side's first run. */
#ifndef CLI_VIEW_CHARTS_H
#define CLI_VIEW_CHARTS_H

#include "analyzer/compare/comparison.h"

/* A diff has a row for each pair, and a report one for each item, the costliest first. */
struct kernel_row {
    const char *label;
    const struct pair *pair; /* one of these two is NULL */
    const struct item *item;
    double ns[SIDE_COUNT], calls[SIDE_COUNT]; /* a step; NAN where they would mislead */
};

/* Several steps, or queries of a benchmark. Where any is steady, the others do not count. */
struct step_point {
    double mean_ns, min_ns, max_ns;
    bool is_steady;
};

struct step_chart {
    size_t step_count, steps_per_point;
    size_t warmup_end; /* the index after the last warm-up step */
    double longest_warmup_ns;
    struct step_point *points;
    size_t point_count; /* 0 where there is no chart */
};

enum { MOST_GAUGE_CHARTS = 5, MOST_GAUGE_POINTS = 200 };

struct gauge_chart {
    const char *name, *unit;
    double limit, min, max;
    /* Samples are placed by step where enough of them fall among the steps, and else by number. */
    bool follows_steps;
    double length;
    struct {
        double position, value;
    } points[MOST_GAUGE_POINTS];
    size_t point_count;
};

/* What a bar of GPU work reads, and the kernel row that it links to, or NO_ID. */
struct work_label {
    const char *text;
    uint32_t row;
};

/* The words for the digest's typical step. */
struct timeline_chart {
    bool is_shown;
    const char *track_names[TRACK_COUNT]; /* NULL for a track that is left out */
    const char **call_places;             /* for each of its calls */
    uint32_t *label_of_work;              /* for each of its works, an index into the labels */
    struct work_label *labels;
    size_t label_count;
};

struct flame_bar {
    uint32_t parent; /* an earlier bar, or NO_ID */
    const char *label;
    const struct context *node; /* one of those that it stands for; NULL for a root */
    double ns[SIDE_COUNT];      /* a step, with all below it */
};

struct side_charts {
    struct step_chart steps;
    struct gauge_chart gauges[MOST_GAUGE_CHARTS];
    size_t gauge_count;
    struct timeline_chart timeline;
};

#endif
