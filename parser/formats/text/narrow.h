/*
 * Signs that a terminal cut or wrapped the lines of a table. Names come last in most tables, so the
 * figures can survive where the names do not, and the result must then say so.
 */
#ifndef PARSER_FORMATS_TEXT_NARROW_H
#define PARSER_FORMATS_TEXT_NARROW_H

#include "parser/formats/text/table.h"

#define NARROW_ADVICE "if a terminal cut or wrapped the lines, save the tool's output to a file"

/* All zeroes is a new table. */
struct narrow_rows {
    size_t seen, damaged;
    bool is_widest, is_unclosed; /* the latest row, until the line after it is seen */
};

/* Called for each line under a header. Returns whether the table's names are now known to be cut.
 */
bool narrow_note_line(struct narrow_rows *rows, const struct table *table, const struct line *line,
                      enum line_kind kind);

/* Whether the line is the header of a summary or a trace that ends before its names. */
bool narrow_is_cut_header(const char *line);

#endif
