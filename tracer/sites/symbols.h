/*
 * Names the library and the function at an address, exported or not. For the writer thread. A
 * library's table is searched once for all the addresses that were asked for.
 */
#ifndef TRACER_SITES_SYMBOLS_H
#define TRACER_SITES_SYMBOLS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/trace/records.h"

/* Forgets what it knew if a library was unloaded, or it knows too much. Earlier names then die. */
void symbols_refresh(void);

void symbols_ask(uintptr_t address);

/* The function is "" in a stripped file. False for an address in no library. */
bool symbols_find(uintptr_t address, struct trace_frame *frame);

#endif
