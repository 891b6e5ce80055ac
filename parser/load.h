/* The parser's front door: any supported file or folder, into the model. */
#ifndef PARSER_LOAD_H
#define PARSER_LOAD_H

#include "parser/input/input.h"
#include "parser/model/run.h"

struct load_options {
    /* Which run to take from a file that holds several, from 1. With 0, a text file gives its first
     * and a native trace gives all its repeats. */
    unsigned run_number;
    /* Set by load_runs for the files of a folder, where one with no timings can complete another.
     */
    bool is_part;
    /* The path, where the caller has opened it already; else NULL. */
    struct input *input;
    /*
     * The caller needs only the work launched from `from` after a run's first event, and before
     * `to`; each is no limit unless it is above 0. A native trace may then leave out other events.
     */
    int64_t from, to;
    /* Called now and then with the share of a file read so far, from 0 to 1. May be NULL. */
    void (*progress)(const char *name, double share);
};

/* Adds at least one finished run to the set; several are repeats. "-" is standard input. */
MUST_CHECK bool load_runs(const char *path, const struct load_options *options,
                          struct run_set *runs, struct error *err);

#endif
