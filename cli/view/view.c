#include <string.h>

#include "cli/view/build.h"
#include "cli/view/safe_text.h"

enum { MOST_BARS_ON_A_PAGE = 40 };

struct view *view_new(const struct view_options *options, struct error *err)
{
    struct view *view = array_new(1, sizeof *view, err);
    if (!view)
        return NULL;
    view->options = *options;
    view->prose = (struct prose){&view->arena, err, true};
    return view;
}

struct view *view_finish(struct view *view)
{
    if (view->prose.ok)
        return view;
    view_free(view);
    return NULL;
}

void view_free(struct view *view)
{
    if (!view)
        return;
    for (size_t i = 0; i < view->sections.count; i++) {
        ARRAY_FREE(&view->sections.items[i].paragraphs);
        ARRAY_FREE(&view->sections.items[i].table.rows);
    }
    for (size_t i = 0; view->changes && i < view->history->changes.count; i++)
        view_free(view->changes[i]);
    ARRAY_FREE(&view->sections);
    ARRAY_FREE(&view->remarks);
    ARRAY_FREE(&view->findings);
    ARRAY_FREE(&view->notes);
    ARRAY_FREE(&view->advice);
    arena_free(&view->arena);
    free(view);
}

void *view_array(struct view *view, size_t count, size_t item_size)
{
    void *items =
        view->prose.ok ? arena_new(&view->arena, count, item_size, view->prose.err) : NULL;
    view->prose.ok = items != NULL;
    return items;
}

static const char *safe_copy(struct view *view, const char *text)
{
    size_t size = text && *text ? strlen(text) + 1 : 0;
    char *copy = size > 0 ? view_array(view, size, 1) : NULL;
    if (!copy)
        return "";
    memcpy(copy, text, size);
    safe_text_in_place(copy);
    return copy;
}

static void push_section(struct view *view, struct section section)
{
    section.title = section.title ? safe_copy(view, section.title) : NULL;
    view->prose.ok = view->prose.ok && ARRAY_PUSH(&view->sections, view->prose.err, section);
    if (!view->prose.ok)
        ARRAY_FREE(&section.table.rows);
}

void add_section(struct view *view, enum topic topic, const char *title)
{
    push_section(view, (struct section){.topic = topic, .title = title});
}

void add_paragraph(struct view *view, struct paragraph paragraph)
{
    paragraph.text = safe_copy(view, paragraph.text);
    paragraph.label = safe_copy(view, paragraph.label);
    view->prose.ok =
        view->prose.ok && ARRAY_PUSH(&view->sections.items[view->sections.count - 1].paragraphs,
                                     view->prose.err, paragraph);
}

void add_row(struct view *view, struct table *table, struct row row)
{
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        row.cells[i] = safe_copy(view, row.cells[i]);
    for (size_t i = 0; i < MOST_ROW_NOTES; i++)
        row.notes[i] = safe_copy(view, row.notes[i]);
    view->prose.ok = view->prose.ok && ARRAY_PUSH(&table->rows, view->prose.err, row);
}

void add_table(struct view *view, struct section section)
{
    section.is_main |=
        view->options.all || view->history || view->digests[SIDE_A]->source == SOURCE_NONE;
    section.full_title = section.full_title ? section.full_title : section.title;
    if (section.table.rows.count > 0)
        push_section(view, section);
}

void add_more_row(struct view *view, struct table *table, size_t left_out)
{
    const char *text = say(&view->prose, "%s more (--all)", figure_count((double)left_out).text);
    add_row(view, table, (struct row){.cells = {text}, .style = STYLE_FAINT});
}

void add_head(struct view *view)
{
    add_section(view, TOPIC_HEAD, view->headline);
    if (view->warning)
        add_paragraph(view,
                      (struct paragraph){.style = STYLE_WARNING,
                                         .text = say(&view->prose, "Warning: %s", view->warning)});
    if (!view->comparison)
        add_paragraph(view, (struct paragraph){.style = STYLE_FAINT, .text = view->runs[SIDE_A]});
    for (size_t i = 0; i < view->remarks.count; i++)
        add_paragraph(view, (struct paragraph){.text = view->remarks.items[i]});
    for (int side = 0; view->comparison && side < SIDE_COUNT; side++)
        add_paragraph(view, (struct paragraph){PARAGRAPH_ITEM, STYLE_FAINT, view->runs[side],
                                               side == SIDE_A ? "A: " : "B: "});
}

void add_notes(struct view *view)
{
    if (view->notes.count > 0)
        add_section(view, TOPIC_SENTENCES, "Notes");
    for (size_t i = 0; i < view->notes.count; i++)
        add_paragraph(view, (struct paragraph){PARAGRAPH_BULLET, .text = view->notes.items[i]});
}

/* A page draws causes and shares as bars, of which only so many can be read. */
size_t rows_to_show(const struct view *view, size_t by_default)
{
    const struct view_options *options = &view->options;
    size_t rows = options->top ? options->top : options->all ? SIZE_MAX : by_default;
    return is_for_page(view) && rows > MOST_BARS_ON_A_PAGE ? MOST_BARS_ON_A_PAGE : rows;
}

size_t table_rows_to_show(const struct view *view, size_t by_default)
{
    return is_for_page(view) ? SIZE_MAX : rows_to_show(view, by_default);
}

const char *cell_of(struct view *view, struct figure figure)
{
    return say(&view->prose, "%s", figure.text);
}

const char *time_cell(struct view *view, int64_t ns)
{
    return ns == UNKNOWN ? NULL : cell_of(view, figure_time((double)ns));
}
