/* Copies text out of the interpreter's objects. */
#ifndef TRACER_SITES_PYTHON_TEXT_H
#define TRACER_SITES_PYTHON_TEXT_H

#include "tracer/sites/peek.h"
#include "tracer/sites/python_layout.h"

enum {
    PYTHON_TEXT_CHARACTERS = 400, /* a longer string loses its start */
    PYTHON_TEXT_SIZE = 4 * PYTHON_TEXT_CHARACTERS + 1,
    PYTHON_TYPE_NAME_SIZE = 80,
};

/* A string object, as UTF-8. One that cannot be read is empty. Returns the length. */
size_t python_string(const struct python_layout *layout, const struct memory *memory,
                     const char *string, char text[PYTHON_TEXT_SIZE]);

/* Likewise the name of a type object. */
size_t python_type_name(const struct memory *memory, const char *type,
                        char name[PYTHON_TYPE_NAME_SIZE]);

#endif
