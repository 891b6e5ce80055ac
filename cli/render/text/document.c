#include "cli/render/text/document.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/render/text/layout.h"
#include "cli/render/text/transcript.h"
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

void document_open(struct document *document, FILE *out, bool is_markdown, struct error *err)
{
    *document = (struct document){
        .out = out,
        .is_markdown = is_markdown,
        .has_colour = !is_markdown && wants_colour(out),
        .width = width_for(out),
        .prose = {&document->arena, err, true},
    };
}

bool document_close(struct document *document)
{
    arena_free(&document->arena);
    return document->prose.ok;
}

void document_headline(struct document *document, enum style style, const char *text)
{
    if (document->transcript) {
        document->transcript->headline = text;
        return;
    }
    if (!document->is_markdown) {
        layout_wrap(document, 0, style, layout_safe(document, text));
        return;
    }
    layout_markdown(document, STYLE_STRONG, layout_safe(document, text));
    fputs("\n\n", document->out);
}

void document_section(struct document *document, const char *title)
{
    if (document->transcript) {
        transcript_section(document, title);
        return;
    }
    fputc('\n', document->out);
    if (title)
        document_headline(document, STYLE_STRONG, title);
}

void document_entry(struct document *document, const char *lead, enum style style, const char *text)
{
    if (document->transcript) {
        transcript_entry(document, style, text);
        return;
    }
    if (!document->is_markdown) {
        fputs(lead, document->out);
        layout_wrap(document, strlen(lead), style, layout_safe(document, text));
        return;
    }
    fprintf(document->out, "- %s", lead + strspn(lead, " -"));
    layout_markdown(document, style, layout_safe(document, text));
    fputc('\n', document->out);
}

void document_detail(struct document *document, size_t indent, enum style style, const char *text)
{
    if (document->transcript)
        return;
    if (document->is_markdown) {
        fputs("  ", document->out);
        document_entry(document, "", style, text);
        return;
    }
    layout_pad(document, indent);
    layout_wrap(document, indent, style, layout_safe(document, text));
}
