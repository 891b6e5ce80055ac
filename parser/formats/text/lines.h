/* The lines of a text file, as UTF-8 and cleaned by clean_line, with a few of look-ahead. */
#ifndef PARSER_FORMATS_TEXT_LINES_H
#define PARSER_FORMATS_TEXT_LINES_H

#include <stdint.h>

#include "common/array.h"
#include "parser/input/input.h"

enum { LINES_AHEAD = 32 };

struct line {
    const char *text; /* valid until the next lines_next */
    size_t number;    /* from 1 */
    bool is_ended;    /* false for a last line with no line break, which may have been cut */
    bool is_widest;   /* without trailing blanks, as wide as any line so far or in the look-ahead */
    size_t width;     /* in characters, without trailing blanks */
    size_t leading_tabs; /* which cleaning took off */
};

struct lines;

MUST_CHECK struct lines *lines_open(struct input *input, struct error *err);
void lines_close(struct lines *lines);

/* Sets `*line` to NULL at the end. */
MUST_CHECK bool lines_next(struct lines *lines, const struct line **line, struct error *err);
/* The text of a later line, where 1 is the next. NULL past the end or from LINES_AHEAD on. */
const char *lines_peek(const struct lines *lines, size_t distance);
/* Whether several lines so far are the widest, as where a terminal cut or wrapped them. */
bool lines_look_narrow(const struct lines *lines);

#endif
