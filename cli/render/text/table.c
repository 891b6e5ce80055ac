#include <string.h>

#include "cli/render/text/layout.h"

enum { GAP = 2, LEAST_TEXT_WIDTH = 12, MOST_CELL_LINES = 3 };

struct layout {
    size_t widths[MOST_COLUMNS]; /* 0 for a column that is left out */
    size_t note_indent;
};

static size_t natural_width(const struct table *table, size_t column)
{
    size_t widest = 0;
    for (size_t i = 0; table->columns[column].title && i < table->rows.count; i++) {
        const char *cell = table->rows.items[i].cells[column];
        size_t width = layout_width(cell, strlen(cell));
        widest = width > widest ? width : widest;
    }
    return widest > 0 && widest < strlen(table->columns[column].title)
               ? strlen(table->columns[column].title)
               : widest;
}

static struct layout lay_out(const struct terminal *terminal, const struct table *table)
{
    struct layout layout = {{0}, 0};
    size_t total = 0;
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        size_t width = natural_width(table, column);
        layout.widths[column] = width < terminal->width ? width : terminal->width;
        total += width ? GAP + layout.widths[column] : 0;
    }
    for (; total > terminal->width; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < MOST_COLUMNS; column++)
            if (table->columns[column].is_text && (!widest || layout.widths[column] > *widest))
                widest = &layout.widths[column];
        if (!widest || *widest <= LEAST_TEXT_WIDTH)
            break;
        --*widest;
    }
    for (size_t column = 0; column < MOST_COLUMNS && !table->columns[column].is_text; column++)
        layout.note_indent += layout.widths[column] ? GAP + layout.widths[column] : 0;
    layout.note_indent += 2 * (size_t)GAP;
    return layout;
}

/* Prints the next line of each cell, with no trailing spaces. Returns whether any has more. */
static bool print_line(const struct terminal *terminal, const struct table *table,
                       const struct layout *layout, struct row *row, bool is_last)
{
    size_t owed = 0;
    bool has_more = false;
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        size_t width = layout->widths[column];
        if (width == 0)
            continue;
        const char *cell = row->cells[column];
        bool is_cut = is_last && layout_width(cell, strlen(cell)) > width;
        struct line line =
            layout_take_line(&row->cells[column], is_cut ? width - strlen("...") : width);
        size_t used = layout_width(line.start, line.length) + (is_cut ? strlen("...") : 0);
        size_t spare = used < width ? width - used : 0;
        owed += GAP + (table->columns[column].is_text ? 0 : spare);
        if (used > 0) {
            layout_pad(terminal, owed);
            layout_put(terminal, row->style, line);
            fputs(is_cut ? "..." : "", terminal->out);
            owed = 0;
        }
        owed += table->columns[column].is_text ? spare : 0;
        has_more |= !is_last && *row->cells[column];
    }
    fputc('\n', terminal->out);
    return has_more;
}

static void print_row(const struct terminal *terminal, const struct table *table,
                      const struct layout *layout, struct row row)
{
    for (size_t line = 1; print_line(terminal, table, layout, &row, line == MOST_CELL_LINES);)
        line++;
    for (size_t i = 0; i < MOST_ROW_NOTES; i++) {
        if (!row.notes[i] || !*row.notes[i])
            continue;
        layout_pad(terminal, layout->note_indent);
        layout_wrap(terminal, layout->note_indent, STYLE_FAINT, row.notes[i]);
    }
}

void layout_table(const struct terminal *terminal, const struct table *table)
{
    struct layout layout = lay_out(terminal, table);
    struct row titles = {.style = STYLE_FAINT};
    for (size_t column = 0; column < MOST_COLUMNS; column++)
        titles.cells[column] = table->columns[column].title;
    print_row(terminal, table, &layout, titles);
    for (size_t i = 0; i < table->rows.count; i++)
        print_row(terminal, table, &layout, table->rows.items[i]);
}
