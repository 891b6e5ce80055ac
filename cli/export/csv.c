#include <string.h>

#include "cli/export/table.h"
#include "cli/export/texts.h"
#include "cli/view/safe_text.h"

/*
 * Readers disagree on how to escape: Spark takes a backslash where the rest double the quote, and
 * ends a row at any newline. So a field holds nothing that needs it. Text is always quoted, since
 * DuckDB decides from the first rows whether a file has quotes.
 */
size_t csv_quote(const char *text, char *field)
{
    char *out = field;
    *out++ = '"';
    char first = text[strspn(text, " ")];
    if (first && strchr("=+-@", first))
        *out++ = '\''; /* a spreadsheet would run it as a formula */
    char *end = stpcpy(out, text);
    safe_text_in_place(out);
    for (; out < end; out++) {
        if (*out == '"')
            *out = '\'';
        else if (*out == '\\')
            *out = '/';
    }
    *out++ = '"';
    return (size_t)(out - field);
}

/* Several times faster than fprintf, which would take most of an export's time. */
static void write_integer(int64_t value, FILE *out)
{
    char digits[20];
    size_t count = 0;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        digits[count++] = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        putc_unlocked('-', out);
    while (count > 0)
        putc_unlocked(digits[--count], out);
}

static bool write_row(const struct table *table, const struct row *row, struct texts *texts,
                      FILE *out, struct error *err)
{
    for (size_t i = 0; i < row->count; i++) {
        const union cell *cell = &row->cells[i];
        if (table->columns[i].type == INTEGER) {
            if (cell->integer != UNKNOWN)
                write_integer(cell->integer, out);
        } else if (cell->text) {
            const struct converted *field = texts_get(texts, cell->text, err);
            if (!field)
                return false;
            fwrite_unlocked(field->text, 1, field->size, out);
        }
        putc_unlocked(i + 1 < row->count ? ',' : '\n', out);
    }
    return true;
}

bool export_csv(const struct export *export, const struct table *table, FILE *out,
                struct error *err)
{
    for (size_t i = 0; i < table->column_count; i++)
        fprintf(out, "%s%c", table->columns[i].name, i + 1 < table->column_count ? ',' : '\n');
    struct texts texts = {.convert = csv_quote};
    size_t count = table->row_count(export);
    bool ok = true;
    for (size_t index = 0; ok && index < count && !ferror_unlocked(out); index++) {
        struct row row;
        ok = !table_row(table, export, index, &row) || write_row(table, &row, &texts, out, err);
        export_progress(index, count);
    }
    texts_free(&texts);
    return ok;
}
