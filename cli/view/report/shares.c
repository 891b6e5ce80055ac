/* A report's main table: the owners of a step's time, work and idle time alike. */
#include <string.h>

#include "cli/view/build.h"

enum { USUAL_ROWS = 8 };

struct share {
    const char *label;
    struct row_figures figures;
};

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    int order = COMPARE(fabs(b->figures.ns[0]), fabs(a->figures.ns[0]));
    return order ? order : strcmp(a->label, b->label);
}

/* Lists those that have any time, the largest first, and returns their number. */
static size_t list_shares(struct share *shares, const struct digest *digest)
{
    const double *means = digest->profile.means;
    size_t count = 0;
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        const struct item *item = &digest->tables.items[i];
        shares[count++] = (struct share){item->label, {.ns = {item->step_ns}, .item = item}};
    }
    for (int owner = 0; owner < OWNER_COUNT; owner++)
        shares[count++] = (struct share){
            phrase_owner(owner), {.ns = {means[MEASURE_IDLE + owner]}, .owner = owner_name(owner)}};
    shares[count++] = (struct share){OVERLAP_PHRASE, {.ns = {means[MEASURE_OVERLAP]}}};
    shares[count++] = (struct share){UNLISTED_PHRASE, {.ns = {means[MEASURE_UNLISTED]}}};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(shares[i].figures.ns[0]) >= 0.5)
            shares[kept++] = shares[i];
    array_sort(shares, kept, sizeof *shares, compare_shares);
    return kept;
}

static void add_share(struct view *view, struct table *table, const struct share *share)
{
    double ns = share->figures.ns[0];
    const struct item *item = share->figures.item;
    struct row row = {
        .cells = {[SHARE_TIME] = cell_of(view, figure_time(ns)),
                  [SHARE_PERCENT] =
                      cell_of(view, figure_share(ns / digest_step_ns(view->digests[SIDE_A]))),
                  [SHARE_LABEL] = item ? phrase_item(&view->prose, item) : share->label},
        .style = share->figures.is_folded ? STYLE_FAINT : STYLE_PLAIN,
        .notes = {item ? phrase_place(&view->prose, &item->origin) : NULL},
        .figures = share->figures,
    };
    if (item && item->provider != PROVIDER_UNKNOWN)
        row.cells[SHARE_LABEL] =
            say(&view->prose, "%s (%s)", row.cells[SHARE_LABEL], provider_name(item->provider));
    if (item && item->kind != WORK_LAYER)
        row.cells[SHARE_CALLS] = cell_of(view, figure_count(item->step_calls));
    add_row(view, table, row);
}

void add_shares(struct view *view)
{
    const struct digest *digest = view->digests[SIDE_A];
    struct share *shares =
        view_array(view, digest->tables.item_count + OWNER_COUNT + 2, sizeof *shares);
    size_t count = shares ? list_shares(shares, digest) : 0;
    struct table table = {.columns = {[SHARE_TIME] = {"time", false},
                                      [SHARE_PERCENT] = {"share", false},
                                      [SHARE_LABEL] = {"owner", true},
                                      [SHARE_CALLS] = {"calls", false}}};
    double least_ns = view->options.all || view->options.top ? 0 : 0.005 * digest_step_ns(digest);
    size_t folded = 0;
    struct share rest = {.figures.is_folded = true};
    for (size_t i = 0; i < count; i++) {
        if (table.rows.count >= rows_to_show(view, USUAL_ROWS) ||
            fabs(shares[i].figures.ns[0]) < least_ns) {
            folded++;
            rest.figures.ns[0] += shares[i].figures.ns[0];
        } else {
            add_share(view, &table, &shares[i]);
        }
    }
    if (folded > 0) {
        rest.label = say(&view->prose, "%s other%s", figure_count((double)folded).text,
                         plural((double)folded));
        add_share(view, &table, &rest);
    }
    const char *title =
        say(&view->prose, "Where %s %s's %stime goes", digest->has_steps ? "a" : "the", view->unit,
            digest->source == SOURCE_TIMELINE || info_is_of_onnx(&digest->info) ? "" : "GPU ");
    add_table(view, (struct section){.topic = TOPIC_SHARES, .title = title, .table = table});
}
