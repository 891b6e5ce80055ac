#include "parser/formats/native/unpacker.h"

#include <string.h>
#include <zstd.h>

/* Taking more than is left sets `overran`, and gives zeroes from there on. */
struct cursor {
    const uint8_t *at, *end;
    bool overran;
};

static size_t size_of(struct cursor cursor)
{
    return (size_t)(cursor.end - cursor.at);
}

static uint64_t take_number(struct cursor *cursor)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    *cursor = (struct cursor){cursor->end, cursor->end, true};
    return 0;
}

static struct cursor take_column(struct cursor *cursor)
{
    uint64_t size = take_number(cursor);
    if (size > size_of(*cursor)) {
        *cursor = (struct cursor){cursor->end, cursor->end, true};
        size = 0;
    }
    cursor->at += size;
    return (struct cursor){cursor->at - size, cursor->at, false};
}

/*
 * Each plane has a byte for every byte of the plane before whose top bit is set. `unfinished` lists
 * the rows of those. The first plane holds the sign, so the later ones only flip bits.
 */
static bool read_column(struct cursor column, int64_t *cells, size_t rows, size_t stride,
                        uint32_t *unfinished)
{
    if (size_of(column) < rows)
        return size_of(column) == 0;
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        int byte = *column.at++;
        cells[row * stride] = (byte & 0x7f) >> 1 ^ -(byte & 1);
        unfinished[count] = (uint32_t)(row * stride);
        count += byte >> 7;
    }
    for (int plane = 1; plane < TRACE_PLANE_LIMIT && count <= size_of(column); plane++) {
        size_t size = count;
        count = 0;
        for (size_t i = 0; i < size; i++) {
            uint64_t byte = *column.at++;
            cells[unfinished[i]] ^= (int64_t)((byte & 0x7f) << 7 * plane >> 1);
            unfinished[count] = unfinished[i];
            count += byte >> 7;
        }
    }
    return count == 0 && size_of(column) == 0;
}

static bool read_strings(struct unpacker *unpacker, struct cursor column, size_t rows,
                         struct error *err)
{
    for (; rows > 0; rows--) {
        const uint8_t *end = memchr(column.at, 0, size_of(column));
        if (!end)
            break;
        if (!ARRAY_PUSH(&unpacker->strings, err, (const char *)column.at))
            return false;
        column.at = end + 1;
    }
    if (rows > 0 || size_of(column) > 0)
        unpacker->defect = "its strings do not match their count";
    return true;
}

static bool make_zeroed_rows(struct trace_tables *tables, enum trace_table_id table, size_t rows,
                             struct error *err)
{
    size_t count = rows * trace_table_width(table);
    if (!ARRAY_RESERVE(&tables->cells[table], count, err))
        return false;
    if (count > 0)
        memset(tables->cells[table].items, 0, count * sizeof(int64_t));
    tables->cells[table].count = count;
    return true;
}

/* Tables and columns that a later release added are passed over. */
static bool read_table(struct unpacker *unpacker, struct cursor *cursor, uint64_t table,
                       struct error *err)
{
    uint64_t rows = take_number(cursor);
    uint64_t columns = take_number(cursor);
    size_t width = table < TABLE_COUNT ? trace_table_width(table) : 0;
    if (width > 0 && rows > TRACE_ROW_LIMIT) {
        unpacker->defect = "a table has too many rows";
        return true;
    }
    if (width > 0 && table != TABLE_STRINGS &&
        !(make_zeroed_rows(&unpacker->tables, table, rows, err) &&
          ARRAY_RESERVE(&unpacker->unfinished, rows, err)))
        return false;
    for (uint64_t i = 0; i < columns && !cursor->overran; i++) {
        struct cursor column = take_column(cursor);
        if (i >= width || cursor->overran)
            continue;
        if (table == TABLE_STRINGS) {
            if (!read_strings(unpacker, column, rows, err))
                return false;
        } else if (rows > 0 && !read_column(column, unpacker->tables.cells[table].items + i, rows,
                                            width, unpacker->unfinished.items)) {
            unpacker->defect = "a column does not match its table's rows";
        }
    }
    return true;
}

static bool read_tables(struct unpacker *unpacker, struct cursor cursor, struct error *err)
{
    for (uint64_t lowest = 0; size_of(cursor) > 0 && !unpacker->defect;) {
        uint64_t table = take_number(&cursor);
        if (table < lowest || table == UINT64_MAX)
            unpacker->defect = "its tables are out of order";
        else if (!read_table(unpacker, &cursor, table, err))
            return false;
        lowest = table + 1;
    }
    if (cursor.overran)
        unpacker->defect = "a table runs past its end";
    return true;
}

bool unpack(struct unpacker *unpacker, const struct trace_header *header, const uint8_t *payload,
            struct error *err)
{
    if (!unpacker->zstd)
        unpacker->zstd = ZSTD_createDCtx();
    if (!unpacker->zstd)
        return FAIL_MEMORY(err);
    trace_tables_clear(&unpacker->tables);
    unpacker->strings.count = 0;
    unpacker->defect = NULL;
    if (!ARRAY_PUSH(&unpacker->strings, err, "") ||
        !ARRAY_RESERVE(&unpacker->plain, (size_t)header->plain_size + 1, err))
        return false;
    uint8_t *plain = unpacker->plain.items;
    size_t size = ZSTD_decompressDCtx(unpacker->zstd, plain, header->plain_size, payload,
                                      header->stored_size);
    if (size != header->plain_size)
        unpacker->defect = "it does not decompress to its stated size";
    else if (!read_tables(unpacker, (struct cursor){plain, plain + size, false}, err))
        return false;
    if (unpacker->defect)
        return true;
    trace_tables_add_predictions(&unpacker->tables);
    unpacker->defect = unpacker_find_defect(unpacker, header);
    return true;
}

void unpacker_free(struct unpacker *unpacker)
{
    trace_tables_free(&unpacker->tables);
    ARRAY_FREE(&unpacker->strings);
    ARRAY_FREE(&unpacker->plain);
    ARRAY_FREE(&unpacker->unfinished);
    ZSTD_freeDCtx(unpacker->zstd);
    unpacker->zstd = NULL;
}
