/*
 * A stand-in for CUDA's runtime, driver and CUPTI, as far as the tracer can tell them from the real
 * ones. Its GPU runs one piece of work after another, for as long as the caller says. It aborts
 * where the real libraries are known to crash or hang.
 *
 * STAND_IN_DRIVER   the driver's version, 13000 by default
 * STAND_IN_GPUS     the architecture of each, "90" by default
 * STAND_IN_RECORDS  the captured records that CUPTI's are made from
 * STAND_IN_WALKER   a real libcupti, whose cuptiActivityGetNextRecord is then used
 * STAND_IN_FAULT    one way to misbehave: search for stand_in_has_fault
 */
#ifndef TESTS_TRACER_STAND_IN_STAND_IN_H
#define TESTS_TRACER_STAND_IN_STAND_IN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum stand_in_domain { STAND_IN_DRIVER_API = 1, STAND_IN_RUNTIME_API = 2 };

enum stand_in_work {
    STAND_IN_NO_WORK,
    STAND_IN_KERNEL,
    STAND_IN_COPY,
    STAND_IN_GRAPH,  /* of STAND_IN_NODES kernels */
    STAND_IN_REPLAY, /* every captured record, as it was */
    STAND_IN_MODULE, /* the arguments are a struct stand_in_module */
    STAND_IN_RESET,  /* records that were not flushed are lost */
};

enum { STAND_IN_NODES = 3 };

/* Calls of CUDA 12, which older headers lack. */
enum { STAND_IN_LOAD_LIBRARY_DATA = 678, STAND_IN_LOAD_LIBRARY_FILE };

struct stand_in_module {
    const void *handle, *image; /* as cuLibraryLoadData takes them */
    const char *bytes;
    size_t size;
    bool is_compiled; /* from PTX, just before */
};

/* What launches run from now on. Without a name, it is the first of the captured kernels. */
extern struct stand_in_kernel {
    const char *name;
    int registers;
} stand_in_kernel;

struct stand_in_call {
    enum stand_in_domain domain;
    uint32_t id;
    const void *arguments;
    bool is_nested; /* in a runtime call */
    enum stand_in_work work;
    int64_t work_start, work_end; /* on the steady clock */
    /* For CUPTI to fill. */
    uint32_t correlation;
    uint64_t entered;
};

/* How the driver tells CUPTI of its calls. */
struct stand_in_tool {
    void (*enter)(struct stand_in_call *call);
    void (*leave)(struct stand_in_call *call);
};

void stand_in_attach(const struct stand_in_tool *attached);
bool stand_in_has_fault(const char *name);
bool stand_in_has_started(void);
int stand_in_driver_version(void);
int64_t stand_in_now(void);

/* When the GPU will have finished all that was launched. */
int64_t stand_in_busy_until(void);

/* A runtime call, with the driver call that it makes. Both may be 0 for none. */
struct stand_in_request {
    uint32_t runtime_id, driver_id;
    const void *arguments;
    enum stand_in_work work;
    int64_t work_ns;
    bool waits;
};

int stand_in_serve(struct stand_in_request request);

#endif
