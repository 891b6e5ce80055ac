/* One file into runs that are not yet finished, so that a folder can still merge them. */
#ifndef PARSER_LOAD_FILE_H
#define PARSER_LOAD_FILE_H

#include "parser/formats/importer.h"

/* Adds at least one run. Errors do not name the input. */
MUST_CHECK bool load_input(struct input *input, const struct load_options *options,
                           struct run_set *runs, struct error *err);
MUST_CHECK bool load_file(const char *path, const struct load_options *options,
                          struct run_set *runs, struct error *err);

/* The two halves of load_input: one adds no run for a foreign file, and the other says what it is.
 */
MUST_CHECK bool load_if_profile(struct input *input, const struct load_options *options,
                                struct run_set *runs, struct error *err);
bool load_refuse(const struct input *input, struct error *err);

/* Frees all but run `number`, counted from 1. With 0 it keeps them all. */
MUST_CHECK bool load_pick_run(struct run_set *runs, unsigned number, struct error *err);

#endif
