/* Text for a terminal: measured, broken into lines, and coloured. */
#ifndef CLI_RENDER_TEXT_LAYOUT_H
#define CLI_RENDER_TEXT_LAYOUT_H

#include <stdio.h>

#include "cli/view/section.h"

struct terminal {
    FILE *out;
    bool has_colour;
    size_t width;
};

size_t layout_width(const char *text, size_t length);

struct line {
    const char *start;
    size_t length;
};

/* Takes the first line of at most `width` columns off the text. */
struct line layout_take_line(const char **text, size_t width);

void layout_put(const struct terminal *terminal, enum style style, struct line line);
void layout_pad(const struct terminal *terminal, size_t count);
/* Ends each line, and starts each but the first with `indent` spaces. */
void layout_wrap(const struct terminal *terminal, size_t indent, enum style style,
                 const char *text);
void layout_table(const struct terminal *terminal, const struct table *table);

#endif
