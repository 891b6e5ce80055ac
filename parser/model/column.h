/*
 * Arrays with an item for each event, which a long trace makes larger than a small board's memory.
 * Together they keep to a budget. Past it they live in unnamed temporary files, mapped so that
 * their users see no difference. Safe in any thread.
 */
#ifndef PARSER_MODEL_COLUMN_H
#define PARSER_MODEL_COLUMN_H

#include <stddef.h>

#include "common/error.h"

/* As array_new and array_resize, but only column_free may free the items. It accepts NULL. */
MUST_CHECK void *column_new(size_t count, size_t item_size, struct error *err);
MUST_CHECK bool column_resize(void *items_address, size_t count, size_t item_size,
                              struct error *err);
void column_free(void *items);

/* How many bytes of memory all columns may take. */
void columns_set_budget(size_t bytes);

#endif
