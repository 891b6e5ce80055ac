/* A series of runs: where its time changed, and why. docs/history.md gives the method. */
#ifndef ANALYZER_SERIES_HISTORY_H
#define ANALYZER_SERIES_HISTORY_H

#include "analyzer/rules/changes.h"
#include "analyzer/series/change_points.h"

/* All that is kept of each run. */
struct history_run {
    const char *name;
    double ns[METRIC_COUNT]; /* NAN where it lacks that */
    bool is_paced, is_complete;
};

struct history_change {
    bool is_of_waiting;         /* which the history's metric leaves out; it is compared by wall */
    size_t index, previous;     /* the first run at the new level, and the last at the old */
    size_t lengths[SIDE_COUNT]; /* how many runs each of the two levels has */
    struct digest_set digests[SIDE_COUNT]; /* the nearest of those */
    struct comparison *comparison;
    struct diff_findings findings;
};

/* All zeroes is empty. */
struct history {
    ARRAY(struct history_run) runs;
    struct point *points;      /* one for each run */
    struct point *wall_points; /* likewise, where waiting is left out unasked; else NULL */
    enum metric metric;
    double noise; /* between runs, as a share; NAN with too few */
    ARRAY(struct history_change) changes;
    struct arena arena;
};

/* The headline of a digest is enough. */
MUST_CHECK bool history_add(struct history *history, const struct digest *digest,
                            struct error *err);

/* Gives the whole digest of the run with that index, for the history to free. */
typedef struct digest *digest_source(void *context, size_t index, struct error *err);

/* Once all runs are added. It asks for the digests on either side of each change. */
MUST_CHECK bool history_find_changes(struct history *history, struct comparison_options options,
                                     digest_source *source, void *context, struct error *err);
/* A run whose name has a lower number than the one before, in names sorted as text; else 0. */
size_t history_misordered_run(const struct history *history);
void history_free(struct history *history);

#endif
