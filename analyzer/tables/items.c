#include <string.h>

#include "analyzer/tables/grouped.h"
#include "analyzer/tables/tables.h"

#include "parser/model/order.h"

struct work_total {
    int64_t calls, ns;
};

enum memory_kind host_memory_of(const struct work *work)
{
    static const enum memory_kind slowest_first[] = {MEMORY_PAGEABLE, MEMORY_MANAGED,
                                                     MEMORY_PINNED};
    for (size_t i = 0; work->kind == WORK_COPY && i < COUNT_OF(slowest_first); i++)
        if (work->source == slowest_first[i] || work->destination == slowest_first[i])
            return slowest_first[i];
    return MEMORY_UNKNOWN;
}

bool shapes_launch_alike(const struct launch_shape *a, const struct launch_shape *b)
{
    return memcmp(a->grid, b->grid, sizeof a->grid) == 0 &&
           memcmp(a->block, b->block, sizeof a->block) == 0;
}

bool tables_hold(const struct tables *tables, enum work_kind kind)
{
    for (size_t i = 0; i < tables->item_count; i++)
        if (tables->items[i].kind == kind)
            return true;
    return false;
}

double tables_copy_count(const struct tables *tables, enum copy_direction direction)
{
    double count = 0;
    for (size_t i = 0; i < tables->item_count; i++)
        if (tables->items[i].kind == WORK_COPY && tables->items[i].direction == direction)
            count += (double)tables->items[i].timing.count;
    return count;
}

double tables_step_launches(const struct tables *tables)
{
    double launches = 0;
    for (size_t i = 0; i < tables->item_count; i++)
        launches += tables->items[i].kind == WORK_KERNEL ? tables->items[i].step_calls : 0;
    return launches;
}

const struct shape_use *item_main_shape(const struct item *item)
{
    const struct shape_use *longest = NULL;
    for (size_t i = 0; i < item->shape_count; i++)
        if (!longest || item->shapes[i].step_ns > longest->step_ns)
            longest = &item->shapes[i];
    return longest;
}

/* Adds figures of which either can be unknown, or hostile. */
static int64_t add_known(int64_t a, int64_t b)
{
    int64_t sum;
    return a == UNKNOWN || b == UNKNOWN || __builtin_add_overflow(a, b, &sum) ? UNKNOWN : sum;
}

static const char *label_of_transfer(const struct item *item, struct arena *arena,
                                     struct error *err)
{
    bool has_direction = item->direction != COPY_UNKNOWN && item->kind != WORK_MEMSET;
    bool has_memory = item->host_memory != MEMORY_UNKNOWN;
    return arena_printf(
        arena, err, "%s%s%s%s%s", work_kind_name(item->kind), has_direction ? " " : "",
        has_direction ? copy_direction_name(item->direction) : "", has_memory ? ", " : "",
        has_memory ? memory_kind_name(item->host_memory) : "");
}

static bool describe_item(struct item *item, const struct run *run, const struct work *work,
                          struct arena *arena, struct error *err)
{
    *item = (struct item){
        .kind = work->kind,
        .name = run_string(run, work->name),
        .direction = work->direction,
        .host_memory = host_memory_of(work),
    };
    if (!arena_copy_string(arena, &item->name, err))
        return false;
    if (item->kind == WORK_KERNEL) {
        if (!identity_of(item->name, arena, &item->identity, err))
            return false;
        item->label = item->identity.label;
    } else if (item->kind == WORK_LAYER || item->kind == WORK_GRAPH) {
        item->label = *item->name ? item->name : work_kind_name(item->kind);
    } else {
        item->name = item->label = label_of_transfer(item, arena, err);
    }
    return item->label != NULL;
}

/* Gives each selected work its item, and makes the items. */
static bool list_items(struct tables *tables, const struct run *run,
                       const struct work_total *totals, struct arena *arena, struct error *err)
{
    uint32_t work_count = interner_count(&run->works);
    struct interner keys = {0};
    tables->item_of_work = arena_new(arena, work_count, sizeof *tables->item_of_work, err);
    bool ok = tables->item_of_work != NULL;
    for (uint32_t id = 0; ok && id < work_count; id++) {
        const struct work *work = run_work(run, id);
        uint32_t key[] = {work->kind, work->name, work->direction, host_memory_of(work)};
        tables->item_of_work[id] = NO_ID;
        if (totals[id].calls > 0)
            ok = interner_add(&keys, key, sizeof key, &tables->item_of_work[id], err);
    }
    tables->item_count = interner_count(&keys);
    interner_free(&keys);
    tables->items = ok ? arena_new(arena, tables->item_count, sizeof *tables->items, err) : NULL;
    if (!tables->items)
        return false;
    for (uint32_t id = 0; id < work_count; id++) {
        if (totals[id].calls == 0)
            continue;
        const struct work *work = run_work(run, id);
        struct item *item = &tables->items[tables->item_of_work[id]];
        if (!item->label && !describe_item(item, run, work, arena, err))
            return false;
        int64_t bytes;
        if (work->bytes < 0 || __builtin_mul_overflow(work->bytes, totals[id].calls, &bytes))
            bytes = UNKNOWN;
        item->bytes = add_known(item->bytes, bytes);
        item->shape_count += work->kind == WORK_KERNEL && work->shape.grid[0] > 0;
    }
    return true;
}

