/* Safe text on its way out: measured, broken into lines, coloured or escaped. */
#ifndef CLI_RENDER_TEXT_LAYOUT_H
#define CLI_RENDER_TEXT_LAYOUT_H

#include "cli/render/text/document.h"

/* A copy without control characters; "" for NULL. The other functions take only such text. */
const char *layout_safe(struct document *document, const char *text);

size_t layout_width(const char *text, size_t length);

struct line {
    const char *start;
    size_t length;
};

/* Takes the first line of at most `width` columns off the text. */
struct line layout_take_line(const char **text, size_t width);

void layout_put(const struct document *document, enum style style, struct line line);
void layout_pad(const struct document *document, size_t count);
/* Ends each line, and starts each but the first with `indent` spaces. */
void layout_wrap(const struct document *document, size_t indent, enum style style,
                 const char *text);
void layout_markdown(const struct document *document, enum style style, const char *text);

#endif
