/* From matched groups to the comparison's pairs. */
#ifndef ANALYZER_COMPARE_PAIRS_PAIRS_H
#define ANALYZER_COMPARE_PAIRS_PAIRS_H

#include "analyzer/compare/matching/groups.h"

MUST_CHECK bool list_pairs(struct comparison *comparison, struct groups *groups, struct error *err);
/* Says which of them changed, and sorts them. It needs the headline. */
MUST_CHECK bool test_pairs(struct comparison *comparison, struct error *err);

/* Their parts. */
MUST_CHECK bool split_pairs_by_shape(struct comparison *comparison, struct error *err);

#endif
