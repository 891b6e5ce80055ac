/* The part of CBOR (RFC 8949) that digests use: no tags, and every length given beforehand. */
#ifndef ANALYZER_STORE_CBOR_H
#define ANALYZER_STORE_CBOR_H

#include <stdint.h>

#include "common/array.h"

/* Up to CBOR_MAP these are the major types. */
enum cbor_type {
    CBOR_UNSIGNED,
    CBOR_NEGATIVE, /* -1 less its number */
    CBOR_BYTES,
    CBOR_TEXT,
    CBOR_ARRAY,
    CBOR_MAP,
    CBOR_NULL,
    CBOR_FLOAT,
};

typedef ARRAY(uint8_t) byte_list;

/* After a failure it writes nothing more, and `ok` is false. */
struct cbor_writer {
    byte_list bytes;
    struct error *err;
    bool ok;
};

void cbor_put(struct cbor_writer *writer, enum cbor_type type, uint64_t number);
void cbor_put_string(struct cbor_writer *writer, enum cbor_type type, const char *text);
void cbor_put_integer(struct cbor_writer *writer, int64_t value);
/* In the shortest form that holds it exactly, which may be an integer. */
void cbor_put_real(struct cbor_writer *writer, double value);

struct cbor_reader {
    const uint8_t *at, *end;
};

struct cbor_item {
    enum cbor_type type;
    uint64_t number;      /* an integer, or a length that the rest of the input has room for */
    double real;          /* of a float */
    const uint8_t *bytes; /* of a string */
};

/* Reads a scalar, a string, or the head of an array or map. False for anything malformed. */
MUST_CHECK bool cbor_next(struct cbor_reader *reader, struct cbor_item *item);
/* Passes over one item and all that it holds. */
MUST_CHECK bool cbor_skip(struct cbor_reader *reader);

#endif
