/* A PyTorch table tells of the same GPU time twice: by kernel, and by the operator that ran it. */
#ifndef PARSER_MODEL_OPERATORS_H
#define PARSER_MODEL_OPERATORS_H

#include "parser/model/run.h"

/* Makes summary.operators the run's work, in place of its kernels and copies. */
MUST_CHECK bool operators_use(struct run *run, struct error *err);

/*
 * For runs that are about to be compared. Operators pair only with operators, so if one run is told
 * by operator and all can be, all are.
 */
MUST_CHECK bool operators_align(const struct run_set *sides, size_t side_count, struct error *err);

#endif
