/* The PyTorch profiler's trace: kineto.c gathers each event's fields, and these give them meaning.
 */
#ifndef PARSER_FORMATS_JSON_KINETO_H
#define PARSER_FORMATS_JSON_KINETO_H

#include "parser/formats/json/reader.h"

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

enum { KINETO_ARGUMENT_LIMIT = 48 };

/* The sizes or the strides of one tensor. */
struct kineto_vector {
    size_t position; /* of its argument */
    size_t length;   /* one past the limit where there are more */
    int64_t numbers[OPERAND_MAX_RANK];
};

struct kineto_vectors {
    struct kineto_vector items[KINETO_ARGUMENT_LIMIT];
    size_t count, arguments;
    bool is_open;
};

/* An operator's "Input Dims", "Input Strides" and "Input type". */
struct kineto_inputs {
    struct kineto_vectors sizes, strides;
    const char *types[KINETO_ARGUMENT_LIMIT]; /* NULL for what is no tensor of a known type */
    size_t type_count;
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
    const struct kineto_inputs *inputs;
};

/* A stretch of a thread's time in one Python function or nn.Module. */
struct python_frame {
    int64_t start, end;
    uint32_t thread;
    uint32_t function; /* an ID into the importer's functions */
    uint32_t order;    /* of arrival, which nests the frames of one call_stack */
};

/* What an operator or a call says of its thread and its operands. */
struct external_link {
    int64_t start, end;
    uint32_t id;
    uint32_t thread;
    uint32_t operands; /* of an operator: a list, or NO_ID */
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

void kineto_inputs_clear(struct kineto_inputs *inputs);
void kineto_inputs_add_type(struct kineto_inputs *inputs, const struct json_value *value);
/* `level` is 0 for the outer brackets, 1 for an argument's, and so on. */
void kineto_vectors_add(struct kineto_vectors *vectors, const struct json_value *value,
                        size_t level);
/* Gives NO_ID where there is no tensor. */
MUST_CHECK bool kineto_intern_operands(struct run *run, uint32_t operator_name,
                                       const struct kineto_inputs *inputs, uint32_t *id,
                                       struct error *err);
/* Gives each call the operands of the innermost operator around it. Uses up the operators' links.
 */
MUST_CHECK bool kineto_mark_operands(struct kineto *kineto, struct error *err);

#endif
