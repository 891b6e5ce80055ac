#include "parser/formats/text/narrow.h"

#include "parser/formats/text/gpu_tables.h"
#include "parser/formats/text/scan.h"

enum { ROWS_CHECKED = 4096 };

/*
 * A damaged row has two of three marks: it is as wide as any line, its name stops inside brackets,
 * and other text follows it. Each alone is common, and so is one such row.
 */
bool narrow_note_line(struct narrow_rows *rows, const struct table *table, const struct line *line,
                      enum line_kind kind)
{
    bool is_stray = kind == LINE_OTHER || kind == LINE_BROKEN_ROW;
    rows->damaged += is_stray && rows->is_widest != rows->is_unclosed;
    const char *name = kind == LINE_ROW ? table_text(table, ROLE_NAME) : "";
    /* A trace can have millions of rows, and its first show the damage as well. */
    bool is_last =
        table->header.places[ROLE_NAME] == table->header.count && rows->seen++ < ROWS_CHECKED;
    rows->is_widest = *name && is_last && line->is_widest;
    bool lacks_parameters = text_starts_with(name, "void ") && !strpbrk(name, "(<");
    rows->is_unclosed =
        is_last && !name_has_ellipsis(name) && (name_is_cut(name) || lacks_parameters);
    rows->damaged += rows->is_widest && rows->is_unclosed;
    return rows->damaged >= 2;
}

bool narrow_is_cut_header(const char *line)
{
    static const char *const starts[] = {"Time (%) Total Time", "Time(%) Total Time",
                                         "Time(%) Time",        "Type Time(%) Time",
                                         "Start (ns) Duration", "Start Duration Grid"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const char *at = line, *start = starts[i];
        while (*start && *at == *start)
            at = *start++ == ' ' ? skip_blanks(at) : at + 1;
        struct header header;
        if (!*start)
            return !header_parse(line, &header) || !header.places[ROLE_NAME];
    }
    return false;
}
