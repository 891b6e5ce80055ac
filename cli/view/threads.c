/* The latency of each thread's requests, where threads run loops of their own. */
#include <math.h>

#include "cli/view/build.h"

static const char *latencies(struct view *view, const struct thread_loop *loop)
{
    return say(&view->prose, "%s / %s", time_cell(view, loop->latency.median),
               time_cell(view, loop->latency.p99));
}

void add_threads(struct view *view)
{
    const struct digest *a = view->digests[SIDE_A];
    const struct digest *b = view->side_count > 1 ? view->digests[SIDE_B] : NULL;
    if (b && a->loop_count != b->loop_count)
        return;
    struct table table = {.columns = {{"thread", true}, {"requests", false}}};
    table.columns[2].title = b ? "A median / p99" : "median / p99";
    table.columns[3].title = b ? "B median / p99" : NULL;
    table.columns[4].title = b ? "" : NULL;
    for (size_t i = 0; i < a->loop_count && i < table_rows_to_show(view, 8); i++) {
        const struct thread_loop *own = &a->loops[i];
        const struct thread_loop *other = b ? &b->loops[i] : NULL;
        struct row row = {
            .cells = {say(&view->prose, "%.0f launches, %s", own->launches, own->label),
                      cell_of(view, figure_count((double)own->latency.count)),
                      latencies(view, own)}};
        if (other) {
            row.cells[3] = latencies(view, other);
            row.cells[4] = cell_of(
                view, figure_ratio((double)own->latency.median, (double)other->latency.median));
        }
        add_row(view, &table, row);
    }
    add_table(view, (struct section){.title = "Latency by thread", .table = table});
}
