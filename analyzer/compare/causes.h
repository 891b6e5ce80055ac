/* The headline's difference, shared out among its owners to the nanosecond. */
#ifndef ANALYZER_COMPARE_CAUSES_H
#define ANALYZER_COMPARE_CAUSES_H

#include "analyzer/compare/comparison.h"

MUST_CHECK bool list_causes(struct comparison *comparison, struct error *err);

#endif
