/* A view as text, wrapped to the terminal and in its colours. */
#ifndef CLI_RENDER_TEXT_TEXT_H
#define CLI_RENDER_TEXT_TEXT_H

#include <stdio.h>

#include "cli/view/view.h"

/* A failed write shows in the stream's error flag. */
void text_print(FILE *out, const struct view *view);

#endif
