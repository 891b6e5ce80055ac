#include "parser/formats/text/clean.h"

#include "common/array.h"
#include "common/utf8.h"
#include "parser/formats/text/scan.h"

/* A no-break space, which is either a space or a digit group mark. */
#define NO_BREAK "\x01"

static const struct {
    const char *from, *to;
} replacements[] = {
    {"\ufeff", ""},
    {"\u200b", ""},
    {"\u00a0", NO_BREAK},
    {"\u202f", NO_BREAK},
    {"\u2009", NO_BREAK},
    {"\u2019", "'"},
    {"\u201c", "\""},
    {"\u201d", "\""},
    {"\u2013", "-"},
    {"\u2014", "-"},
    {"&nbsp;", " "},
    {"&lt;", "<"},
    {"&gt;", ">"},
    {"&amp;", "&"},
    {"&quot;", "\""},
    {"<br>", ""},
    {"<br/>", ""},
    {"<br />", ""},
    {"\\_", "_"}, /* Markdown's escapes */
    {"\\*", "*"},
    {"\\#", "#"},
    {"\\<", "<"},
    {"\\>", ">"},
    /* UTF-8 that was read as code page 437 or 850, as PowerShell does, or as Windows-1252. */
    {"ΓÇª", "…"},
    {"ÔÇª", "…"},
    {"â€¦", "…"},
    {"╬╝", "μ"},
    {"Î¼", "μ"},
    {"┬╡", "µ"},
    {"Âµ", "µ"},
    {"ï»¿", ""},
    /* Windows-1252 itself, where it differs from Latin-1 or needs the same care. */
    {"\x85", "…"},
    {"\xa0", NO_BREAK},
    {"\x92", "'"},
};

static char *put_latin1(char *out, unsigned char byte)
{
    if (byte >= 0x80)
        *out++ = (char)(0xc0 | byte >> 6);
    *out++ = (char)(byte >= 0x80 ? byte & 0xbf : byte);
    return out;
}

/* `text` follows an ESC. */
static const char *skip_escape(const char *text)
{
    if (*text == ']')
        return text + strcspn(text, "\a\033");
    const char *parameters = *text == '[' ? "0123456789;:?" : "()#";
    text += *text == '[';
    text += strspn(text, parameters);
    return text + (*text != '\0');
}

static bool replace(const char **in, char **out)
{
    for (size_t i = 0; i < COUNT_OF(replacements); i++)
        if (**in == replacements[i].from[0] && scan_text(in, replacements[i].from)) {
            *out = stpcpy(*out, replacements[i].to);
            return true;
        }
    return false;
}

static bool is_plain(unsigned char byte)
{
    return (byte >= ' ') & (byte < 0x7f) & (byte != '&') & (byte != '<') & (byte != '\\');
}

/* How much of the text needs no change, in whole blocks, which compilers check in one go. */
static size_t plain_length(const char *text, size_t size)
{
    enum { BLOCK = 32 };
    size_t length = 0;
    for (; length + BLOCK <= size; length += BLOCK) {
        unsigned char plain = 0;
        for (size_t i = 0; i < BLOCK; i++)
            plain += is_plain((unsigned char)text[length + i]);
        if (plain < BLOCK)
            break;
    }
    return length;
}

static void copy_characters(const char *in, const char *end, char *out)
{
    size_t plain = plain_length(in, (size_t)(end - in));
    out = mempcpy(out, in, plain);
    in += plain;
    while (in < end) {
        unsigned char byte = (unsigned char)*in;
        if (is_plain(byte) || byte == '\t') {
            *out++ = *in++;
        } else if (byte == '\033') {
            in = skip_escape(in + 1);
        } else if (byte < ' ' || byte == 0x7f) {
            in++;
        } else if (!replace(&in, &out)) {
            uint32_t character;
            size_t length = utf8_decode(in, &character);
            out = character == INVALID_CHARACTER ? put_latin1(out, byte) : mempcpy(out, in, length);
            in += length;
        }
    }
    *out = '\0';
}

