/* Whether digests that were planned one by one can be held against each other. */
#ifndef ANALYZER_SERIES_ALIGN_H
#define ANALYZER_SERIES_ALIGN_H

#include "analyzer/compare/comparison.h"

/* On what basis a step of one is as much work as a step of the other. */
MUST_CHECK bool digests_weigh(enum work_basis *basis, const struct digest *a,
                              const struct digest *b, const struct parameters *parameters,
                              struct error *err);

/* Sets the basis and the mismatch of them all, as a plan for all of them would have. */
MUST_CHECK bool digests_align(const struct digest_set sides[SIDE_COUNT],
                              const struct comparison_options *options, struct error *err);

#endif
