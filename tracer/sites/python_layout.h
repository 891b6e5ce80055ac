/*
 * Where each release of CPython keeps what a traceback needs, as byte offsets on 64-bit Linux.
 * A new release is one row; tests/sites checks the rows against the interpreters' own headers.
 */
#ifndef TRACER_SITES_PYTHON_LAYOUT_H
#define TRACER_SITES_PYTHON_LAYOUT_H

#include <stdint.h>

/* These hold in every release. */
enum {
    PYTHON_OBJECT_TYPE = 8,
    PYTHON_OBJECT_LENGTH = 16, /* of bytes and strings */
    PYTHON_TYPE_NAME = 24,
    PYTHON_TYPE_BASIC_SIZE = 32,
    PYTHON_TYPE_BASE = 256,
    PYTHON_CELL_VALUE = 16,
    PYTHON_DICT_USED = 16,
    PYTHON_DICT_KEYS = 32,
    PYTHON_MODULE_DICT = 16,
    PYTHON_THREAD_NEXT = 8,
    PYTHON_THREAD_ACTIVE = 0x10, /* the bit of its status that is set while it has the GIL */
    PYTHON_BYTES_DATA = 32,
    PYTHON_STRING_STATE = 32,
    PYTHON_STRING_WIDTH_SHIFT = 2, /* the rest are bits of that state */
    PYTHON_STRING_WIDTH_MASK = 7,
    PYTHON_STRING_COMPACT = 0x20,
    PYTHON_STRING_ASCII = 0x40,
    PYTHON_FIRST_SHIM_OWNER = 3, /* frames with such an owner run no Python code */
};

/* The format of the line table, which also decides how a frame says where it is. */
enum python_lines {
    PYTHON_LINES_LNOTAB,    /* a count of bytes */
    PYTHON_LINES_RANGES,    /* a count of two-byte units */
    PYTHON_LINES_LOCATIONS, /* a pointer into the bytecode that follows the code object */
};

struct python_layout {
    int minor;
    enum python_lines lines;
    struct {
        uint8_t frame;
        int8_t within_cframe; /* where `frame` leads to a _PyCFrame; else -1 */
        uint8_t id;           /* its pthread_t */
        uint8_t status;       /* 0 where there is none */
    } thread;
    struct {
        uint8_t previous, code, position;
        uint8_t owner; /* 0 where there is none */
        uint16_t locals;
    } frame;
    struct {
        uint8_t file, name, first_line, line_table, argument_count, size;
    } code;
    struct {
        uint8_t ascii, other; /* where the characters start */
    } string;
    /* From 3.13, _PyRuntime begins with a table of offsets. These are places in that table. */
    struct {
        uint16_t state, collecting;
    } gc;
};

/* NULL for a release that is not in the table. */
const struct python_layout *python_layout_of(int major, int minor);

#endif
