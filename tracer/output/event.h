/* Anything on its way to the writer, from CUPTI's buffers or from the journal. */
#ifndef TRACER_OUTPUT_EVENT_H
#define TRACER_OUTPUT_EVENT_H

#include "common/trace/records.h"
#include "tracer/machine/machine.h"

enum event_kind {
    EVENT_OP,
    EVENT_CALL,
    EVENT_RANGE,
    EVENT_ALLOCATION,
    EVENT_PAUSE,
    /* From here on, events describe the run. They are kept whenever they come. */
    EVENT_DEVICE,
    EVENT_GAP,
    EVENT_DROPPED,
    EVENT_DELIVERED, /* by the steady time `end`, all work that finished before `start` was sent */
    EVENT_FACT,
    EVENT_WARNING,
};

/* The writer copies the times and the text into the records that have fields for them. */
struct event {
    enum event_kind kind;
    int64_t start, end;
    const char *text; /* a range's name, a gap's reason, a fact's value or a warning */
    union {
        struct {
            const char *name; /* lives for ever */
            uint32_t thread, correlation;
            bool launched_kernel;
        } call;
        uint32_t range_thread;
        struct trace_allocation allocation;
        enum trace_pause_kind pause;
        uint64_t dropped;
        bool warning_lasts;   /* beyond this window; the journal sets it */
        const char *fact_key; /* lives for ever */
        /* These two are large, and never pass through the journal. */
        struct trace_op *op;
        struct device_event *device;
    };
};

#define GAP_OTHER_PROFILER "another profiler was using CUPTI"
#define GAP_STILL_RUNNING "CUPTI held records back, as GPU work was still running"

struct device_event {
    struct trace_device properties;
    uint8_t uuid[MACHINE_UUID_SIZE];
};

typedef void event_sink(void *context, const struct event *event);

#endif
