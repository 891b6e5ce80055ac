/*
 * repeat_trace RUN LAUNCHES OUT [RANKS]: writes a run's work and calls as a native trace, over and
 * over. Ranks share the launches, and run at the same time.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/trace/encoder.h"
#include "parser/load.h"

enum { PAUSE_NS = 20000, RANK_LAG_NS = 1237, SECOND = 1000000000 };

struct repeater {
    const struct run *run;
    struct trace_encoder *encoder;
    FILE *out;
    int64_t time_shift;
    uint32_t correlation_shift;
    int64_t sealed_at;
    int64_t launches;
};

static bool seal(struct repeater *repeater, int64_t now, bool is_last, struct error *err)
{
    struct trace_clocks clocks = {.wall = now, .steady = now};
    struct trace_bytes chunk;
    if (!trace_encoder_seal(repeater->encoder, clocks, is_last, &chunk, err))
        return false;
    repeater->sealed_at = now;
    return fwrite(chunk.data, chunk.size, 1, repeater->out) == 1 || FAIL_ERRNO(err, "cannot write");
}

static void add_call(struct repeater *repeater, size_t index)
{
    const struct run *run = repeater->run;
    const struct api_calls *calls = &run->calls;
    if (run_api_kind(run, calls->api[index]) == API_OTHER)
        return;
    struct trace_call call = {
        .start = calls->start[index] + repeater->time_shift,
        .end = calls->end[index] + repeater->time_shift,
        .name = run_api_name(run, calls->api[index]),
        .thread = run_thread(run, calls->thread[index])->number,
        .correlation = calls->correlation[index] + repeater->correlation_shift,
    };
    trace_add_call(repeater->encoder, &call);
}

/* The model numbers kinds of work, directions and kinds of memory as the trace does. */
static void add_op(struct repeater *repeater, size_t index)
{
    const struct run *run = repeater->run;
    const struct work *work = run_work(run, run->ops.work[index]);
    const struct launch_shape *shape = &work->shape;
    struct trace_op op = {
        .start = run->ops.start[index] + repeater->time_shift,
        .end = run->ops.end[index] + repeater->time_shift,
        .stream = run_stream(run, run->ops.stream[index])->number,
        .kind = (enum trace_work_kind)work->kind,
        .name = run_string(run, work->name),
        .grid = {shape->grid[0], shape->grid[1], shape->grid[2]},
        .block = {shape->block[0], shape->block[1], shape->block[2]},
        .registers = shape->registers,
        .shared_bytes = shape->shared_bytes,
        .bytes = work->kind == WORK_KERNEL ? 0 : work->bytes,
        .direction = (enum trace_direction)work->direction,
        .source = (enum trace_memory)work->source,
        .destination = (enum trace_memory)work->destination,
    };
    if (run->ops.call[index] != NO_ID)
        op.correlation = run->calls.correlation[run->ops.call[index]] + repeater->correlation_shift;
    trace_add_op(repeater->encoder, &op);
    repeater->launches += work->kind == WORK_KERNEL;
}

/* In order of time, with a chunk every second, as the tracer writes them. */
static bool add_run(struct repeater *repeater, struct error *err)
{
    const struct run *run = repeater->run;
    size_t call = 0;
    for (size_t op = 0; op < run->ops.count; op++) {
        while (call < run->calls.count && run->calls.start[call] <= run->ops.start[op])
            add_call(repeater, call++);
        add_op(repeater, op);
        int64_t now = run->ops.end[op] + repeater->time_shift;
        bool is_due =
            now - repeater->sealed_at > SECOND || trace_encoder_is_full(repeater->encoder);
        if (is_due && !seal(repeater, now, false, err))
            return false;
    }
    while (call < run->calls.count)
        add_call(repeater, call++);
    return true;
}

static bool repeat(struct repeater *repeater, int64_t launches, int64_t rank, struct error *err)
{
    const struct run *run = repeater->run;
    if (!run->ops.count || !run->calls.count)
        return FAIL(err, "%s has no timeline", run->name);
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (size_t i = 0; i < run->calls.count; i++) {
        lowest = run->calls.correlation[i] < lowest ? run->calls.correlation[i] : lowest;
        highest = run->calls.correlation[i] > highest ? run->calls.correlation[i] : highest;
    }
    struct trace_process process = {
        .pid = 1 + rank,
        .rank = rank,
        .start = UNKNOWN,
        .holds = TRACE_HOLDS_KERNELS | TRACE_HOLDS_COPIES | TRACE_HOLDS_CALLS,
    };
    trace_set_process(repeater->encoder, &process);
    while (repeater->launches < launches) {
        if (!add_run(repeater, err))
            return false;
        if (!repeater->launches)
            return FAIL(err, "%s has no kernels", run->name);
        repeater->time_shift += run->end - run->start + PAUSE_NS;
        repeater->correlation_shift += highest - lowest + 1;
    }
    return seal(repeater, run->start + repeater->time_shift, true, err);
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5) {
        fprintf(stderr, "usage: repeat_trace RUN LAUNCHES OUT [RANKS]\n");
        return 2;
    }
    FILE *out = fopen(argv[3], "wb");
    if (!out) {
        perror(argv[3]);
        return 2;
    }
    struct error err = {0};
    struct run_set runs = {0};
    int64_t ranks = argc == 5 ? strtoll(argv[4], NULL, 10) : 1;
    bool ok = load_runs(argv[1], &(struct load_options){0}, &runs, &err);
    for (int64_t rank = 0; ok && rank < ranks; rank++) {
        struct repeater repeater = {
            .run = runs.items[0],
            .encoder = trace_encoder_new((struct trace_origin){1, 1, 1 + (uint64_t)rank}, &err),
            .out = out,
            .time_shift = rank * RANK_LAG_NS,
        };
        ok = repeater.encoder && repeat(&repeater, strtoll(argv[2], NULL, 10) / ranks, rank, &err);
        trace_encoder_free(repeater.encoder);
    }
    if (fclose(out) != 0 && ok)
        ok = FAIL_ERRNO(&err, "cannot write");
    if (!ok)
        fprintf(stderr, "repeat_trace: %s\n", err.message);
    run_set_free(&runs);
    return ok ? 0 : 2;
}
