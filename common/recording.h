/* What `cudelta record` and the tracer agree on: the variables, and how their values read. */
#ifndef COMMON_RECORDING_H
#define COMMON_RECORDING_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

#define VARIABLE_OUTPUT "CUDELTA_OUTPUT"
#define VARIABLE_FORCE "CUDELTA_FORCE"
#define VARIABLE_DELAY "CUDELTA_DELAY"
#define VARIABLE_DURATION "CUDELTA_DURATION"
#define VARIABLE_MAX_SIZE "CUDELTA_MAX_SIZE"
#define VARIABLE_ON_DEMAND "CUDELTA_ON_DEMAND"
#define VARIABLE_LATE_ATTACH "CUDELTA_LATE_ATTACH"
#define VARIABLE_KEEP "CUDELTA_KEEP"
#define VARIABLE_ON_STALL "CUDELTA_ON_STALL"
#define VARIABLE_GRAPHS "CUDELTA_GRAPHS"
#define VARIABLE_NO_PYTHON "CUDELTA_NO_PYTHON"
#define VARIABLE_NO_CODE "CUDELTA_NO_CODE"
#define VARIABLE_DEEP "CUDELTA_DEEP"
#define VARIABLE_ANONYMOUS "CUDELTA_ANONYMOUS"
#define VARIABLE_CUPTI "CUDELTA_CUPTI"
#define VARIABLE_SYSTEM_ROOT "CUDELTA_SYSROOT"
#define VARIABLE_SERIES "CUDELTA_SERIES" /* from `record --repeat`, for FACT_SERIES */
#define VARIABLE_RUN "CUDELTA_RUN"       /* a struct recording_run, from a run's first process */

/* The driver and NVTX load the libraries that these name. */
#define VARIABLE_CUDA_INJECTION "CUDA_INJECTION64_PATH"
#define VARIABLE_NVTX_INJECTION "NVTX_INJECTION64_PATH"

#define TRACER_FILE_NAME "libcudelta.so"
#define TRACE_EXTENSION ".cudelta"

/* How the warning begins in a trace whose process could not be traced. */
#define RECORDING_FAILED "CUDA is not traced: "
#define RECORDING_NOT_INJECTED                                                                     \
    "this CUDA driver ignores " VARIABLE_CUDA_INJECTION                                            \
    ", by which the tracer starts. Record with nsys or nvprof, whose files cudelta reads"

/* The options that the tracer reads. Numbers are 0 where there is no limit. */
struct recording_options {
    int64_t delay_ns, duration_ns, max_bytes;
    int64_t keep_bytes; /* above 0 for a flight recorder */
    int64_t keep_ns, stall_ns;
    bool on_demand;
    bool late_attach; /* with any CUPTI, at the risk of a hang */
    bool whole_graphs;
    bool force, no_python, no_code, deep, anonymous;
};

/* An option whose variable is wrong keeps its default, and the others are still read. */
MUST_CHECK bool recording_read_options(struct recording_options *options, struct error *err);

/* What the first process of a run hands down, so that all of them name the same file. */
struct recording_run {
    uint64_t id;
    int64_t pid;
    int64_t started; /* seconds since 1970 */
    char folder[PATH_MAX];
};

enum { RECORDING_RUN_TEXT_SIZE = PATH_MAX + 64 };

void recording_run_begin(struct recording_run *run);
void recording_run_format(const struct recording_run *run, char text[RECORDING_RUN_TEXT_SIZE]);
/* False for NULL, and for text that recording_run_format did not make. */
bool recording_run_parse(const char *text, struct recording_run *run);

/* The absolute path for an output name (NULL for the default), with %p, %h, %t and %% expanded. */
MUST_CHECK bool recording_path(const struct recording_run *run, const char *name,
                               char path[PATH_MAX], struct error *err);

/* Such a path without the run's folder, for messages. */
const char *recording_relative_path(const struct recording_run *run, const char *path);

/* With the tag "2", a.cudelta becomes a.2.cudelta. */
MUST_CHECK bool recording_tag_path(const char *path, const char *tag, char tagged[PATH_MAX],
                                   struct error *err);

/* Unique among runs and processes, but no secret. */
uint64_t recording_new_id(void);

#endif
