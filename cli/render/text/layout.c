#include "cli/render/text/layout.h"

#include <ctype.h>
#include <string.h>

#include "common/utf8.h"

enum { FIRST_WIDE_CHARACTER = 0x2e80 }; /* from here on, most take two columns */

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
           (before == '.' && (isalpha((unsigned char)after) || after == '_')) ||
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

void layout_put(const struct terminal *terminal, enum style style, struct line line)
{
    static const char *const codes[] = {[STYLE_STRONG] = "1",
                                        [STYLE_FAINT] = "2",
                                        [STYLE_BAD] = "31",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_WARNING] = "33"};
    bool is_coloured = terminal->has_colour && style != STYLE_PLAIN && line.length > 0;
    if (is_coloured)
        fprintf(terminal->out, "\033[%sm", codes[style]);
    fwrite(line.start, 1, line.length, terminal->out);
    if (is_coloured)
        fputs("\033[0m", terminal->out);
}

void layout_pad(const struct terminal *terminal, size_t count)
{
    fprintf(terminal->out, "%*s", (int)count, "");
}

void layout_wrap(const struct terminal *terminal, size_t indent, enum style style, const char *text)
{
    for (bool is_first = true; is_first || *text; is_first = false) {
        layout_pad(terminal, is_first ? 0 : indent);
        layout_put(
            terminal, style,
            layout_take_line(&text, indent < terminal->width ? terminal->width - indent : 1));
        fputc('\n', terminal->out);
    }
}
