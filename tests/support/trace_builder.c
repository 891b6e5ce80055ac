#include "tests/support/trace_builder.h"

#include <stdio.h>
#include <string.h>

#include "common/trace/header.h"
#include "parser/load_file.h"
#include "tests/support/check.h"

struct trace_encoder *trace_test_encoder(uint64_t run, uint64_t host, int64_t pid)
{
    struct trace_encoder *encoder =
        trace_encoder_new((struct trace_origin){run, host, (uint64_t)pid}, &test_error);
    assert_ok(encoder);
    unsigned holds = TRACE_HOLDS_KERNELS | TRACE_HOLDS_COPIES | TRACE_HOLDS_CALLS |
                     TRACE_HOLDS_ALLOCATIONS | TRACE_HOLDS_STARTUP;
    trace_set_process(encoder, &(struct trace_process){pid, UNKNOWN, MS, "python", "board",
                                                       TRACE_CLOCK_STEADY, holds});
    return encoder;
}

void trace_test_launch(struct trace_encoder *encoder, const char *name, uint32_t correlation,
                       int64_t time, int64_t duration)
{
    trace_add_call(
        encoder, &(struct trace_call){time, time + 5000, "cudaLaunchKernel_v7000", 1, correlation});
    trace_add_op(encoder, &(struct trace_op){.start = time + MS,
                                             .end = time + MS + duration,
                                             .correlation = correlation,
                                             .stream = 7,
                                             .name = name});
}

void trace_test_site(struct trace_encoder *encoder, uint32_t correlation,
                     const struct trace_frame *frames, size_t count)
{
    uint32_t frame = 0;
    while (count > 0)
        frame = trace_add_frame(encoder, &frames[--count], frame);
    trace_add_call_stack(encoder, correlation, frame);
}

void built_trace_append(struct built_trace *trace, const void *bytes, size_t size)
{
    assert_ok(ARRAY_RESERVE(&trace->bytes, size + 1, &test_error));
    memcpy(trace->bytes.items + trace->bytes.count, bytes, size);
    trace->bytes.count += size;
}

void built_trace_seal_at(struct built_trace *trace, struct trace_encoder *encoder,
                         struct trace_clocks now, bool is_last)
{
    struct trace_bytes chunk;
    assert_ok(trace_encoder_seal(encoder, now, is_last, &chunk, &test_error));
    if (!trace)
        return;
    built_trace_append(trace, chunk.data, chunk.size);
    assert_ok(ARRAY_PUSH(&trace->chunk_ends, &test_error, trace->bytes.count));
}

void built_trace_seal(struct built_trace *trace, struct trace_encoder *encoder, int64_t steady,
                      bool is_last)
{
    built_trace_seal_at(trace, encoder, (struct trace_clocks){steady + WALL_OFFSET, steady},
                        is_last);
}

struct built_trace built_trace_read(const char *path)
{
    struct built_trace trace = {0};
    FILE *file = fopen(path, "rb");
    assert_ok(file || FAIL_ERRNO(&test_error, "%s", path));
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        built_trace_append(&trace, block, size);
    fclose(file);
    for (size_t at = 0; at < trace.bytes.count;) {
        struct trace_header header;
        assert_true(trace_header_read(trace.bytes.items + at, trace.bytes.count - at, &header));
        at += (size_t)header.size + header.stored_size;
        assert_ok(ARRAY_PUSH(&trace.chunk_ends, &test_error, at));
    }
    return trace;
}

void built_trace_free(struct built_trace *trace)
{
    ARRAY_FREE(&trace->bytes);
    ARRAY_FREE(&trace->chunk_ends);
}

bool trace_test_load(const void *bytes, size_t size, struct run_set *runs)
{
    struct input *input = input_open_memory("test", bytes, size, &test_error);
    bool ok = input && load_input(input, &(struct load_options){0}, runs, &test_error);
    input_close(input);
    for (size_t i = 0; ok && i < runs->count; i++)
        ok = run_finish(runs->items[i], &test_error);
    return ok;
}
