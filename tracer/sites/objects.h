/* The program and the libraries that it has loaded, by address. For any thread, after peek_start.
 */
#ifndef TRACER_SITES_OBJECTS_H
#define TRACER_SITES_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

struct object {
    uintptr_t start, end;
    uintptr_t bias;           /* what the file's own addresses lack */
    const char *unwind_index; /* its .eh_frame_hdr, or NULL; to be read with peek */
    const char *path;         /* lives for ever */
};

/* False for an address in none, such as that of code made at run time. */
bool objects_find(uintptr_t address, struct object *object);

/* Grows when a library is unloaded, after which its addresses may mean something else. */
unsigned long long objects_unloads(void);

#endif
