/* The reverse of write.c, in two passes: take the values, then check them against each other. */
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "analyzer/store/fields.h"
#include "analyzer/store/store.h"

enum { MOST_BYTES = 256 << 20, READ_SIZE = 1 << 16 };
enum { MOST_MEMORY_PER_BYTE = 64 }; /* a value takes a byte, though its struct may be large */

struct reader {
    struct cbor_reader cbor;
    struct digest *digest;
    enum digest_depth depth;
    uint64_t room; /* the memory that arrays may still take */
    struct error *err;
};

/* A sized array follows its count, which the second pass checks. */
union sized_head {
    size_t count;
    double alignment;
};

static bool damaged(struct reader *reader, const char *where)
{
    return FAIL(reader->err, "it is damaged, in '%s'", where);
}

static bool is_wanted(const struct reader *reader, const struct field *field)
{
    return reader->depth == DIGEST_WHOLE || !field->is_detail;
}

static bool take_unsigned(const struct field *field, void *value, uint64_t number)
{
    if (field->type == VALUE_BOOL)
        *(bool *)value = number;
    else if (field->size == 1)
        *(uint8_t *)value = (uint8_t)number;
    else if (field->size == 2)
        *(uint16_t *)value = (uint16_t)number;
    else if (field->size == 4)
        *(uint32_t *)value = (uint32_t)number;
    else
        *(uint64_t *)value = number;
    return unsigned_at(value, field->size) == number && (!field->below || number < field->below);
}

static bool take_number(const struct field *field, void *value, const struct cbor_item *item)
{
    bool is_integer = item->type <= CBOR_NEGATIVE && item->number <= INT64_MAX;
    int64_t integer = !is_integer                   ? UNKNOWN
                      : item->type == CBOR_NEGATIVE ? -1 - (int64_t)item->number
                                                    : (int64_t)item->number;
    if (field->type == VALUE_SIGNED) {
        *(int64_t *)value = integer;
        return is_integer || item->type == CBOR_NULL;
    }
    if (field->type == VALUE_REAL) {
        *(double *)value = is_integer ? (double)integer : item->real;
        return is_integer || item->type == CBOR_FLOAT;
    }
    return item->type == CBOR_UNSIGNED && take_unsigned(field, value, item->number);
}

static bool take_scalar(struct reader *reader, const struct field *field, void *value)
{
    struct cbor_item item;
    if (!cbor_next(&reader->cbor, &item))
        return damaged(reader, field->name);
    if (field->type != VALUE_TEXT)
        return take_number(field, value, &item) || damaged(reader, field->name);
    if (item.type != CBOR_BYTES)
        return item.type == CBOR_NULL || damaged(reader, field->name);
    *(const char **)value =
        arena_copy(&reader->digest->arena, item.bytes, item.number, reader->err);
    return *(const char **)value != NULL;
}

static bool take_head(struct reader *reader, enum cbor_type type, uint64_t *number)
{
    struct cbor_item item;
    if (!cbor_next(&reader->cbor, &item))
        return false;
    *number = item.number;
    return item.type == type;
}

static bool take_link(struct reader *reader, const struct field *field, char *value, size_t index,
                      size_t stride)
{
    uint64_t distance;
    if (!take_head(reader, CBOR_UNSIGNED, &distance) || distance > index)
        return damaged(reader, field->name);
    *(const void **)value = distance ? value - field->offset - distance * stride : NULL;
    return true;
}

static bool take_structs(struct reader *reader, const struct field *field, char *first,
                         size_t count, size_t stride);

static bool take_column(struct reader *reader, const struct field *field, char *first, size_t count,
                        size_t stride)
{
    uint64_t length;
    if (field->fields)
        return take_structs(reader, field, first, count, stride);
    if (!take_head(reader, CBOR_ARRAY, &length) || length != count)
        return damaged(reader, field->name);
    for (size_t i = 0; i < count; i++)
        if (field->type == VALUE_LINK ? !take_link(reader, field, first + i * stride, i, stride)
                                      : !take_scalar(reader, field, first + i * stride))
            return false;
    return true;
}

