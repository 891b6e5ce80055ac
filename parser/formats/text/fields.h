/* A delimited line with any number of cells, for formats whose columns are not table.h's. */
#ifndef PARSER_FORMATS_TEXT_FIELDS_H
#define PARSER_FORMATS_TEXT_FIELDS_H

#include "common/array.h"

/* All zeroes is empty. */
struct fields {
    ARRAY(const char *) cells; /* unquoted and trimmed */
    ARRAY(char) buffer;
    bool is_cut; /* the line ends inside quotes */
};

/* The comma, semicolon, tab or bar that the line has most of, or 0. */
char fields_delimiter(const char *header);

MUST_CHECK bool fields_split(struct fields *fields, const char *line, char delimiter,
                             struct error *err);
void fields_free(struct fields *fields);

/* "" past the last. */
static inline const char *fields_at(const struct fields *fields, size_t index)
{
    return index < fields->cells.count ? fields->cells.items[index] : "";
}

#endif
