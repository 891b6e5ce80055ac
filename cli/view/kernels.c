/* What --kernel shows: full names, the distribution of calls, and launch shapes. */
#include <string.h>

#include "cli/view/evidence/evidence.h"
#include "common/text.h"

enum { USUAL_KERNELS = 10, USUAL_SHAPES = 8, LONGEST_PIECE = 256 };

/* Whether the text holds the pattern's pieces between its stars, in order and in any case. */
static bool holds_pattern(const char *text, const char *pattern)
{
    while (text && *pattern) {
        char piece[LONGEST_PIECE];
        size_t length = strcspn(pattern, "*");
        length = length < sizeof piece ? length : sizeof piece - 1;
        memcpy(piece, pattern, length);
        piece[length] = '\0';
        text = strcasestr(text, piece);
        text = text ? text + length : NULL;
        pattern += length + (pattern[length] == '*');
    }
    return text != NULL;
}

static bool is_wanted(const struct item *item, const char *pattern)
{
    return kind_computes(item->kind) &&
           (holds_pattern(item->label, pattern) || holds_pattern(item->name, pattern) ||
            holds_pattern(item->identity.demangled, pattern));
}

static void add_distribution(struct view *view, const struct item *item)
{
    const struct timing *timing = &item->timing;
    const int64_t *at = item->vigintiles;
    struct table table = {.columns = {{"calls", false},
                                      {"mean", false},
                                      {"min", false},
                                      {"p25", false},
                                      {"median", false},
                                      {"p75", false},
                                      {"p95", false},
                                      {"max", false}}};
    add_row(view, &table,
            (struct row){.cells = {cell_of(view, figure_count((double)timing->count)),
                                   time_cell(view, timing->mean), time_cell(view, timing->min),
                                   time_cell(view, at ? at[5] : UNKNOWN),
                                   time_cell(view, timing->median),
                                   time_cell(view, at ? at[15] : UNKNOWN),
                                   time_cell(view, timing->p95), time_cell(view, timing->max)}});
    add_table(view, (struct section){.topic = TOPIC_KERNELS, .table = table});
}

static void add_shapes(struct view *view, const struct item *item)
{
    struct table table = {.columns = {{"grid", true},
                                      {"block", true},
                                      {"registers", false},
                                      {"shared", false},
                                      {"calls", false},
                                      {"total", false},
                                      {"mean", false}}};
    for (size_t i = 0; i < item->shape_count && i < rows_to_show(view, USUAL_SHAPES); i++) {
        const struct shape_use *use = &item->shapes[i];
        add_row(
            view, &table,
            (struct row){
                .cells = {
                    cell_of(view, figure_extent(use->shape.grid)),
                    cell_of(view, figure_extent(use->shape.block)),
                    use->shape.registers ? cell_of(view, figure_count(use->shape.registers)) : NULL,
                    use->shape.shared_bytes ? cell_of(view, figure_bytes(use->shape.shared_bytes))
                                            : NULL,
                    cell_of(view, figure_count((double)use->calls)), time_cell(view, use->total_ns),
                    use->calls ? time_cell(view, use->total_ns / use->calls) : NULL}});
    }
    if (table.rows.count < item->shape_count)
        add_more_row(view, &table, item->shape_count - table.rows.count);
    add_table(view, (struct section){.topic = TOPIC_KERNELS, .table = table});
}

static void add_item(struct view *view, const char *label, const struct item *item)
{
    add_paragraph(view,
                  (struct paragraph){.label = label,
                                     .text = item->kind == WORK_KERNEL ? item->identity.demangled
                                                                       : item->label});
    const char *origin = phrase_place(&view->prose, &item->origin);
    if (*origin)
        add_paragraph(view, (struct paragraph){PARAGRAPH_DETAIL,
                                               .text = say(&view->prose, "Launched %s.", origin)});
    sentences evidence = {0};
    describe_evidence(&view->prose, item, &evidence);
    for (size_t i = 0; i < evidence.count; i++)
        add_paragraph(view, (struct paragraph){PARAGRAPH_DETAIL, .text = evidence.items[i]});
    ARRAY_FREE(&evidence);
    add_distribution(view, item);
    add_shapes(view, item);
}

static void add_count(struct view *view, size_t found)
{
    size_t room = rows_to_show(view, USUAL_KERNELS);
    if (found == 0)
        add_section(view, TOPIC_KERNELS,
                    say(&view->prose, "No kernel's name or label holds '%s'.",
                        view->options.kernel_pattern));
    else if (found > room)
        add_section(
            view, TOPIC_KERNELS,
            say(&view->prose, "%s more match (--all).", figure_count((double)(found - room)).text));
}

void add_report_kernels(struct view *view)
{
    const struct digest *digest = view->digests[SIDE_A];
    size_t found = 0;
    for (size_t rank = 0; rank < digest->tables.item_count; rank++) {
        const struct item *item = &digest->tables.items[digest->tables.by_time[rank]];
        if (!is_wanted(item, view->options.kernel_pattern) ||
            found++ >= rows_to_show(view, USUAL_KERNELS))
            continue;
        add_section(view, TOPIC_KERNELS, phrase_item(&view->prose, item));
        add_item(view, NULL, item);
    }
    add_count(view, found);
}

static bool pair_is_wanted(const struct comparison *comparison, const struct pair *pair,
                           const char *pattern)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < pair->of[side].count; i++)
            if (is_wanted(comparison->sides[side].members.items[pair->of[side].members[i]].item,
                          pattern))
                return !pair->is_other_shapes;
    return false;
}

static void add_pair(struct view *view, const struct comparison *comparison,
                     const struct pair *pair)
{
    struct prose *prose = &view->prose;
    const struct pair_view *words = view_pair(view, pair);
    add_section(view, TOPIC_KERNELS,
                say(prose, "%s: %s -> %s a %s, %s", words->label,
                    figure_time(pair->of[SIDE_A].ns).text, figure_time(pair->of[SIDE_B].ns).text,
                    unit_of_diff(comparison), pair->changed ? "changed" : "not changed"));
    for (size_t i = 0; i < COUNT_OF(words->why); i++)
        if (*words->why[i])
            add_paragraph(view, (struct paragraph){.text = words->why[i]});
    add_paragraph(view, (struct paragraph){
                            .style = STYLE_FAINT,
                            .text = say(prose, "%s%s%s",
                                        *words->reason ? words->reason : "exact: the same name",
                                        *words->detail ? "; " : "", words->detail)});
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < pair->of[side].count; i++) {
            add_section(view, TOPIC_KERNELS, NULL);
            add_item(view, side == SIDE_A ? "A: " : "B: ",
                     comparison->sides[side].members.items[pair->of[side].members[i]].item);
        }
    }
}

void add_diff_kernels(struct view *view)
{
    const struct comparison *comparison = view->comparison;
    size_t found = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++)
        if (pair_is_wanted(comparison, &comparison->pairs.items[i], view->options.kernel_pattern) &&
            found++ < rows_to_show(view, USUAL_KERNELS))
            add_pair(view, comparison, &comparison->pairs.items[i]);
    add_count(view, found);
}
