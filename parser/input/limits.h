/* What any input may hold, set well above real files. docs/inputs.md states them. */
#ifndef PARSER_INPUT_LIMITS_H
#define PARSER_INPUT_LIMITS_H

#include <stdint.h>

enum {
    NAME_LIMIT = 1024 * 1024, /* bytes in the name of a kernel, a range or a layer */
    JSON_DEPTH_LIMIT = 64,
    JSON_VALUE_LIMIT = 8 * 1024 * 1024, /* bytes of one string or number */
    LINE_SIZE_LIMIT = NAME_LIMIT,
    LINE_COUNT_LIMIT = 10 * 1000 * 1000,
    FOLDER_RUN_LIMIT = 4096, /* over all the files of a folder */
    COMPRESSION_DEPTH_LIMIT = 2,
    /* Beyond EXPANSION_FLOOR, how many times its compressed size an input may grow to. */
    EXPANSION_RATIO_LIMIT = 500,
};

#define TEXT_SIZE_LIMIT (UINT64_C(4) << 30)
#define EXPANSION_FLOOR (UINT64_C(128) << 20)
#define EXPANSION_LIMIT (UINT64_C(64) << 30)

#endif
