#include "analyzer/tables/operations.h"

#include <string.h>

bool presences_add(struct presences *presences, const void *key, size_t size, size_t run,
                   uint32_t *id, struct error *err)
{
    if (!interner_add(&presences->keys, key, size, id, err) ||
        (*id >= presences->count && !ARRAY_PUSH(presences, err, (struct presence){0})))
        return false;
    presence_add(&presences->items[*id], run);
    return true;
}

void presences_free(struct presences *presences)
{
    interner_free(&presences->keys);
    ARRAY_FREE(presences);
}

bool operations_add_run(struct operations *operations, const struct tables *tables,
                        struct error *err)
{
    if (!ARRAY_PUSH(&operations->runs, err, (struct run_operations){tables, NULL}))
        return false;
    struct run_operations *own = &operations->runs.items[operations->runs.count - 1];
    own->of_item = array_new(tables->item_count, sizeof *own->of_item, err);
    return own->of_item != NULL;
}

static const char *spelling_of(const struct item *item)
{
    if (item->kind == WORK_KERNEL)
        return item->identity.spelling;
    return item->kind == WORK_COPY ? copy_direction_name(item->direction) : item->name;
}

bool operations_share(struct operations *operations, struct error *err)
{
    size_t run_count = operations->runs.count;
    struct presences presences = {0};
    bool ok = true;
    for (size_t run = 0; run < run_count; run++) {
        const struct run_operations *own = &operations->runs.items[run];
        for (size_t i = 0; ok && i < own->tables->item_count; i++) {
            const char *spelling = spelling_of(&own->tables->items[i]);
            ok = presences_add(&presences, spelling, strlen(spelling), run, &own->of_item[i], err);
        }
    }
    for (size_t run = 0; ok && run < run_count; run++) {
        const struct run_operations *own = &operations->runs.items[run];
        for (size_t i = 0; ok && i < own->tables->item_count; i++) {
            const struct item *item = &own->tables->items[i];
            uint32_t *id = &own->of_item[i];
            /* With its NUL, an operation's key never equals a spelling's. */
            if (item->kind == WORK_KERNEL && *id < presences.count &&
                presences.items[*id].runs < run_count)
                ok = interner_add(&presences.keys, item->identity.operation,
                                  strlen(item->identity.operation) + 1, id, err);
        }
    }
    operations->count = interner_count(&presences.keys);
    presences_free(&presences);
    return ok;
}

void operations_free(struct operations *operations)
{
    for (size_t run = 0; run < operations->runs.count; run++)
        free(operations->runs.items[run].of_item);
    ARRAY_FREE(&operations->runs);
}
