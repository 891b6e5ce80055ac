#ifndef PARSER_MODEL_KERNELS_COUNTS_H
#define PARSER_MODEL_KERNELS_COUNTS_H

#include "parser/model/run.h"

/* Turns the counts of whole devices into the counters of kernels. The work must be sorted. */
MUST_CHECK bool counts_share_out(struct run *run, struct error *err);

#endif
