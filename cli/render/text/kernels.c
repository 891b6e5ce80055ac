/* What --kernel shows: full names, the distribution of calls, and launch shapes. */
#include <string.h>

#include "cli/render/text/results.h"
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

static void print_distribution(struct document *document, const struct item *item)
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
    table_add(document, &table,
              (struct row){
                  .cells = {cell_of(document, figure_count((double)timing->count)),
                            time_cell(document, timing->mean), time_cell(document, timing->min),
                            time_cell(document, at ? at[5] : UNKNOWN),
                            time_cell(document, timing->median),
                            time_cell(document, at ? at[15] : UNKNOWN),
                            time_cell(document, timing->p95), time_cell(document, timing->max)}});
    document_section(document, NULL);
    table_print(document, &table);
}

static void print_shapes(struct document *document, const struct item *item,
                         const struct view_options *options)
{
    struct table table = {.columns = {{"grid", true},
                                      {"block", true},
                                      {"registers", false},
                                      {"shared", false},
                                      {"calls", false},
                                      {"total", false},
                                      {"mean", false}}};
    for (size_t i = 0; i < item->shape_count && i < rows_to_show(options, USUAL_SHAPES); i++) {
        const struct shape_use *use = &item->shapes[i];
        table_add(
            document, &table,
            (struct row){
                .cells = {cell_of(document, figure_extent(use->shape.grid)),
                          cell_of(document, figure_extent(use->shape.block)),
                          use->shape.registers
                              ? cell_of(document, figure_count(use->shape.registers))
                              : NULL,
                          use->shape.shared_bytes
                              ? cell_of(document, figure_bytes(use->shape.shared_bytes))
                              : NULL,
                          cell_of(document, figure_count((double)use->calls)),
                          time_cell(document, use->total_ns),
                          use->calls ? time_cell(document, use->total_ns / use->calls) : NULL}});
    }
    if (table.rows.count < item->shape_count)
        add_more_row(document, &table, item->shape_count - table.rows.count);
    if (table.rows.count > 0)
        document_section(document, NULL);
    table_print(document, &table);
}

static void print_item(struct document *document, const char *lead, struct member member,
                       const struct view_options *options)
{
    const struct item *item = member.item;
    document_entry(document, lead, STYLE_PLAIN,
                   item->kind == WORK_KERNEL ? item->identity.demangled : item->label);
    const char *origin = phrase_place(&document->prose, &item->origin);
    if (*origin)
        document_detail(document, strlen(lead), STYLE_PLAIN,
                        say(&document->prose, "Launched %s.", origin));
    print_distribution(document, item);
    print_shapes(document, item, options);
}

static void print_count(struct document *document, size_t found, const struct view_options *options)
{
    size_t room = rows_to_show(options, USUAL_KERNELS);
    if (found == 0)
        document_section(document, say(&document->prose, "No kernel's name or label holds '%s'.",
                                       options->kernel_pattern));
    else if (found > room)
        document_section(document, say(&document->prose, "%s more match (--all).",
                                       figure_count((double)(found - room)).text));
}

void text_report_kernels(struct document *document, const struct digest *digest,
                         const struct view_options *options)
{
    size_t found = 0;
    for (size_t rank = 0; rank < digest->tables.item_count; rank++) {
        const struct item *item = &digest->tables.items[digest->tables.by_time[rank]];
        if (!is_wanted(item, options->kernel_pattern) ||
            found++ >= rows_to_show(options, USUAL_KERNELS))
            continue;
        document_section(document, phrase_item(&document->prose, item));
        print_item(document, "  ", (struct member){item, digest}, options);
    }
    print_count(document, found, options);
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

static void print_pair(struct document *document, const struct comparison *comparison,
                       const struct pair *pair, const struct view_options *options)
{
    struct prose *prose = &document->prose;
    document_section(
        document, say(prose, "%s: %s -> %s a %s, %s", pair->label,
                      figure_time(pair->of[SIDE_A].ns).text, figure_time(pair->of[SIDE_B].ns).text,
                      comparison_unit(comparison), pair->changed ? "changed" : "not changed"));
    document_entry(document, "  ", STYLE_FAINT,
                   say(prose, "%s%s%s", *pair->reason ? pair->reason : "exact: the same name",
                       *pair->detail ? "; " : "", pair->detail));
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < pair->of[side].count; i++) {
            document_section(document, NULL);
            print_item(document, side == SIDE_A ? "  A: " : "  B: ",
                       comparison->sides[side].members.items[pair->of[side].members[i]], options);
        }
    }
}

void text_diff_kernels(struct document *document, const struct comparison *comparison,
                       const struct view_options *options)
{
    size_t found = 0;
    for (size_t i = 0; i < comparison->pairs.count; i++)
        if (pair_is_wanted(comparison, &comparison->pairs.items[i], options->kernel_pattern) &&
            found++ < rows_to_show(options, USUAL_KERNELS))
            print_pair(document, comparison, &comparison->pairs.items[i], options);
    print_count(document, found, options);
}
