#include "cli/render/text/layout.h"

#include <ctype.h>
#include <string.h>

#include "cli/render/safe_text.h"
#include "common/utf8.h"

enum { FIRST_WIDE_CHARACTER = 0x2e80 }; /* from here on, most take two columns */

const char *layout_safe(struct document *document, const char *text)
{
    struct prose *prose = &document->prose;
    char *copy =
        text && prose->ok ? arena_copy(prose->arena, text, strlen(text), prose->err) : NULL;
    if (!copy) {
        prose->ok &= !text;
        return "";
    }
    safe_text_in_place(copy);
    return copy;
}

static size_t step_over(const char **text)
{
    uint32_t character;
    *text += utf8_decode(*text, &character);
    return character >= FIRST_WIDE_CHARACTER ? 2 : 1;
}

size_t layout_width(const char *text, size_t length)
{
    size_t width = 0;
    for (const char *end = text + length; text < end;)
        width += step_over(&text);
    return width;
}

/* A number stays with its unit. */
static bool can_break_at(const char *start, const char *space)
{
    static const char *const units[] = {"ns", "us", "ms", "s", "MHz", "B", "kB", "MB", "GB"};
    size_t length = strcspn(space + 1, " .,;:)/");
    for (size_t i = 0; space > start && strchr("0123456789", space[-1]) && i < COUNT_OF(units); i++)
        if (strlen(units[i]) == length && strncmp(space + 1, units[i], length) == 0)
            return false;
    return space > start;
}

static bool is_joint(char before, char after)
{
    return strchr("_:/,", before) || after == '<' ||
           (islower((unsigned char)before) && isupper((unsigned char)after));
}

struct line layout_take_line(const char **text, size_t width)
{
    const char *start = *text;
    const char *end = start;
    const char *space = NULL;
    const char *joint = NULL; /* where a long name can be parted */
    for (size_t used = 0; *end;) {
        const char *next = end;
        if (*end == ' ' && can_break_at(start, end))
            space = end;
        used += step_over(&next);
        if (used > width && end > start)
            break;
        if (is_joint(*end, *next) && 2 * used > width)
            joint = next;
        end = next;
    }
    if (*end)
        end = space ? space : joint ? joint : end;
    *text = end + strspn(end, " ");
    return (struct line){start, (size_t)(end - start)};
}

void layout_put(const struct document *document, enum style style, struct line line)
{
    static const char *const codes[] = {[STYLE_STRONG] = "1",
                                        [STYLE_FAINT] = "2",
                                        [STYLE_BAD] = "31",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_WARNING] = "33"};
    bool is_coloured = document->has_colour && style != STYLE_PLAIN && line.length > 0;
    if (is_coloured)
        fprintf(document->out, "\033[%sm", codes[style]);
    fwrite(line.start, 1, line.length, document->out);
    if (is_coloured)
        fputs("\033[0m", document->out);
}

void layout_pad(const struct document *document, size_t count)
{
    fprintf(document->out, "%*s", (int)count, "");
}

void layout_wrap(const struct document *document, size_t indent, enum style style, const char *text)
{
    for (bool is_first = true; is_first || *text; is_first = false) {
        layout_pad(document, is_first ? 0 : indent);
        layout_put(
            document, style,
            layout_take_line(&text, indent < document->width ? document->width - indent : 1));
        fputc('\n', document->out);
    }
}

static bool needs_backslash(const char *start, const char *at)
{
    if (*at == '_') /* inside a word it marks nothing */
        return at == start || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    if (*at == ':')
        return at[1] == '/';
    bool starts_a_block = at == start && (strchr(">=", *at) || (strchr("+-", *at) && at[1] == ' '));
    return starts_a_block || strchr("\\`*[]|~#$@", *at);
}

void layout_markdown(const struct document *document, enum style style, const char *text)
{
    const char *mark = style == STYLE_STRONG && *text ? "**" : "";
    fputs(mark, document->out);
    for (const char *at = text; *at; at++) {
        if (*at == '<' || *at == '&')
            fputs(*at == '<' ? "&lt;" : "&amp;", document->out);
        else
            fprintf(document->out, "%s%c", needs_backslash(text, at) ? "\\" : "", *at);
    }
    fputs(mark, document->out);
}
