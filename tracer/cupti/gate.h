/*
 * Keeps the program's graph calls apart from the switching of kernel records. Before 13.0 Update 1,
 * CUPTI takes a lock of its own and then one of the driver's to switch them, and a graph launch
 * takes the two in the other order.
 */
#ifndef TRACER_CUPTI_GATE_H
#define TRACER_CUPTI_GATE_H

#include <stdbool.h>
#include <stdint.h>

/* Between these, the callbacks must report both ends of each graph call. */
void gate_begin(void);
void gate_end(void);

/* On the program's threads, with the callback's ID. */
void gate_enter(uint32_t call);
void gate_leave(uint32_t call);

/* Whether there has been a graph call since gate_begin. */
bool gate_was_used(void);

/* Waits until no thread is in a graph call, and holds new ones back until the gate opens. */
void gate_close(void);
void gate_open(void);

#endif
