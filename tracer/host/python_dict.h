/* Reads a dictionary whose keys are strings, while the interpreter may be changing it. */
#ifndef TRACER_HOST_PYTHON_DICT_H
#define TRACER_HOST_PYTHON_DICT_H

#include "tracer/sites/python_text.h"

struct python_dict {
    const char *entry;
    size_t left, entry_size;
};

/* `object` must be a dict. One that cannot be read is empty. */
struct python_dict python_dict_open(const struct python_layout *layout, const struct memory *memory,
                                    const char *object);

/* Gives the items in order of insertion; false after the last. */
bool python_dict_next(const struct memory *memory, struct python_dict *dict, const char **key,
                      const char **value);

#endif
