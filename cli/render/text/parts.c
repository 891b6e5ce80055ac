#include "cli/render/text/results.h"
#include "cli/render/text/transcript.h"

size_t rows_to_show(const struct view_options *options, size_t by_default)
{
    return options->top ? options->top : options->all ? SIZE_MAX : by_default;
}

void add_more_row(struct document *document, struct table *table, size_t left_out)
{
    const char *text =
        say(&document->prose, "%s more (--all)", figure_count((double)left_out).text);
    table_add(document, table, (struct row){.cells = {text}, .style = STYLE_FAINT});
}

const char *cell_of(struct document *document, struct figure figure)
{
    return say(&document->prose, "%s", figure.text);
}

const char *time_cell(struct document *document, int64_t ns)
{
    return ns == UNKNOWN ? NULL : cell_of(document, figure_time((double)ns));
}

void text_finding(struct document *document, struct finding_text finding)
{
    if (document->transcript) {
        transcript_finding(document, finding);
        return;
    }
    enum { INDENT = 4 };
    struct prose *prose = &document->prose;
    const struct blamed_places *places = finding.places;
    const char *place = places->count ? phrase_place(prose, &places->items[0].place) : "";
    document_entry(document, "  ", STYLE_STRONG,
                   say(prose, "%s%s%s%s%s", finding.rule, *place ? " " : "", place,
                       *finding.cost ? ": " : "", finding.cost));
    document_detail(document, INDENT, STYLE_PLAIN, finding.evidence);
    for (size_t i = 1; i < places->count; i++)
        document_detail(document, INDENT, STYLE_PLAIN,
                        say(prose, "Also %s (%s of it).",
                            phrase_place(prose, &places->items[i].place),
                            figure_share(places->items[i].share).text));
    if (finding.fix)
        document_detail(document, INDENT, STYLE_PLAIN, say(prose, "Fix: %s", finding.fix));
}

void text_list(struct document *document, const char *title, const char *const *items, size_t count)
{
    if (count > 0)
        document_section(document, title);
    for (size_t i = 0; i < count; i++)
        document_entry(document, "  - ", STYLE_PLAIN, items[i]);
}
