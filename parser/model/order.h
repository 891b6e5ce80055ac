/* Sorting for columns: stable, and linear where the keys are nearly in order, as events are. */
#ifndef PARSER_MODEL_ORDER_H
#define PARSER_MODEL_ORDER_H

#include <stddef.h>
#include <stdint.h>

#include "parser/model/column.h"

bool order_is_ascending(const int64_t *keys, size_t count);

/* The indexes 0 to count - 1 in ascending order of their keys, as a column for the caller. */
MUST_CHECK uint32_t *order_by_keys(const int64_t *keys, size_t count, struct error *err);

#endif
