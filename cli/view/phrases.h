/* Results in words, the same on a terminal, in Markdown and on the page. None is escaped. */
#ifndef CLI_VIEW_PHRASES_H
#define CLI_VIEW_PHRASES_H

#include "analyzer/compare/comparison.h"
#include "cli/view/prose.h"

/* "step", "query" or "run". */
const char *unit_of_run(const struct digest *digest);
const char *unit_of_diff(const struct comparison *comparison);
/* "a step", "a query" or "in the run". */
const char *per_unit_of_run(const struct digest *digest);

/* "idle in host code" */
const char *phrase_owner(enum owner owner);
#define UNLISTED_PHRASE "rows that the table leaves out"
#define OVERLAP_PHRASE "overlap of concurrent work"

/* Whether the headline can be called GPU time. */
bool compares_gpu_time(const struct comparison *comparison);

/* The first line of each result. */
const char *phrase_report_headline(struct prose *prose, const struct digest *digest,
                                   size_t finding_count);
const char *phrase_diff_headline(struct prose *prose, const struct comparison *comparison);
/* Why a verdict is inconclusive, or else how sure it is; or "". */
const char *phrase_certainty(struct prose *prose, const struct comparison *comparison);

/* "run.sqlite (nsys export; 80 steps, 2 of them warm-up)" */
const char *phrase_run(struct prose *prose, const struct digest *digest);
/* "344 launches and 1 wait, in answer()"; "" without steps. */
const char *phrase_step(struct prose *prose, const struct digest *digest);
const char *phrase_side(struct prose *prose, const struct side *side);

/* "at nms.py:42 in nms()", "between a.py:3 and a.py:9 in main()", "under aten::where"; or "". */
const char *phrase_place(struct prose *prose, const struct place *place);

/* The label, with its variant where another kernel of the run has the same one. */
const char *phrase_item(struct prose *prose, const struct item *item);
/* "rank 3", "process 812" or "GPU 1": whatever tells the lane from the run's others. */
const char *phrase_lane(struct prose *prose, const struct digest *digest, size_t lane);

/* Clocks in MHz, build IDs shortened, and "none" for NULL. */
const char *phrase_fact(struct prose *prose, const char *key, const char *value);

#endif