static void settle_no_break_spaces(char *text)
{
    for (char *at = text; (at = strchr(at, NO_BREAK[0])); at++)
        *at = at > text && is_digit(at[-1]) && count_digits(at + 1) == 3 ? '\'' : ' ';
}

/* 2026-01-31, 01/31/2026-12:00:00, 12:00:00.123 or 2026-01-31T12:00:00Z, but never a row's cell. */
static size_t timestamp_length(const char *text)
{
    size_t first = count_digits(text);
    if (first == 0 || first > 4 || !text[first] || !strchr("-/:", text[first]))
        return 0;
    const char *second = text + first + 1;
    size_t middle = count_digits(second);
    if (middle == 0 || middle > 2 || second[middle] != text[first])
        return 0;
    return strspn(text, "0123456789-/:.,+TZ");
}

/* [12:00:00], [2026-01-31 12:00:00,123] or dmesg's [   12.345678]. */
static size_t bracketed_time_length(const char *text)
{
    if (*text != '[')
        return 0;
    size_t length = 1 + strspn(text + 1, "0123456789-/:.,+TZ ");
    return text[length] == ']' && strcspn(text, ":.") < length ? length + 1 : 0;
}

/* Results are often kept in the source, as a comment. */
static size_t comment_mark_length(const char *text)
{
    size_t length = strspn(text, "#/");
    return !text[length] || text[length] == ' ' ? length : 0;
}

/* mpirun's "[1,0]<stdout>:" or torchrun's "[rank0]:", which touch the first cell. */
static size_t rank_tag_length(const char *text)
{
    const char *at = text;
    if (!scan_text(&at, "["))
        return 0;
    while (is_letter(*at) || is_digit(*at) || *at == ',')
        at++;
    if (!is_digit(at[-1]) || !scan_text(&at, "]"))
        return 0;
    bool is_tag = scan_text(&at, ":") || scan_text(&at, "<stdout>:") || scan_text(&at, "<stderr>:");
    return is_tag ? (size_t)(at - text) : 0;
}

static char *skip_prefixes(char *text)
{
    /* trtexec's own tag ends the prefix, whatever stands before it. */
    char *tag = memmem(text, strnlen(text, 120), "[I]", 3);
    if (tag && (tag == text || tag[-1] == ' ' || tag[-1] == ']') && (!tag[3] || is_blank(tag[3])))
        return tag + 3 + strspn(tag + 3, BLANKS);
    for (;;) {
        text += strspn(text, BLANKS ">`");
        size_t length = timestamp_length(text) + bracketed_time_length(text) +
                        comment_mark_length(text) + rank_tag_length(text);
        if (length == 0)
            return text;
        text += length;
    }
}

/* A spreadsheet that did not split a line saves it as one quoted cell, perhaps with empty ones. */
static char *unwrap_single_cell(char *text)
{
    if (*text != '"')
        return text;
    char *end = text + 1;
    while ((end = strchr(end, '"')) && end[1] == '"')
        end += 2;
    if (!end || end[1 + strspn(end + 1, ",;" BLANKS)] != '\0')
        return text;
    char *out = text;
    for (const char *in = text + 1; in < end; in += 1 + (*in == '"'))
        *out++ = *in;
    *out = '\0';
    return skip_prefixes(text);
}

/* A Jupyter notebook keeps each line of a cell's output as a JSON string on a line of its own. */
static char *unwrap_notebook_line(char *text)
{
    static const struct {
        const char *escape;
        char character;
    } escapes[] = {
        {"\\\"", '"'},    {"\\\\", '\\'},   {"\\t", '\t'},    {"\\r", ' '},     {"\\n", ' '},
        {"\\u003c", '<'}, {"\\u003e", '>'}, {"\\u0026", '&'}, {"\\u003d", '='},
    };
    if (*text != '"' || !(text_ends_with(text, "\\n\",") || text_ends_with(text, "\\n\"")))
        return text;
    *strrchr(text, '"') = '\0';
    char *out = text;
    for (const char *in = text + 1; *in; out++) {
        size_t i = *in == '\\' ? 0 : COUNT_OF(escapes);
        while (i < COUNT_OF(escapes) && !scan_text(&in, escapes[i].escape))
            i++;
        *out = i < COUNT_OF(escapes) ? escapes[i].character : *in++;
    }
    *out = '\0';
    return text;
}

