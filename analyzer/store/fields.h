/*
 * What a file holds of a digest, as tables that both the writer and the reader follow. To store one
 * more field, give it a line in fields.c. A reader passes over a field that it does not know, and
 * leaves one that the file lacks at 0, NULL or "".
 */
#ifndef ANALYZER_STORE_FIELDS_H
#define ANALYZER_STORE_FIELDS_H

#include "analyzer/store/spans.h"

/* The file is an array of this text, the version, the stored fields and their CRC-32. */
#define DIGEST_MAGIC "cudelta digest"

/* What is stored. The digest's lists of steps and queries are not: the spans stand for them. */
struct stored {
    struct digest digest;
    span_list steps, queries;
};

enum value_type {
    VALUE_UNSIGNED,
    VALUE_SIGNED,
    VALUE_BOOL,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_LINK, /* to an earlier struct of the same array: how far back that is, or 0 for NULL */
};

enum field_shape {
    SHAPE_ONE,
    SHAPE_FIXED,   /* an array within its owner */
    SHAPE_COUNTED, /* a pointer into the arena, with a size_t for its count */
    SHAPE_SIZED,   /* a pointer into the arena, whose count follows from other fields */
    SHAPE_LIST,    /* an ARRAY */
};

struct field {
    const char *name; /* NULL ends a table */
    size_t offset;
    size_t count; /* of a fixed array; for a counted one, the offset of its count */
    size_t (*length)(const void *owner, const struct digest *digest); /* of a sized one */
    enum field_shape shape;

    /* The rest is about each of its values. */
    enum value_type type;
    size_t size;
    const struct field *fields;                        /* of a struct, whose `type` means nothing */
    uint64_t below;                                    /* an enum is less than this */
    size_t (*index_into)(const struct digest *digest); /* an index is less than this */
    bool can_be_no_id;
    bool can_be_null; /* a text, or a sized array */
    bool is_rough;    /* seven digits of a real are enough */
    bool is_detail;   /* DIGEST_HEADLINE does without it */
};

extern const struct field stored_fields[];

/* What the tables cannot say about a digest that is safe to use. NULL if all holds. */
const char *digest_contradiction(const struct digest *digest);

/* The layout of every ARRAY. */
struct any_list {
    void *items;
    size_t count, capacity;
};

uint64_t unsigned_at(const void *value, size_t size);
/* Where a field's values are. For a sized array, `*count` is what the other fields call for. */
const char *field_values(const struct field *field, const void *owner, const struct digest *whole,
                         size_t *count);

#endif
