/* Finds the kernels that another tool's counters were measured on, however it spelled them. */
#ifndef ANALYZER_IDENTITY_COUNTERS_H
#define ANALYZER_IDENTITY_COUNTERS_H

#include "parser/model/run.h"

/*
 * Moves the imported counters of a finished run to the work that ran, where run_counters finds
 * them. Counters that fit no kernel, or several, are dropped with a warning.
 */
MUST_CHECK bool counters_attach(struct run *run, struct error *err);

#endif