static bool is_cell_edge(char c)
{
    return !c || is_blank(c) || c == '|';
}

/* The closing mark of an emphasis that opens at `at`, or NULL. Pointers and names have them too. */
static char *find_closing_mark(char *at, const char *opening, const char *closing)
{
    char first = at[strlen(opening)];
    bool needs_number = !opening[1] && *opening != '`';
    needs_number |= *opening == '_';
    if (needs_number ? !is_digit(first) : is_cell_edge(first) || strchr(",)*>", first))
        return NULL;
    enum { EMPHASIS_LIMIT = 1024 };
    for (char *end = at + strlen(opening) + 1; *end && end < at + EMPHASIS_LIMIT; end++)
        if (text_starts_with(end, closing) && is_cell_edge(end[strlen(closing)]))
            return end;
    return NULL;
}

static void cut_at_arrow(char *text)
{
    static const char *const arrows[] = {" <--", " <==", " <- ", " ←"};
    for (char *at = text; (at = strpbrk(at, "<\xe2")); at++)
        for (size_t i = 0; at > text && at[-1] == ' ' && i < COUNT_OF(arrows); i++)
            if (text_starts_with(at - 1, arrows[i])) {
                at[-1] = '\0';
                return;
            }
}

/* People mark the cells that matter in Markdown or HTML, or point at a row with an arrow. */
static void drop_emphasis(char *text)
{
    static const char *const marks[][2] = {
        {"***", "***"},
        {"**", "**"},
        {"*", "*"},
        {"__", "__"},
        {"_", "_"},
        {"`", "`"},
        {"<b>", "</b>"},
        {"<strong>", "</strong>"},
        {"<mark>", "</mark>"},
    };
    cut_at_arrow(text);
    char *out = text, previous = '\0', *end = NULL;
    size_t mark = 0;
    for (char *in = text; *in;) {
        if (in == end) {
            in += strlen(marks[mark][1]);
            end = NULL;
            continue;
        }
        size_t plain = end ? 0 : strcspn(in, "*_`<");
        if (plain > 0) {
            previous = in[plain - 1];
            memmove(out, in, plain);
            in += plain;
            out += plain;
            continue;
        }
        if (!end && is_cell_edge(previous)) {
            for (mark = 0; mark < COUNT_OF(marks); mark++)
                if (text_starts_with(in, marks[mark][0]) &&
                    (end = find_closing_mark(in, marks[mark][0], marks[mark][1])))
                    break;
            in += end ? strlen(marks[mark][0]) : 0;
        }
        previous = *out++ = *in++;
    }
    *out = '\0';
}

static void trim_end(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && (is_blank(text[length - 1]) || text[length - 1] == '`'))
        length--;
    text[length] = '\0';
}

/* A forum's editor puts the marks around each selected line, outside its blanks. */
static char *unwrap_bold_line(char *text)
{
    size_t length = strlen(text);
    if (length < 5 || !text_starts_with(text, "** ") || !text_ends_with(text, "**"))
        return text;
    text[length - 2] = '\0';
    trim_end(text);
    return text + 2 + strspn(text + 2, BLANKS);
}

const char *clean_line(const char *raw, size_t size, char *buffer)
{
    copy_characters(raw, raw + size, buffer);
    settle_no_break_spaces(buffer);
    if (strpbrk(buffer, "*_`<\xe2"))
        drop_emphasis(buffer);
    char *text =
        unwrap_single_cell(skip_prefixes(unwrap_notebook_line(buffer + strspn(buffer, BLANKS))));
    trim_end(text);
    return unwrap_bold_line(text);
}
