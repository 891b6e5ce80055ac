/* A view as Markdown, for a forum post or a pull request. No text in it becomes markup. */
#ifndef CLI_RENDER_MARKDOWN_MARKDOWN_H
#define CLI_RENDER_MARKDOWN_MARKDOWN_H

#include <stdio.h>

#include "cli/view/view.h"

/* A failed write shows in the stream's error flag. */
void markdown_print(FILE *out, const struct view *view);

#endif
