/*
 * The events of a run. GPU work and API calls number millions, so they are columns; the rest are
 * plain arrays. Times are nanoseconds on one clock for each process, from any origin.
 */
#ifndef PARSER_MODEL_TIMELINE_H
#define PARSER_MODEL_TIMELINE_H

#include <inttypes.h>

#include "common/interner.h"
#include "common/thread_state.h"
#include "parser/model/column.h"

/* Times lie within this of 0, and durations add up to less than the next, so sums cannot overflow.
 */
#define TIME_LIMIT (INT64_C(1) << 62)
#define TIME_SPAN_LIMIT (INT64_C(1) << 58)

static inline int64_t later_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t earlier_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* One row of struct gpu_ops. */
struct gpu_op {
    int64_t start, end;
    uint32_t work;
    uint32_t stream;
    uint32_t correlation; /* of the launching call in the same process; 0 for none */
};

struct gpu_ops {
    size_t count, capacity;
    int64_t *start, *end;
    uint32_t *work;
    uint32_t *stream;
    /* The launching call's index, or NO_ID. Until run_finish links them, the correlation ID. */
    uint32_t *call;
};

/* One row of struct api_calls. */
struct api_call {
    int64_t start, end;
    uint32_t api;
    uint32_t thread;
    uint32_t correlation; /* 0 for none */
};

struct api_calls {
    size_t count, capacity;
    int64_t *start, *end;
    uint32_t *api;
    uint32_t *thread;
    uint32_t *correlation;
    /* run_finish makes these, and leaves each NULL where the run has nothing to put in it. */
    uint32_t *frame; /* the innermost of the call's stack; NO_ID where not sampled */
    uint32_t *site;  /* NO_ID where not sampled */
    uint32_t *range; /* the innermost range open on the call's thread, or NO_ID */
};

enum range_kind {
    RANGE_MARKER,   /* NVTX, or record_function; "ProfilerStep#7" keeps its number */
    RANGE_OPERATOR, /* a framework's own, such as aten::where */
};

struct range {
    int64_t start, end;
    uint32_t name;
    uint32_t thread;
    uint32_t parent; /* set by run_finish: the enclosing range of the same thread, or NO_ID */
    uint32_t kind;   /* enum range_kind */
};

/* Ties a call site to the call with that correlation ID. run_finish uses these up. */
struct site_mark {
    uint32_t process;
    uint32_t correlation;
    uint32_t site;
};

/* Ties a stack to the call with that correlation ID. run_finish uses these up. */
struct stack_mark {
    int64_t time; /* from the call's start until its ID is used again */
    uint32_t process;
    uint32_t correlation;
    uint32_t frame; /* the innermost */
};

/*
 * What a thread of the program was doing at `time`. It stands for the `duration` from then until
 * the thread's next reading. While a thread does not run at all, its readings join into one sample.
 */
struct host_sample {
    int64_t time, duration;
    uint32_t readings; /* 1, or how many were joined */
    uint32_t thread;
    uint32_t frame;   /* the innermost; NO_ID where the stack is unknown */
    uint8_t state;    /* enum thread_state */
    uint8_t activity; /* enum thread_activity */
    bool is_worker;   /* the thread is of a child process, read while this one waited for it */
};

struct allocation {
    int64_t time;
    int64_t bytes; /* UNKNOWN where the source lacks it */
    uint32_t process;
    uint8_t memory; /* enum memory_kind */
    bool is_release;
};

enum pause_kind {
    PAUSE_JIT,     /* the driver compiling PTX */
    PAUSE_LOADING, /* a module or a function, lazily too */
    PAUSE_TRACER,  /* the profiler's own doing, which is no fault of the program */
};

/* Time that the driver or the profiler took from the program. */
struct pause {
    int64_t start, end;
    uint32_t process;
    uint32_t kind; /* enum pause_kind */
};

/* A stretch in which events of a process are missing. It must never read as idle time. */
struct gap {
    int64_t start, end;
    uint32_t process;
    uint32_t reason; /* a string */
};

MUST_CHECK static inline bool time_span_check(int64_t start, int64_t end, struct error *err)
{
    return (start > -TIME_LIMIT && start <= end && end < TIME_LIMIT) ||
           FAIL(err, "an event has impossible times, %" PRId64 " to %" PRId64 " ns", start, end);
}

MUST_CHECK bool gpu_ops_grow(struct gpu_ops *ops, struct error *err);
MUST_CHECK bool api_calls_grow(struct api_calls *calls, struct error *err);

/* Both fail on an event that ends before it starts, or lies past TIME_LIMIT. */
MUST_CHECK static inline bool gpu_ops_push(struct gpu_ops *ops, const struct gpu_op *op,
                                           struct error *err)
{
    if (!time_span_check(op->start, op->end, err) ||
        (ops->count == ops->capacity && !gpu_ops_grow(ops, err)))
        return false;
    size_t at = ops->count++;
    ops->start[at] = op->start;
    ops->end[at] = op->end;
    ops->work[at] = op->work;
    ops->stream[at] = op->stream;
    ops->call[at] = op->correlation;
    return true;
}

MUST_CHECK static inline bool api_calls_push(struct api_calls *calls, const struct api_call *call,
                                             struct error *err)
{
    if (!time_span_check(call->start, call->end, err) ||
        (calls->count == calls->capacity && !api_calls_grow(calls, err)))
        return false;
    size_t at = calls->count++;
    calls->start[at] = call->start;
    calls->end[at] = call->end;
    calls->api[at] = call->api;
    calls->thread[at] = call->thread;
    calls->correlation[at] = call->correlation;
    return true;
}

/* By start, keeping the order of equals. */
MUST_CHECK bool gpu_ops_sort(struct gpu_ops *ops, struct error *err);
MUST_CHECK bool api_calls_sort(struct api_calls *calls, struct error *err);

void gpu_ops_free(struct gpu_ops *ops);
void api_calls_free(struct api_calls *calls);

#endif
