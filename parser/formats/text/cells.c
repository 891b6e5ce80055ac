/*
 * Aligned cells are told apart by what they hold and not by where they stand, because pasting
 * collapses blanks and prefixes shift them.
 */
#include "parser/formats/text/cells.h"

#include "common/array.h"
#include "parser/formats/text/scan.h"

enum { DEVICE_WORD_LIMIT = 8, BLOCK_LABEL_LIMIT = 24 };

struct splitter {
    const struct header *header;
    struct cells *cells;
    char *out;
    const char *line_end;
    bool spaces_group;
    bool is_memory_row;
};

/* PyTorch prints NaN for a share of nothing, and its subtractions can leave a time below zero. */
static const char *skip_void_figure(const struct splitter *splitter, const char *at)
{
    bool is_void = splitter->header->places[ROLE_HOST_TOTAL] &&
                   ((at[0] == '-' && is_digit(at[1])) || strncasecmp(at, "nan", 3) == 0);
    return is_void ? skip_word(at) : at;
}

static void add_cell(struct splitter *splitter, const char *start, const char *end)
{
    while (start < end && is_blank(*start))
        start++;
    while (end > start && is_blank(end[-1]))
        end--;
    char *cell = splitter->out;
    memmove(cell, start, (size_t)(end - start));
    cell[end - start] = '\0';
    splitter->out += end - start + 1;
    bool is_figure = splitter->header->columns[splitter->cells->count].form == CELL_NUMBER;
    bool is_empty = text_equals(cell, "-") || (*cell == 'N' && text_equals(cell, "None")) ||
                    (is_figure && !*skip_void_figure(splitter, cell));
    splitter->cells->text[splitter->cells->count++] = is_empty ? "" : cell;
}

/* Returns where the numeral ends, or `at` if the word there is none. */
static const char *skip_numeral(const struct splitter *splitter, const char *at)
{
    const char *end = at;
    struct numeral numeral;
    return numeral_scan(&end, splitter->spaces_group, &numeral) && (!*end || is_blank(*end)) ? end
                                                                                             : at;
}

/* Counts up to three. */
static size_t numerals_ahead(const struct splitter *splitter, const char *at)
{
    size_t count = 0;
    for (const char *end; count < 3 && (end = skip_numeral(splitter, at)) > at; count++)
        at = skip_blanks(end);
    return count;
}

static const char *skip_block_label(const char *at)
{
    const char *colon = is_letter(*at) ? memchr(at, ':', strnlen(at, BLOCK_LABEL_LIMIT)) : NULL;
    return colon ? colon + 1 : at;
}

static const char *skip_triple(const char *at)
{
    for (int word = 0; word < 3; word++)
        at = skip_word(skip_blanks(at));
    return at;
}

/* nvprof cuts a long name, number and all; the context and stream come next. */
static const char *skip_device(const struct splitter *splitter, const char *at)
{
    const char *end = at;
    for (int word = 0; *at && word < DEVICE_WORD_LIMIT; word++) {
        end = skip_word(at);
        bool is_number = *at == '(' && is_digit(at[1]);
        at = skip_blanks(end);
        if (is_number || at - end > 1 || *at == '-' || numerals_ahead(splitter, at) == 2)
            break;
    }
    return end;
}

