/* The file that all processes of a run append to. */
#ifndef TRACER_OUTPUT_TRACE_FILE_H
#define TRACER_OUTPUT_TRACE_FILE_H

#include <limits.h>

#include "common/trace/encoder.h"
#include "tracer/base/descriptor.h"

struct trace_file {
    char path[PATH_MAX];
    struct descriptor descriptor;
    int64_t size; /* after the last write, other processes' chunks included */
};

/*
 * Opens the file and writes this process's first chunk. A file that holds anything but this run is
 * replaced with `force`, and otherwise left alone for another name beside it.
 */
MUST_CHECK bool trace_file_open(struct trace_file *file, const char *path, uint64_t run, bool force,
                                struct trace_bytes first_chunk, struct error *err);
/* A new file, with the owner and the permissions of another. */
MUST_CHECK bool trace_file_create_like(struct trace_file *file, const char *path,
                                       const struct trace_file *model, struct error *err);
MUST_CHECK bool trace_file_append(struct trace_file *file, struct trace_bytes chunk,
                                  struct error *err);
/* Brings `size` up to date with other processes' writes. */
void trace_file_measure(struct trace_file *file);
void trace_file_close(struct trace_file *file);

#endif
