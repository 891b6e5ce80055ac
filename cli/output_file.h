/*
 * A file that appears whole or not at all. It is written under another name in the same folder,
 * which a failure or a fatal signal removes.
 */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include <limits.h>
#include <stdio.h>

#include "common/error.h"

struct output_file {
    FILE *stream;
    char temporary[PATH_MAX]; /* for a writer that needs a path in place of the stream */
    char target[PATH_MAX];
    const char *path;
    bool replaces;
};

/* No output opened later replaces this file, or a profile in this folder. "-" is standard input. */
MUST_CHECK bool output_file_protect(const char *input, struct error *err);
bool output_file_is_input(const char *path);

/* Fails at once if the file exists, unless `replaces`. */
MUST_CHECK bool output_file_open(struct output_file *file, const char *path, bool replaces,
                                 struct error *err);
/* Each of these closes the file. The first fails if any write did. */
MUST_CHECK bool output_file_commit(struct output_file *file, struct error *err);
void output_file_abandon(struct output_file *file);

#endif
