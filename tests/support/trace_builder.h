/* Builds native traces in memory with the real encoder, and reads them with the real importer. */
#ifndef TESTS_SUPPORT_TRACE_BUILDER_H
#define TESTS_SUPPORT_TRACE_BUILDER_H

#include "common/trace/encoder.h"
#include "parser/model/run.h"

#define MS INT64_C(1000000)
#define SECOND (1000 * MS)
/* What the wall clock is ahead of the steady one. */
#define WALL_OFFSET (1700000000 * SECOND)

struct built_trace {
    ARRAY(uint8_t) bytes;
    ARRAY(size_t) chunk_ends;
};

/* A process that records everything, on the steady clock unless the test sets it again. */
struct trace_encoder *trace_test_encoder(uint64_t run, uint64_t host, int64_t pid);
/* A launch call at `time`, and 1 ms later its kernel. */
void trace_test_launch(struct trace_encoder *encoder, const char *name, uint32_t correlation,
                       int64_t time, int64_t duration);
/* The stack of the call with that ID, innermost first. */
void trace_test_site(struct trace_encoder *encoder, uint32_t correlation,
                     const struct trace_frame *frames, size_t count);

void built_trace_append(struct built_trace *trace, const void *bytes, size_t size);
/* A NULL trace loses the chunk. */
void built_trace_seal_at(struct built_trace *trace, struct trace_encoder *encoder,
                         struct trace_clocks now, bool is_last);
void built_trace_seal(struct built_trace *trace, struct trace_encoder *encoder, int64_t steady,
                      bool is_last);
/* Splits the file at its chunks, which must be undamaged. */
struct built_trace built_trace_read(const char *path);
void built_trace_free(struct built_trace *trace);

/* Gives finished runs. The error is in test_error. */
MUST_CHECK bool trace_test_load(const void *bytes, size_t size, struct run_set *runs);

#endif
