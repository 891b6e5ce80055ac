/* The steps of run_finish that tie events to each other. Events must be sorted by start. */
#ifndef PARSER_MODEL_LINK_H
#define PARSER_MODEL_LINK_H

#include "parser/model/run.h"

/* Ties GPU work and stacks to their calls, by process and correlation ID. */
MUST_CHECK bool link_correlations(struct run *run, struct error *err);

/* Gives each range its parent, and each call the innermost range around it. */
MUST_CHECK bool link_ranges(struct run *run, struct error *err);

#endif