/* Gives the owner that many zeroed values. */
static char *make_room(struct reader *reader, const struct field *field, char *owner, size_t count)
{
    char *values = owner + field->offset;
    if (field->shape == SHAPE_FIXED)
        return values;
    if (field->shape == SHAPE_LIST) {
        struct any_list list = {array_new(count, field->size, reader->err), count, count};
        if (list.items)
            memcpy(values, &list, sizeof list);
        return list.items;
    }
    union sized_head *head =
        arena_new(&reader->digest->arena, 1, sizeof *head + count * field->size, reader->err);
    if (!head)
        return NULL;
    head->count = count;
    values = (char *)(head + 1);
    memcpy(owner + field->offset, (void *)&values, sizeof values);
    if (field->shape == SHAPE_COUNTED)
        memcpy(owner + field->count, &count, sizeof count);
    return values;
}

static bool take_array(struct reader *reader, const struct field *field, char *owner)
{
    struct cbor_item item;
    uint64_t count;
    if (!cbor_next(&reader->cbor, &item))
        return damaged(reader, field->name);
    if (item.type == CBOR_NULL)
        return true;
    if (item.type != CBOR_ARRAY || item.number != 2 || !take_head(reader, CBOR_UNSIGNED, &count) ||
        count > (field->shape == SHAPE_FIXED ? field->count : reader->room / field->size))
        return damaged(reader, field->name);
    reader->room -= field->shape == SHAPE_FIXED ? 0 : count * field->size;
    char *values = make_room(reader, field, owner, count);
    return values && take_column(reader, field, values, count, field->size);
}

static bool take_field(struct reader *reader, const struct field *field, char *first, size_t count,
                       size_t stride)
{
    uint64_t length;
    if (field->shape == SHAPE_ONE)
        return take_column(reader, field, first + field->offset, count, stride);
    if (!take_head(reader, CBOR_ARRAY, &length) || length != count)
        return damaged(reader, field->name);
    for (size_t i = 0; i < count; i++)
        if (!take_array(reader, field, first + i * stride))
            return false;
    return true;
}

static const struct field *field_named(const struct field *fields, const struct cbor_item *key)
{
    for (const struct field *field = fields; field->name; field++)
        if (strlen(field->name) == key->number && !memcmp(field->name, key->bytes, key->number))
            return field;
    return NULL;
}

static bool take_structs(struct reader *reader, const struct field *field, char *first,
                         size_t count, size_t stride)
{
    uint64_t keys, seen = 0; /* no struct has more than 64 fields */
    if (!take_head(reader, CBOR_MAP, &keys))
        return damaged(reader, field->name);
    for (; keys > 0; keys--) {
        struct cbor_item key;
        if (!cbor_next(&reader->cbor, &key) || key.type != CBOR_TEXT)
            return damaged(reader, field->name);
        const struct field *member = field_named(field->fields, &key);
        uint64_t bit = member && is_wanted(reader, member) ? 1ULL << (member - field->fields) : 0;
        if ((seen & bit) || (!bit && !cbor_skip(&reader->cbor)))
            return damaged(reader, field->name);
        seen |= bit;
        if (bit && !take_field(reader, member, first, count, stride))
            return false;
    }
    return true;
}

static bool check_struct(struct reader *reader, const struct field *fields, char *owner);

static bool check_value(struct reader *reader, const struct field *field, char *value)
{
    if (field->fields)
        return check_struct(reader, field->fields, value);
    if (field->type == VALUE_TEXT && !field->can_be_null && !*(const char **)value)
        *(const char **)value = "";
    uint64_t index = field->index_into ? unsigned_at(value, field->size) : 0;
    return !field->index_into || index < field->index_into(reader->digest) ||
           (field->can_be_no_id && index == NO_ID) || damaged(reader, field->name);
}

static bool check_struct(struct reader *reader, const struct field *fields, char *owner)
{
    for (const struct field *field = fields; field->name; field++) {
        size_t count;
        char *values = (char *)field_values(field, owner, reader->digest, &count);
        if (!is_wanted(reader, field) || (!values && (field->can_be_null || count == 0)))
            continue;
        if (!values ||
            (field->shape == SHAPE_SIZED && ((union sized_head *)values)[-1].count != count))
            return damaged(reader, field->name);
        bool needs_check = field->fields || field->type == VALUE_TEXT || field->index_into;
        for (size_t i = 0; needs_check && i < count; i++)
            if (!check_value(reader, field, values + i * field->size))
                return false;
    }
    return true;
}

