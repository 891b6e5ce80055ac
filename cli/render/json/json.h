/* Results as the JSON that docs/json.md describes. Released keys keep their names and meanings. */
#ifndef CLI_RENDER_JSON_JSON_H
#define CLI_RENDER_JSON_JSON_H

#include <stdio.h>

#include "cli/view/view.h"

/* A failed write shows in the stream's error flag. */
void json_print(FILE *out, const struct view *view);

#endif
