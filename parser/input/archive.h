/* The archives that people attach to a post. They are named in an error, and never read. */
#ifndef PARSER_INPUT_ARCHIVE_H
#define PARSER_INPUT_ARCHIVE_H

#include "parser/input/input.h"

/* Such as "zip"; NULL for what is no archive. */
const char *archive_kind(const struct input *input);

#endif
