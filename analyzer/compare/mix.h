/* The mix of types of step, made the same in every run, so that like is compared with like. */
#ifndef ANALYZER_COMPARE_MIX_H
#define ANALYZER_COMPARE_MIX_H

#include "analyzer/compare/comparison.h"

/* Sets each repeat's balanced profile, and what the comparison knows of its types of step. */
MUST_CHECK bool balance_mix(struct comparison *comparison, struct error *err);

#endif