static const char *skip_memory_kind(const char *at)
{
    static const char *const kinds[] = {"Pageable", "Pinned",  "Device",
                                        "Array",    "Managed", "Unknown"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (scan_text(&at, kinds[i])) {
            scan_text(&at, " Static");
            return skip_word(at);
        }
    return at;
}

static const char *skip_cell(const struct splitter *splitter, enum cell_form form, const char *at)
{
    if (at[0] == '-' && (!at[1] || is_blank(at[1])))
        return at + 1;
    const char *numeral_end = skip_numeral(splitter, at);
    switch (form) {
    case CELL_BLOCK_LABEL:
        return skip_block_label(at);
    case CELL_TRIPLE:
        return skip_triple(at);
    case CELL_DEVICE:
        return skip_device(splitter, at);
    case CELL_ADDRESS:
        scan_text(&at, "PC ");
        return skip_word(at);
    case CELL_SIGNED_SIZE:
        return skip_word(skip_blanks(skip_word(at)));
    case CELL_MEMORY_KIND:
        return skip_memory_kind(at);
    case CELL_KERNEL_NUMBER:
        return splitter->is_memory_row ? at : numeral_end;
    case CELL_MEMORY_NUMBER:
        return splitter->is_memory_row ? numeral_end : at;
    case CELL_CORRELATION: /* a migration has none, only its size and throughput */
        return splitter->is_memory_row && numerals_ahead(splitter, at) < 3 ? at : numeral_end;
    case CELL_GREEN_CONTEXT:
        return numerals_ahead(splitter, at) < 2 ? at : numeral_end;
    case CELL_ANY_NUMBER:
        return numeral_end;
    default:
        return numeral_end > at ? numeral_end : skip_word(at);
    }
}

/* Finds where the cells from `first` on end, and returns how many columns the line reaches. */
static size_t find_ends(const struct splitter *splitter, size_t first, const char *at,
                        const char **ends)
{
    const struct header *header = splitter->header;
    size_t i = first;
    for (; i < header->count && *(at = skip_blanks(at)); i++) {
        enum cell_form form = header->columns[i].form;
        bool takes_rest = form == CELL_REST || (form == CELL_TEXT && i + 1 == header->count);
        ends[i] = at = takes_rest ? splitter->line_end : skip_cell(splitter, form, at);
    }
    return i;
}

/* A name that leads its row ends where the rest of the line first fills the other columns. */
static const char *find_leading_name_end(const struct splitter *splitter, const char *line)
{
    const struct header *header = splitter->header;
    const char *ends[COLUMN_LIMIT] = {0};
    const char *at = skip_word(line);
    size_t needed = header->count - (header->columns[header->count - 1].form == CELL_REST);
    for (; *at; at = skip_word(skip_blanks(at))) {
        const char *next = skip_blanks(at);
        if (numerals_ahead(splitter, next) == 0 && skip_void_figure(splitter, next) == next)
            continue;
        /* PyTorch's first figure is a percentage, which tells it from a number in the name. */
        if (text_starts_with(header->columns[1].label, "Self CPU") &&
            text_ends_with(header->columns[1].label, "%") && skip_word(next)[-1] != '%' &&
            strchr(next, '%'))
            continue;
        size_t reached = find_ends(splitter, 1, at, ends);
        if (reached >= needed && ends[reached - 1] == splitter->line_end)
            break;
    }
    return at;
}

static void split_aligned(struct splitter *splitter, const char *line)
{
    const struct header *header = splitter->header;
    splitter->line_end = line + strlen(line);
    splitter->spaces_group = header->has_wide_gaps && strstr(line, "  ");
    const char *bracket = strchrnul(line, '[');
    splitter->is_memory_row =
        text_contains(bracket, "[CUDA ") || text_contains(bracket, "[Unified ");
    const char *ends[COLUMN_LIMIT];
    size_t first = header->columns[0].form == CELL_TEXT;
    ends[0] = first ? find_leading_name_end(splitter, line) : line;
    size_t count = find_ends(splitter, first, ends[0], ends);
    for (size_t i = 0; i < count; line = ends[i++])
        add_cell(splitter, line, ends[i]);
    splitter->cells->has_extra = *line != '\0';
}

/* Returns where the closing quote ends. */
static const char *add_quoted_cell(struct splitter *splitter, const char *at)
{
    char *out = splitter->out;
    for (at++; *at && (*at != '"' || at[1] == '"'); at += 1 + (*at == '"'))
        *out++ = *at;
    add_cell(splitter, splitter->out, out);
    splitter->cells->has_extra |= *at != '"';
    return at + (*at == '"');
}

static void split_delimited(struct splitter *splitter, const char *at)
{
    const struct header *header = splitter->header;
    const char padding[] = {header->delimiter, ' ', '\0'};
    at += *at == '|';
    /* Cleaning takes a leading tab, and so an empty first cell, for indentation. */
    if (header->columns[0].form == CELL_BLOCK_LABEL && (is_digit(*at) || *at == '%'))
        add_cell(splitter, at, at);
    while (*at && splitter->cells->count < header->count) {
        size_t index = splitter->cells->count;
        at += strspn(at, " ");
        const char *end = strchrnul(at, header->delimiter);
        if (*at == '"') {
            end = strchrnul(add_quoted_cell(splitter, at), header->delimiter);
        } else {
            /* A last name may hold the delimiter without quotes. */
            if (index + 1 == header->count && header->columns[index].role == ROLE_NAME &&
                !is_digit(*at))
                for (end = at + strlen(at); end > at && strchr(padding, end[-1]);)
                    end--;
            add_cell(splitter, at, end);
        }
        at = end + (*end != '\0');
    }
    splitter->cells->has_extra |= at[strspn(at, padding)] != '\0';
}

void cells_split(const struct header *header, const char *line, char *buffer, struct cells *cells)
{
    struct splitter splitter = {.header = header, .cells = cells, .out = buffer};
    cells->count = 0;
    cells->has_extra = false;
    for (size_t i = 0; i < header->prefix_words; i++)
        line = skip_blanks(skip_word(line));
    if (header->delimiter == ' ')
        split_aligned(&splitter, line);
    else
        split_delimited(&splitter, line);
    for (size_t i = cells->count; i < header->count; i++)
        cells->text[i] = "";
}
