/* Formats that people bring, and that no importer reads. */
#ifndef PARSER_FORMATS_UNREAD_H
#define PARSER_FORMATS_UNREAD_H

#include "parser/input/input.h"

/* What the input is and what to give instead, as a message; NULL where it is of no known format. */
const char *unread_format(const struct input *input);

#endif
