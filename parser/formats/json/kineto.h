/* The PyTorch profiler's trace: kineto.c gathers each event's fields, and these give them meaning.
 */
#ifndef PARSER_FORMATS_JSON_KINETO_H
#define PARSER_FORMATS_JSON_KINETO_H

#include "parser/model/run.h"

enum kineto_category {
    CATEGORY_IGNORED,
    CATEGORY_KERNEL,
    CATEGORY_COPY,
    CATEGORY_MEMSET,
    CATEGORY_CALL,
    CATEGORY_OPERATOR,
    CATEGORY_OLD_OPERATOR, /* before 1.12, the user's annotations were among the operators */
    CATEGORY_ANNOTATION,
    CATEGORY_PYTHON,
    CATEGORY_OVERHEAD,
    CATEGORY_COUNTERS,
};

/* Numbers are UNKNOWN where the event lacks them. */
struct kineto_event {
    enum kineto_category category;
    const char *name;
    size_t name_length;
    const char *call_stack; /* of an old operator: frames parted by semicolons, innermost first */
    int64_t start, end;
    int64_t pid, tid;
    int64_t device, stream;
    int64_t correlation;
    int64_t external_id; /* ties a call to its operator */
    int64_t bytes;
    struct launch_shape shape;
};

/* A stretch of a thread's time in one Python function or nn.Module. */
struct python_frame {
    int64_t start, end;
    uint32_t thread;
    uint32_t function; /* an ID into the importer's functions */
    uint32_t order;    /* of arrival, which nests the frames of one call_stack */
};

/* What an operator or a call says of its thread. */
struct external_link {
    int64_t start, end;
    uint32_t id;
    uint32_t thread;
};

/* A trace holds one process, the run's first. */
struct kineto {
    struct run *run;
    bool has_events, has_counters, has_several_processes;
    struct interner device_numbers; /* in the order of the run's devices */
    ARRAY(struct external_link) operator_links, call_links;
    ARRAY(struct python_frame) frames;
    struct interner functions; /* each a struct frame, whose caller is NO_ID where a stack begins */
};

MUST_CHECK bool kineto_add_event(struct kineto *kineto, const struct kineto_event *event,
                                 struct error *err);
/* The device with CUDA's number, made if need be. The pointer lasts until the next is made. */
MUST_CHECK struct device *kineto_device(struct kineto *kineto, int64_t number, struct error *err);
/* After the last event. */
MUST_CHECK bool kineto_conclude(struct kineto *kineto, struct error *err);
void kineto_free(struct kineto *kineto);

/* Takes "file(line): function", or a whole stack of them as in call_stack. */
MUST_CHECK bool kineto_add_frames(struct kineto *kineto, const char *frames, bool is_whole_stack,
                                  struct python_frame span, struct error *err);
/* Gives each call the stack of the frames around it. */
MUST_CHECK bool kineto_mark_stacks(struct kineto *kineto, struct error *err);

#endif
