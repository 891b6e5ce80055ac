/* Values that several commands take. Each parser returns false for text that is not one. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "parser/load.h"

/* A whole number from 1. */
bool parse_positive(const char *text, unsigned *number);
/* "5%" or "5", as 0.05. Below 1 it needs its sign. */
bool parse_percentage(const char *text, double *share);

/* Loads a RUN with progress on a terminal. Several threads may each load one. */
MUST_CHECK bool load_argument(const char *path, struct load_options options, struct run_set *runs,
                              struct error *err);
/* Puts the runs' warnings on stderr. */
void print_warnings(const struct run_set *runs);

#endif
