/* A second client of CUPTI inside the program, which behaves as torch.profiler does. */
#ifndef TESTS_TRACER_PROFILER_H
#define TESTS_TRACER_PROFILER_H

void profiler_start(void);
/* It finds CUPTI's functions in a way that no preload can come between. */
void profiler_start_unseen(void);
/* Prints whether it could subscribe, how many kernels it saw, and how many foreign buffers. */
void profiler_stop(void);
void profiler_finalize(void);

/* Prints how many of CUPTI's records and callbacks are switched on. */
void profiler_print_enabled(void);

#endif
