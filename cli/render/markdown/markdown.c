#include "cli/render/markdown/markdown.h"

#include <ctype.h>
#include <string.h>

static bool needs_backslash(const char *start, const char *at)
{
    if (*at == '_') /* inside a word it marks nothing */
        return at == start || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    if (*at == ':')
        return at[1] == '/';
    bool starts_a_block = at == start && (strchr(">=", *at) || (strchr("+-", *at) && at[1] == ' '));
    return starts_a_block || strchr("\\`*[]|~#$@", *at);
}

static void put(FILE *out, enum style style, const char *text)
{
    const char *mark = style == STYLE_STRONG && *text ? "**" : "";
    fputs(mark, out);
    for (const char *at = text; *at; at++) {
        if (*at == '<' || *at == '&')
            fputs(*at == '<' ? "&lt;" : "&amp;", out);
        else
            fprintf(out, "%s%c", needs_backslash(text, at) ? "\\" : "", *at);
    }
    fputs(mark, out);
}

static void print_row(FILE *out, const struct table *table, const bool *is_used,
                      const struct row *row)
{
    bool has_notes = true;
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        if (!is_used[column])
            continue;
        fputs("| ", out);
        put(out, STYLE_PLAIN, row->cells[column]);
        for (size_t i = 0; has_notes && table->columns[column].is_text && i < MOST_ROW_NOTES; i++) {
            if (!row->notes[i] || !*row->notes[i])
                continue;
            fputs("; ", out);
            put(out, STYLE_PLAIN, row->notes[i]);
        }
        has_notes &= !table->columns[column].is_text;
        fputc(' ', out);
    }
    fputs("|\n", out);
}

static void print_table(FILE *out, const struct table *table)
{
    bool is_used[MOST_COLUMNS];
    struct row titles = {0};
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        is_used[column] = table_uses_column(table, column);
        titles.cells[column] = table->columns[column].title;
    }
    print_row(out, table, is_used, &titles);
    for (size_t column = 0; column < MOST_COLUMNS; column++)
        if (is_used[column])
            fputs(table->columns[column].is_text ? "|:--" : "|--:", out);
    fputs("|\n", out);
    for (size_t i = 0; i < table->rows.count; i++)
        print_row(out, table, is_used, &table->rows.items[i]);
}

void markdown_print(FILE *out, const struct view *view)
{
    for (size_t i = 0; i < view->sections.count; i++) {
        const struct section *section = &view->sections.items[i];
        fputs(section->topic == TOPIC_HEAD ? "" : "\n", out);
        if (section->title) {
            put(out, STYLE_STRONG, section->title);
            fputs("\n\n", out);
        }
        for (size_t at = 0; at < section->paragraphs.count; at++) {
            const struct paragraph *paragraph = &section->paragraphs.items[at];
            if (paragraph->kind == PARAGRAPH_COMMAND) {
                fprintf(out, "  `%s`\n", paragraph->text);
                continue;
            }
            fprintf(out, "%s- %s", paragraph->kind == PARAGRAPH_DETAIL ? "  " : "",
                    paragraph->label);
            put(out, paragraph->style, paragraph->text);
            fputc('\n', out);
        }
        if (section->table.rows.count > 0)
            print_table(out, &section->table);
    }
}
