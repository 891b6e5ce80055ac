/*
 * Structs are stored by column, which compresses well and names each field once:
 *
 *     {"name": ["gemm", "add"], "timing": {"count": [4, 8], ...}, "shapes": [[1, {...}], null]}
 *
 * A field that is an array itself has, for each owner, its count and then its own column.
 */
#include <float.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "analyzer/store/fields.h"
#include "analyzer/store/store.h"

enum { ZSTD_LEVEL = 15 };

struct writer {
    struct cbor_writer cbor;
    const struct digest *digest;
};

static void put_scalar(struct cbor_writer *cbor, const struct field *field, const void *value)
{
    if (field->type == VALUE_TEXT) {
        /* As bytes, since a name need not be UTF-8. */
        const char *text = *(const char *const *)value;
        if (text)
            cbor_put_string(cbor, CBOR_BYTES, text);
        else
            cbor_put(cbor, CBOR_NULL, 0);
    } else if (field->type == VALUE_REAL) {
        double real = *(const double *)value;
        cbor_put_real(cbor, field->is_rough && fabs(real) < FLT_MAX ? (float)real : real);
    } else if (field->type != VALUE_SIGNED) {
        cbor_put(cbor, CBOR_UNSIGNED, unsigned_at(value, field->size));
    } else if (*(const int64_t *)value == UNKNOWN) {
        cbor_put(cbor, CBOR_NULL, 0);
    } else {
        cbor_put_integer(cbor, *(const int64_t *)value);
    }
}

static void put_link(struct cbor_writer *cbor, const char *owner, const char *target, size_t stride)
{
    cbor_put(cbor, CBOR_UNSIGNED, target ? (size_t)(owner - target) / stride : 0);
}

static void put_structs(struct writer *writer, const struct field *fields, const char *first,
                        size_t count, size_t stride);

static void put_column(struct writer *writer, const struct field *field, const char *first,
                       size_t count, size_t stride)
{
    if (field->fields) {
        put_structs(writer, field->fields, first, count, stride);
        return;
    }
    cbor_put(&writer->cbor, CBOR_ARRAY, count);
    for (const char *value = first; value < first + count * stride; value += stride) {
        if (field->type == VALUE_LINK)
            put_link(&writer->cbor, value - field->offset, *(const void *const *)value, stride);
        else
            put_scalar(&writer->cbor, field, value);
    }
}

static void put_array(struct writer *writer, const struct field *field, const char *owner)
{
    size_t count;
    const char *values = field_values(field, owner, writer->digest, &count);
    if (!values || (count == 0 && field->shape != SHAPE_SIZED)) {
        cbor_put(&writer->cbor, CBOR_NULL, 0);
        return;
    }
    cbor_put(&writer->cbor, CBOR_ARRAY, 2);
    cbor_put(&writer->cbor, CBOR_UNSIGNED, count);
    put_column(writer, field, values, count, field->size);
}

static void put_structs(struct writer *writer, const struct field *fields, const char *first,
                        size_t count, size_t stride)
{
    size_t field_count = 0;
    while (fields[field_count].name)
        field_count++;
    cbor_put(&writer->cbor, CBOR_MAP, field_count);
    for (const struct field *field = fields; field->name; field++) {
        cbor_put_string(&writer->cbor, CBOR_TEXT, field->name);
        if (field->shape == SHAPE_ONE) {
            put_column(writer, field, first + field->offset, count, stride);
            continue;
        }
        cbor_put(&writer->cbor, CBOR_ARRAY, count);
        for (size_t i = 0; i < count; i++)
            put_array(writer, field, first + i * stride);
    }
}

static bool pack(byte_list *file, const byte_list *plain, struct error *err)
{
    if (!ARRAY_RESERVE(file, ZSTD_compressBound(plain->count), err))
        return false;
    size_t size =
        ZSTD_compress(file->items, file->capacity, plain->items, plain->count, ZSTD_LEVEL);
    file->count = ZSTD_isError(size) ? 0 : size;
    return file->count > 0 || FAIL(err, "cannot compress: %s", ZSTD_getErrorName(size));
}

bool digest_write(byte_list *file, const struct digest *digest, struct error *err)
{
    struct stored stored = {.digest = *digest};
    struct writer writer = {{.err = err}, digest};
    sample_list samples = {0};
    writer.cbor.ok = bars_pack(&stored.digest.typical, err) &&
                     spans_of_steps(&stored.steps, &digest->steps.list, err) &&
                     spans_of_queries(&stored.queries, &digest->info.benchmark, err) &&
                     samples_thin(&samples, &digest->info, err);
    stored.digest.info.samples.items = samples.items;
    stored.digest.info.samples.count = samples.count;
    cbor_put(&writer.cbor, CBOR_ARRAY, 4);
    cbor_put_string(&writer.cbor, CBOR_TEXT, DIGEST_MAGIC);
    cbor_put(&writer.cbor, CBOR_UNSIGNED, DIGEST_VERSION);
    put_structs(&writer, stored_fields, (const char *)&stored, 1, sizeof stored);
    cbor_put(&writer.cbor, CBOR_UNSIGNED,
             crc32(0, writer.cbor.bytes.items, (unsigned)writer.cbor.bytes.count));
    bool ok = writer.cbor.ok && pack(file, &writer.cbor.bytes, err);
    ARRAY_FREE(&writer.cbor.bytes);
    bars_free(&stored.digest.typical);
    ARRAY_FREE(&samples);
    ARRAY_FREE(&stored.steps);
    ARRAY_FREE(&stored.queries);
    return ok;
}
