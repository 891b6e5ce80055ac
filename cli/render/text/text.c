#include "cli/render/text/text.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/render/text/layout.h"
#include "common/text.h"

enum { LEAST_WIDTH = 80, MOST_WIDTH = 160 };

static size_t width_for(FILE *out)
{
    const char *variable = getenv("COLUMNS");
    unsigned long columns = variable ? strtoul(variable, NULL, 10) : 0;
    struct winsize size;
    if (columns == 0 && ioctl(fileno(out), TIOCGWINSZ, &size) == 0)
        columns = size.ws_col;
    return columns < LEAST_WIDTH ? LEAST_WIDTH : columns > MOST_WIDTH ? MOST_WIDTH : columns;
}

static bool wants_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(fileno(out)) && !(refusal && *refusal) &&
           !(terminal && text_equals(terminal, "dumb"));
}

/* Later lines hang under the start of the text. */
static void print_paragraphs(const struct terminal *terminal, const struct section *section)
{
    static const char *const leads[] = {[PARAGRAPH_ITEM] = "  ",
                                        [PARAGRAPH_BULLET] = "  - ",
                                        [PARAGRAPH_HEADING] = "  ",
                                        [PARAGRAPH_CLOSING] = ""};
    size_t indent = 0;
    for (size_t i = 0; i < section->paragraphs.count; i++) {
        const struct paragraph *paragraph = &section->paragraphs.items[i];
        if (paragraph->kind == PARAGRAPH_COMMAND) {
            fprintf(terminal->out, "  %s\n", paragraph->text);
            continue;
        }
        if (paragraph->kind == PARAGRAPH_DETAIL) {
            layout_pad(terminal, indent);
        } else {
            fprintf(terminal->out, "%s%s", leads[paragraph->kind], paragraph->label);
            indent = strlen(leads[paragraph->kind]) + strlen(paragraph->label);
        }
        layout_wrap(terminal, indent, paragraph->style, paragraph->text);
        indent += paragraph->kind == PARAGRAPH_HEADING ? 2 : 0;
    }
}

void text_print(FILE *out, const struct view *view)
{
    struct terminal terminal = {out, wants_colour(out), width_for(out)};
    for (size_t i = 0; i < view->sections.count; i++) {
        const struct section *section = &view->sections.items[i];
        bool is_head = section->topic == TOPIC_HEAD;
        fputs(is_head ? "" : "\n", out);
        if (section->title)
            layout_wrap(&terminal, 0, is_head ? view->headline_style : STYLE_STRONG,
                        section->title);
        print_paragraphs(&terminal, section);
        if (section->table.rows.count > 0)
            layout_table(&terminal, &section->table);
    }
}
