#include "parser/formats/text/fields.h"

#include "parser/formats/text/scan.h"

char fields_delimiter(const char *header)
{
    char best = 0;
    size_t most = 0;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        size_t count = 0;
        for (const char *at = header; (at = strchr(at, *delimiter)); at++)
            count++;
        if (count > most) {
            most = count;
            best = *delimiter;
        }
    }
    return best;
}

bool fields_split(struct fields *fields, const char *line, char delimiter, struct error *err)
{
    fields->cells.count = 0;
    fields->is_cut = false;
    if (!ARRAY_RESERVE(&fields->buffer, strlen(line) + 1, err))
        return false;
    char *out = fields->buffer.items;
    for (const char *at = line;; at++) {
        char *cell = out;
        bool is_quoted = false;
        for (; *at && (is_quoted || *at != delimiter); at++) {
            if (*at != '"' || (is_quoted && at[1] == '"' && *++at))
                *out++ = *at;
            else
                is_quoted = !is_quoted;
        }
        while (out > cell && is_blank(out[-1]))
            out--;
        *out++ = '\0';
        fields->is_cut = is_quoted;
        if (!ARRAY_PUSH(&fields->cells, err, skip_blanks(cell)))
            return false;
        if (!*at)
            return true;
    }
}

void fields_free(struct fields *fields)
{
    ARRAY_FREE(&fields->cells);
    ARRAY_FREE(&fields->buffer);
}
