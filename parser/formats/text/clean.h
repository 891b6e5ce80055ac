/* Undoes what terminals, loggers, forums, shells and spreadsheets do to a line of tool output. */
#ifndef PARSER_FORMATS_TEXT_CLEAN_H
#define PARSER_FORMATS_TEXT_CLEAN_H

#include <stddef.h>

enum { CLEAN_GROWTH = 3 };

/*
 * Gives valid UTF-8 with no colour codes, control characters (but tabs), indentation, quote marks,
 * emphasis, timestamps or trailing blanks. `raw` is followed by a NUL. The result lies in `buffer`,
 * which has room for `size * CLEAN_GROWTH + 1` bytes.
 */
const char *clean_line(const char *raw, size_t size, char *buffer);

#endif
