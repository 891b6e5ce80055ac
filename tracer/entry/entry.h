/* This folder holds every symbol that the library exports; exports.map lists them. */
#ifndef TRACER_ENTRY_ENTRY_H
#define TRACER_ENTRY_ENTRY_H

#define EXPORTED __attribute__((visibility("default")))

/* Catches the signals that would end the process, where their action is still the default one. */
void signals_catch(void);

/* If a caught signal is still to end the process, it does so now. */
void signals_deliver(void);

/* Completes the trace at exit, and before Python ends its process by a signal. */
void exits_watch(void);

/* Has that happen before the exit handlers of all that is loaded now, such as CUDA and CUPTI. */
void exits_come_first(void);

#endif
