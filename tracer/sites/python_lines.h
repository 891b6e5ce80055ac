/* Turns a place in the bytecode into a line, in each of CPython's three table formats. */
#ifndef TRACER_SITES_PYTHON_LINES_H
#define TRACER_SITES_PYTHON_LINES_H

#include "tracer/sites/peek.h"
#include "tracer/sites/python_layout.h"

/* `table` is a bytes object and `offset` counts bytes. 0 for an instruction that has no line. */
uint32_t python_line(const struct memory *memory, enum python_lines format, const char *table,
                     int first_line, int64_t offset);

#endif
