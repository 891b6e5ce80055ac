/* The shared libraries that the process has already loaded. */
#ifndef TRACER_BASE_LOADED_H
#define TRACER_BASE_LOADED_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct loaded_library {
    size_t index;     /* 0 is the program itself, whose path is "" */
    const char *path; /* it lasts only for the visit */
    uintptr_t bias;
    unsigned long long loads, unloads; /* of all libraries so far */
};

/* True ends the walk. It must load nothing, and start no other walk. */
typedef bool loaded_visitor(const struct loaded_library *library, void *context);

/*
 * Visits them in order of loading, one walk at a time, and says whether the visitor ended it. Use
 * it in place of dl_iterate_phdr, which can crash while another thread loads a library.
 */
bool loaded_each(loaded_visitor *visit, void *context);

/* The path of the first whose file name starts with the prefix. */
bool loaded_path(const char *prefix, char path[PATH_MAX]);

/* A symbol of that library, or NULL. The library then stays loaded. */
void *loaded_symbol(const char *prefix, const char *name);

#endif
