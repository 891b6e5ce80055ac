/* Results in words, the same on a terminal, in Markdown and on the page. None is escaped. */
#ifndef CLI_RENDER_PHRASES_H
#define CLI_RENDER_PHRASES_H

#include "analyzer/compare/comparison.h"

/* The first line of each result. */
const char *phrase_report_headline(struct prose *prose, const struct digest *digest);
const char *phrase_diff_headline(struct prose *prose, const struct comparison *comparison);
/* Why a verdict is inconclusive, or else how sure it is; or "". */
const char *phrase_certainty(struct prose *prose, const struct comparison *comparison);

/* "run.sqlite (nsys export; 80 steps, 2 of them warm-up)" */
const char *phrase_run(struct prose *prose, const struct digest *digest);
const char *phrase_side(struct prose *prose, const struct side *side);

/* "at nms.py:42 in nms()", "between a.py:3 and a.py:9 in main()", "under aten::where"; or "". */
const char *phrase_place(struct prose *prose, const struct place *place);

/* The label, with its variant where another kernel of the run has the same one. */
const char *phrase_item(struct prose *prose, const struct item *item);
const char *phrase_pair(struct prose *prose, const struct comparison *comparison,
                        const struct pair *pair);

/* Clocks in MHz, build IDs shortened, and "none" for NULL. */
const char *phrase_fact(struct prose *prose, const char *key, const char *value);

#endif