static int compare_shapes(const void *left, const void *right)
{
    const struct shape_use *a = left, *b = right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
                                      : COMPARE(a->work, b->work);
}

static void sort_shapes(struct tables *tables)
{
    for (size_t i = 0; i < tables->item_count; i++)
        if (tables->items[i].shapes)
            array_sort(tables->items[i].shapes, tables->items[i].shape_count,
                       sizeof(struct shape_use), compare_shapes);
}

/* On entry each item's shape_count is the room that it needs. */
static bool make_room_for_shapes(struct tables *tables, struct arena *arena, struct error *err)
{
    for (size_t i = 0; i < tables->item_count; i++) {
        struct item *item = &tables->items[i];
        item->shapes = arena_new(arena, item->shape_count, sizeof *item->shapes, err);
        if (!item->shapes)
            return false;
        item->shape_count = 0;
    }
    return true;
}

static bool list_shapes(struct tables *tables, const struct run *run,
                        const struct work_total *totals, struct arena *arena, struct error *err)
{
    if (!make_room_for_shapes(tables, arena, err))
        return false;
    for (uint32_t id = 0; id < interner_count(&run->works); id++) {
        const struct work *work = run_work(run, id);
        if (totals[id].calls == 0 || work->kind != WORK_KERNEL || work->shape.grid[0] == 0)
            continue;
        struct item *item = &tables->items[tables->item_of_work[id]];
        item->shapes[item->shape_count++] = (struct shape_use){
            .shape = work->shape, .work = id, .calls = totals[id].calls, .total_ns = totals[id].ns};
    }
    sort_shapes(tables);
    return true;
}

static void note_durations(struct grouped *grouped, const struct tables *tables,
                           const struct selection *selection)
{
    const struct gpu_ops *ops = &selection->run->ops;
    for (size_t op = 0; op < ops->count; op++)
        if (selection_holds_op(selection, op))
            grouped_note(grouped, tables->item_of_work[ops->work[op]],
                         ops->end[op] - ops->start[op]);
}

static bool time_items(struct tables *tables, const struct selection *selection,
                       const struct work_total *totals, struct arena *arena, struct error *err)
{
    struct grouped grouped;
    bool ok = grouped_init(&grouped, tables->item_count, err);
    for (uint32_t id = 0; ok && id < interner_count(&selection->run->works); id++)
        if (totals[id].calls > 0)
            grouped.sizes[tables->item_of_work[id]] += (size_t)totals[id].calls;
    ok = ok && grouped_lay_out(&grouped, err);
    if (ok)
        note_durations(&grouped, tables, selection);
    for (size_t i = 0; ok && i < tables->item_count; i++) {
        int64_t *vigintiles = arena_new(arena, VIGINTILE_COUNT, sizeof *vigintiles, err);
        tables->items[i].vigintiles = vigintiles;
        tables->items[i].timing = grouped_timing(&grouped, i, vigintiles);
        ok = vigintiles != NULL;
    }
    grouped_free(&grouped);
    return ok;
}

static bool items_of_timeline(struct tables *tables, const struct selection *selection,
                              struct arena *arena, struct error *err)
{
    const struct run *run = selection->run;
    struct work_total *totals = array_new(interner_count(&run->works), sizeof *totals, err);
    if (!totals)
        return false;
    for (size_t op = 0; op < run->ops.count; op++) {
        if (!selection_holds_op(selection, op))
            continue;
        totals[run->ops.work[op]].calls++;
        totals[run->ops.work[op]].ns += run->ops.end[op] - run->ops.start[op];
    }
    bool ok = list_items(tables, run, totals, arena, err) &&
              list_shapes(tables, run, totals, arena, err) &&
              time_items(tables, selection, totals, arena, err);
    free(totals);
    return ok;
}

static void add_row(struct item *item, const struct summary_row *row, const struct work *work)
{
    struct timing *timing = &item->timing;
    if (timing->count == 0) {
        *timing = row->timing;
    } else {
        timing->count += row->timing.count;
        timing->total += row->timing.total;
        timing->min = row->timing.min < timing->min ? row->timing.min : timing->min;
        timing->max = row->timing.max > timing->max ? row->timing.max : timing->max;
        timing->mean = timing->median = timing->stddev = timing->p95 = timing->p99 = UNKNOWN;
    }
    if (timing->mean == UNKNOWN && timing->count > 0)
        timing->mean = timing->total / timing->count;
    item->name_is_cut = row->name_is_cut;
    item->provider = row->provider;
    item->bytes = add_known(item->bytes, row->bytes);
    if (work->shape.grid[0] > 0)
        item->shapes[item->shape_count++] = (struct shape_use){.shape = work->shape,
                                                               .work = row->subject,
                                                               .calls = row->timing.count,
                                                               .total_ns = row->timing.total};
}

