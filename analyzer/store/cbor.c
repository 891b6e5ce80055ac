#include "analyzer/store/cbor.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* An item's first byte has its major type in the top three bits, and then one of these. */
enum { FIRST_WIDE = 24, WIDE_4 = 26, WIDE_8 = 27, SIMPLE_NULL = 22 };
enum { MAJOR_SHIFT = 5, MAJOR_SIMPLE = 7 };

static void put_bytes(struct cbor_writer *writer, const void *bytes, size_t size)
{
    writer->ok = writer->ok && ARRAY_RESERVE(&writer->bytes, size, writer->err);
    if (!writer->ok)
        return;
    memcpy(writer->bytes.items + writer->bytes.count, bytes, size);
    writer->bytes.count += size;
}

static size_t width_of(unsigned code)
{
    return code < FIRST_WIDE ? 0 : (size_t)1 << (code - FIRST_WIDE);
}

static void put_head(struct cbor_writer *writer, unsigned major, unsigned code, uint64_t number)
{
    uint8_t bytes[1 + sizeof number] = {(uint8_t)(major << MAJOR_SHIFT | code)};
    for (size_t i = width_of(code); i > 0; i--, number >>= 8)
        bytes[i] = (uint8_t)number;
    put_bytes(writer, bytes, 1 + width_of(code));
}

void cbor_put(struct cbor_writer *writer, enum cbor_type type, uint64_t number)
{
    unsigned code = number < FIRST_WIDE ? (unsigned)number
                                        : (unsigned)FIRST_WIDE + (number > UINT8_MAX) +
                                              (number > UINT16_MAX) + (number > UINT32_MAX);
    if (type == CBOR_NULL)
        put_head(writer, MAJOR_SIMPLE, SIMPLE_NULL, 0);
    else
        put_head(writer, type, code, number);
}

void cbor_put_string(struct cbor_writer *writer, enum cbor_type type, const char *text)
{
    cbor_put(writer, type, strlen(text));
    put_bytes(writer, text, strlen(text));
}

void cbor_put_integer(struct cbor_writer *writer, int64_t value)
{
    cbor_put(writer, value < 0 ? CBOR_NEGATIVE : CBOR_UNSIGNED,
             value < 0 ? ~(uint64_t)value : (uint64_t)value);
}

void cbor_put_real(struct cbor_writer *writer, double value)
{
    if (fabs(value) <= UINT32_MAX && value == floor(value)) {
        cbor_put_integer(writer, (int64_t)value);
    } else if (!isfinite(value) || (fabs(value) <= FLT_MAX && (float)value == value)) {
        float narrow = isnan(value) ? NAN : (float)value;
        uint32_t bits;
        memcpy(&bits, &narrow, sizeof bits);
        put_head(writer, MAJOR_SIMPLE, WIDE_4, bits);
    } else {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        put_head(writer, MAJOR_SIMPLE, WIDE_8, bits);
    }
}

static bool take_simple(struct cbor_item *item, unsigned code)
{
    uint32_t bits = (uint32_t)item->number;
    float narrow;
    memcpy(&narrow, &bits, sizeof narrow);
    item->real = narrow;
    if (code == WIDE_8)
        memcpy(&item->real, &item->number, sizeof item->real);
    item->type = code == SIMPLE_NULL ? CBOR_NULL : CBOR_FLOAT;
    return code == SIMPLE_NULL || code >= WIDE_4;
}

bool cbor_next(struct cbor_reader *reader, struct cbor_item *item)
{
    if (reader->at == reader->end)
        return false;
    unsigned major = *reader->at >> MAJOR_SHIFT;
    unsigned code = *reader->at++ & ((1U << MAJOR_SHIFT) - 1);
    if (code > WIDE_8 || width_of(code) > (size_t)(reader->end - reader->at))
        return false;
    uint64_t number = code < FIRST_WIDE ? code : 0;
    for (size_t i = width_of(code); i > 0; i--)
        number = number << 8 | *reader->at++;
    *item = (struct cbor_item){.type = major, .number = number, .bytes = reader->at};
    if (major == MAJOR_SIMPLE)
        return take_simple(item, code);
    if (major > CBOR_MAP || (major >= CBOR_BYTES && number > (uint64_t)(reader->end - reader->at)))
        return false;
    reader->at += major == CBOR_BYTES || major == CBOR_TEXT ? number : 0;
    return true;
}

bool cbor_skip(struct cbor_reader *reader)
{
    for (uint64_t left = 1; left > 0; left--) {
        struct cbor_item item;
        if (!cbor_next(reader, &item))
            return false;
        left += item.type == CBOR_ARRAY ? item.number : item.type == CBOR_MAP ? 2 * item.number : 0;
    }
    return true;
}