static bool take_magic(struct cbor_reader *cbor)
{
    struct cbor_item array, magic;
    return cbor_next(cbor, &array) && array.type == CBOR_ARRAY && cbor_next(cbor, &magic) &&
           magic.type == CBOR_TEXT && magic.number == strlen(DIGEST_MAGIC) &&
           !memcmp(magic.bytes, DIGEST_MAGIC, magic.number);
}

bool input_is_digest(const struct input *input)
{
    size_t size;
    const uint8_t *head = (const uint8_t *)input_head(input, &size);
    return take_magic(&(struct cbor_reader){head, head + size});
}

static bool read_all(byte_list *bytes, struct input *input, struct error *err)
{
    for (size_t got = READ_SIZE; got == READ_SIZE; bytes->count += got) {
        if (bytes->count > MOST_BYTES)
            return FAIL(err, "a digest of over %d MiB is not read", MOST_BYTES >> 20);
        if (!ARRAY_RESERVE(bytes, READ_SIZE, err) ||
            !input_read(input, bytes->items + bytes->count, READ_SIZE, &got, err))
            return false;
    }
    return !input_is_cut(input) || FAIL(err, "the digest is cut off");
}

static bool take_all(struct reader *reader, struct stored *stored)
{
    static const struct field root = {.name = "digest", .fields = stored_fields};
    const uint8_t *start = reader->cbor.at;
    uint64_t version, checksum;
    if (!take_magic(&reader->cbor) || !take_head(reader, CBOR_UNSIGNED, &version))
        return damaged(reader, "version");
    if (version != DIGEST_VERSION)
        return FAIL(reader->err,
                    "it is a digest of version %" PRIu64 ", which needs a newer cudelta", version);
    if (!take_structs(reader, &root, (char *)stored, 1, sizeof *stored))
        return false;
    uint64_t actual = crc32(0, start, (unsigned)(reader->cbor.at - start));
    if (!take_head(reader, CBOR_UNSIGNED, &checksum) || checksum != actual)
        return damaged(reader, "checksum");
    if (reader->cbor.at != reader->cbor.end)
        return FAIL(reader->err, "more follows the digest: give each as a file of its own");
    return check_struct(reader, stored_fields, (char *)stored);
}

static bool complete(struct reader *reader, const struct stored *stored)
{
    struct digest *digest = reader->digest;
    if (reader->depth == DIGEST_HEADLINE)
        return digest->profile.means || damaged(reader, "profile");
    if (!spans_to_steps(&digest->steps.list, &stored->steps, reader->err) ||
        !spans_to_queries(&digest->info.benchmark, &stored->queries, reader->err))
        return false;
    bars_unpack(&digest->typical);
    const char *contradiction = digest_contradiction(digest);
    if (contradiction)
        return damaged(reader, contradiction);
    for (size_t i = 0; i < digest->tables.item_count; i++) {
        struct item *item = &digest->tables.items[i];
        item->shares_label &= item->kind == WORK_KERNEL;
        if (item->kind != WORK_KERNEL)
            continue;
        if (!identity_of(item->name, &digest->arena, &item->identity, reader->err))
            return false;
        item->label = item->identity.label;
    }
    return true;
}

struct digest *digest_read(struct input *input, enum digest_depth depth, struct error *err)
{
    /* The digest comes first in it, so digest_free frees it. */
    struct stored *stored = array_new(1, sizeof *stored, err);
    if (!stored)
        return NULL;
    struct digest *digest = &stored->digest;
    digest->info.name = input_name(input);
    digest->is_stored = true;
    byte_list bytes = {0};
    bool ok =
        arena_copy_string(&digest->arena, &digest->info.name, err) && read_all(&bytes, input, err);
    if (ok) {
        struct reader reader = {{bytes.items, bytes.items + bytes.count},
                                digest,
                                depth,
                                (uint64_t)bytes.count * MOST_MEMORY_PER_BYTE,
                                err};
        ok = take_all(&reader, stored) && complete(&reader, stored);
    }
    ARRAY_FREE(&bytes);
    ARRAY_FREE(&stored->steps);
    ARRAY_FREE(&stored->queries);
    if (ok)
        return digest;
    digest_free(digest);
    return NULL;
}
