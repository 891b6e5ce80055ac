/* The packages that the program has really imported, from sys.modules. For the writer thread. */
#ifndef TRACER_HOST_PACKAGES_H
#define TRACER_HOST_PACKAGES_H

#include "tracer/host/python_threads.h"
#include "tracer/machine/fact_book.h"

/*
 * Adds the version of each copy that has been imported since the last call. With `anonymous`, the
 * user's own packages are left out.
 */
void packages_describe(const struct python_process *python, bool anonymous, struct fact_book *book);

#endif
