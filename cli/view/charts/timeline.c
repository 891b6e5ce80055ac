/* The names in a page's timeline, and the kernel row that each bar links to. */
#include <string.h>

#include "cli/view/build.h"

static const char *name_of_track(struct prose *prose, const struct typical_step *step, size_t at)
{
    const struct bar_track *track = &step->tracks[at];
    if (at == IDLE_TRACK)
        return "GPU idle";
    if (track->bars.count == 0)
        return NULL;
    if (track->sharer_count > 1)
        return say(prose, "%zu %s", track->sharer_count, at < IDLE_TRACK ? "threads" : "streams");
    if (at > IDLE_TRACK)
        return say(prose, "stream %u", track->number);
    return step->tracks[IDLE_TRACK - 2].bars.count ? say(prose, "thread %zu", IDLE_TRACK - at)
                                                   : "host calls";
}

/* An item has a second row where a diff splits off one launch shape. Either can be NO_ID. */
struct item_rows {
    uint32_t usual, of_one_shape;
};

static void find_rows(struct item_rows *rows, const struct view *view, int side)
{
    const struct tables *tables = &view->digests[side]->tables;
    memset(rows, 0xff, tables->item_count * sizeof *rows);
    for (uint32_t row = 0; row < view->kernel_row_count; row++) {
        const struct pair *pair = view->kernel_rows[row].pair;
        if (!pair)
            rows[view->kernel_rows[row].item - tables->items].usual = row;
        /* The first run's items are the side's first members. */
        for (size_t i = 0; pair && i < pair->of[side].count; i++) {
            uint32_t item = pair->of[side].members[i];
            if (item < tables->item_count)
                *(pair->is_one_shape ? &rows[item].of_one_shape : &rows[item].usual) = row;
        }
    }
}

/* Works of the same item and row share a label. */
static void label_works(struct view *view, int side, const struct item_rows *rows)
{
    const struct digest *digest = view->digests[side];
    struct timeline_chart *chart = &view->charts[side].timeline;
    struct prose *prose = &view->prose;
    struct interner keys = {0};
    for (size_t i = 0; prose->ok && i < digest->typical.works.count; i++) {
        const struct step_work *work = &digest->typical.works.items[i];
        uint32_t split = rows[work->item].of_one_shape;
        const struct shape_use *use =
            split == NO_ID ? NULL : view->kernel_rows[split].pair->of[side].shape;
        uint32_t row =
            use && shapes_launch_alike(&use->shape, &work->shape) ? split : rows[work->item].usual;
        uint32_t key[] = {work->item, row};
        prose->ok = interner_add(&keys, key, sizeof key, &chart->label_of_work[i], prose->err);
        if (interner_count(&keys) > chart->label_count)
            chart->labels[chart->label_count++] =
                (struct work_label){phrase_item(prose, &digest->tables.items[work->item]), row};
    }
    interner_free(&keys);
}

void make_timeline_chart(struct view *view, int side)
{
    const struct digest *digest = view->digests[side];
    const struct typical_step *step = &digest->typical;
    struct timeline_chart *chart = &view->charts[side].timeline;
    if (digest->source != SOURCE_TIMELINE)
        return;
    chart->call_places = view_array(view, step->calls.count, sizeof *chart->call_places);
    chart->label_of_work = view_array(view, step->works.count, sizeof *chart->label_of_work);
    chart->labels = view_array(view, step->works.count, sizeof *chart->labels);
    struct item_rows *rows = view_array(view, digest->tables.item_count, sizeof *rows);
    if (!view->prose.ok)
        return;
    chart->is_shown = true;
    for (size_t at = 0; at < TRACK_COUNT; at++)
        chart->track_names[at] = name_of_track(&view->prose, step, at);
    for (size_t i = 0; i < step->calls.count; i++)
        chart->call_places[i] = phrase_place(&view->prose, &step->calls.items[i].place);
    find_rows(rows, view, side);
    label_works(view, side, rows);
}
