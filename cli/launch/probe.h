/* Trying the CUDA driver, in a child process: a broken driver or CUPTI can crash or hang its
 * caller. */
#ifndef CLI_LAUNCH_PROBE_H
#define CLI_LAUNCH_PROBE_H

#include "cli/launch/child.h"

#define PROBE_KERNEL_NAME "cudelta_probe"

/* How far the child got. */
enum probe_stage { PROBE_NOTHING, PROBE_HAS_DRIVER, PROBE_HAS_GPU, PROBE_RAN_KERNEL };

struct probe {
    enum probe_stage stage;
    int signal;         /* that ended the child, or 0 */
    int driver_version; /* 13000 for CUDA 13.0 */
    unsigned linger_us; /* after the kernel, for the tracer to read the clocks */
    char gpu[256];
    struct error failure; /* of the next stage */
};

/* Runs one kernel, traced if the variables are set for that. It fails only if it cannot try. */
MUST_CHECK bool probe_run(unsigned linger_us, struct probe *probe, struct error *err);

/* True where CUDA starts without loading the tracer that CUDA_INJECTION64_PATH names. */
bool probe_injection_is_ignored(const char *tracer);

#endif
