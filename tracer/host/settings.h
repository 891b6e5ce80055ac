/*
 * Settings that a program can change as it runs: the cores that it may use, and PyTorch's switches.
 * Libraries change them for a moment, so the fact is the value that has been seen most often.
 */
#ifndef TRACER_HOST_SETTINGS_H
#define TRACER_HOST_SETTINGS_H

#include "tracer/machine/fact_book.h"

/* Finds PyTorch, if it is loaded by now. Call it before the writer starts. */
void settings_prepare(void);

/* For the writer thread, at even intervals. Read PyTorch's only while Python is alive. */
void settings_look(bool at_pytorch);

void settings_describe(struct fact_book *book);

#endif