/* Rows of one name, by shape or by device, are one item. Cut names that collide stay apart. */
static bool group_rows(struct tables *tables, const struct run *run, uint32_t *item_of_row,
                       struct arena *arena, struct error *err)
{
    const summary_rows *rows = &run->summary.work;
    struct interner keys = {0};
    tables->items = arena_new(arena, rows->count, sizeof *tables->items, err);
    bool ok = tables->items != NULL;
    double sum = 0;
    for (uint32_t i = 0; ok && i < rows->count; i++) {
        const struct summary_row *row = &rows->items[i];
        const struct work *work = run_work(run, row->subject);
        bool stands_alone = row->name_is_cut || work->kind == WORK_LAYER;
        uint32_t key[] = {work->kind, work->name, work->direction, host_memory_of(work),
                          stands_alone ? i : NO_ID};
        ok = interner_add(&keys, key, sizeof key, &item_of_row[i], err);
        if (ok && item_of_row[i] == tables->item_count)
            ok = describe_item(&tables->items[tables->item_count++], run, work, arena, err);
        if (ok)
            tables->items[item_of_row[i]].shape_count++;
        sum += (double)row->timing.total + (double)row->timing.count;
    }
    interner_free(&keys);
    return ok && (sum < (double)TIME_SPAN_LIMIT || FAIL(err, "its rows add up to years"));
}

static bool items_of_summary(struct tables *tables, const struct run *run, struct arena *arena,
                             struct error *err)
{
    const summary_rows *rows = &run->summary.work;
    uint32_t *item_of_row = array_new(rows->count, sizeof *item_of_row, err);
    bool ok = item_of_row && group_rows(tables, run, item_of_row, arena, err) &&
              make_room_for_shapes(tables, arena, err);
    for (size_t i = 0; ok && i < rows->count; i++)
        add_row(&tables->items[item_of_row[i]], &rows->items[i],
                run_work(run, rows->items[i].subject));
    free(item_of_row);
    sort_shapes(tables);
    return ok;
}

static void add_up(struct tables *tables, unsigned holds)
{
    struct totals *totals = &tables->totals;
    totals->kernel_launches = totals->kernel_ns = holds & HOLDS_KERNELS ? 0 : UNKNOWN;
    totals->memcpy_count = totals->memcpy_bytes = holds & HOLDS_COPIES ? 0 : UNKNOWN;
    for (size_t i = 0; i < tables->item_count; i++) {
        const struct item *item = &tables->items[i];
        if (item->kind == WORK_KERNEL) {
            totals->kernel_launches = add_known(totals->kernel_launches, item->timing.count);
            totals->kernel_ns = add_known(totals->kernel_ns, item->timing.total);
        } else if (item->kind == WORK_COPY) {
            totals->memcpy_count = add_known(totals->memcpy_count, item->timing.count);
            totals->memcpy_bytes = add_known(totals->memcpy_bytes, item->bytes);
        }
    }
}

static bool rank_by_time(struct tables *tables, struct arena *arena, struct error *err)
{
    int64_t *keys = array_new(tables->item_count, sizeof *keys, err);
    for (size_t i = 0; keys && i < tables->item_count; i++)
        keys[i] = -tables->items[i].timing.total;
    uint32_t *order = keys ? order_by_keys(keys, tables->item_count, err) : NULL;
    tables->by_time =
        order ? arena_copy(arena, order, tables->item_count * sizeof *order, err) : NULL;
    column_free(order);
    free(keys);
    return tables->by_time != NULL;
}

static bool mark_shared_labels(struct tables *tables, struct error *err)
{
    struct interner labels = {0};
    uint32_t *first_with = array_new(tables->item_count, sizeof *first_with, err);
    bool ok = first_with != NULL;
    for (uint32_t i = 0; ok && i < tables->item_count; i++) {
        struct item *item = &tables->items[i];
        uint32_t known = interner_count(&labels);
        uint32_t id;
        if (item->kind != WORK_KERNEL)
            continue;
        ok = interner_add(&labels, item->label, strlen(item->label), &id, err);
        if (ok && id == known)
            first_with[id] = i;
        else if (ok)
            item->shares_label = tables->items[first_with[id]].shares_label = true;
    }
    interner_free(&labels);
    free(first_with);
    return ok;
}

bool tables_add_items(struct tables *tables, const struct selection *selection, struct arena *arena,
                      struct error *err)
{
    const struct run *run = selection->run;
    bool ok = run->holds & HOLDS_TIMELINE ? items_of_timeline(tables, selection, arena, err)
                                          : items_of_summary(tables, run, arena, err);
    if (!ok)
        return false;
    add_up(tables, run->holds);
    return mark_shared_labels(tables, err) && rank_by_time(tables, arena, err);
}
