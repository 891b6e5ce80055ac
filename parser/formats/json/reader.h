/* Streams a JSON file past a visitor, one value at a time. */
#ifndef PARSER_FORMATS_JSON_READER_H
#define PARSER_FORMATS_JSON_READER_H

#include <stdint.h>
#include <string.h>

#include "parser/input/input.h"
#include "parser/model/run.h"

/* Keys are indexes into the visitor's list of them, whose first entry is unused. */
enum { JSON_NO_KEY = 0 };

enum json_type { JSON_OPEN, JSON_CLOSE, JSON_NUMBER, JSON_STRING, JSON_LITERAL };

struct json_value {
    enum json_type type;
    size_t depth; /* how many objects and arrays are around it */
    /* From 1 to depth: the key in each of those, or JSON_NO_KEY in an array or if not listed. */
    const uint8_t *keys;
    const char *text; /* of a number or a string; no NUL follows it */
    size_t length;
};

struct json_visitor {
    bool (*visit)(void *context, const struct json_value *value, struct error *err);
    const char *const *keys;
    size_t key_count;
};

/*
 * Documents that follow each other are runs, and only the one numbered `run_number` (0 is the
 * first) is visited. One that is cut off is read as far as it goes. That, other runs and odd bytes
 * are noted in the run.
 */
MUST_CHECK bool json_read(struct input *input, unsigned run_number,
                          const struct json_visitor *visitor, void *context, struct run *run,
                          struct error *err);

static inline bool json_equals(const struct json_value *value, const char *text)
{
    return strlen(text) == value->length && memcmp(text, value->text, value->length) == 0;
}

/*
 * The value times ten to the power `shift`, rounded; UNKNOWN if it is no number or does not fit. It
 * never passes through a double, which cannot hold nanoseconds since 1970. Strings count too.
 */
int64_t json_scaled(const struct json_value *value, int shift);

/* The input's head, if its first bytes that are not spaces are `opening`; else NULL. */
const char *json_head(const struct input *input, const char *opening);

#endif
