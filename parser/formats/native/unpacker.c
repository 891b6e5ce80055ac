#include "parser/formats/native/unpacker.h"

#include <string.h>
#define ZSTD_STATIC_LINKING_ONLY /* before 1.4, for ZSTD_findFrameCompressedSize */
#include <zstd.h>

/* The zstd frames of a payload that are still to come, and where their bytes belong. */
struct frames {
    ZSTD_DCtx *zstd;
    const uint8_t *stored, *stored_end;
    uint8_t *plain, *plain_end;
    bool is_damaged;
};

/* Decompresses the plain bytes from `from` to `to`. Frames that end before them never are. */
static bool decompress(struct frames *frames, const uint8_t *from, const uint8_t *to)
{
    while (frames->plain < to && !frames->is_damaged) {
        size_t room = (size_t)(frames->plain_end - frames->plain);
        size_t stored = ZSTD_findFrameCompressedSize(frames->stored,
                                                     (size_t)(frames->stored_end - frames->stored));
        frames->is_damaged = ZSTD_isError(stored);
        if (frames->is_damaged)
            break;
        unsigned long long size = ZSTD_getFrameContentSize(frames->stored, stored);
        if (size > room || frames->plain + size > from)
            size = ZSTD_decompressDCtx(frames->zstd, frames->plain, room, frames->stored, stored);
        frames->is_damaged = size > room;
        frames->plain += frames->is_damaged ? 0 : size;
        frames->stored += stored;
    }
    return !frames->is_damaged;
}

/* Taking more than is left sets `overran`, and gives zeroes from there on. */
struct cursor {
    const uint8_t *at, *end;
    bool overran;
    struct frames *frames;
};

static size_t size_of(struct cursor cursor)
{
    return (size_t)(cursor.end - cursor.at);
}

static uint64_t take_number(struct cursor *cursor)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        if (!decompress(cursor->frames, cursor->at, cursor->at + 1))
            break;
        uint8_t byte = *cursor->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    *cursor = (struct cursor){cursor->end, cursor->end, true, cursor->frames};
    return 0;
}

static struct cursor take_column(struct cursor *cursor)
{
    uint64_t size = take_number(cursor);
    if (size > size_of(*cursor)) {
        *cursor = (struct cursor){cursor->end, cursor->end, true, cursor->frames};
        size = 0;
    }
    cursor->at += size;
    return (struct cursor){cursor->at - size, cursor->at, false, cursor->frames};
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
    if (unpacker->skims && (table == TABLE_OPS || table == TABLE_CALLS || table == TABLE_SITES)) {
        unpacker->skimmed_ops += table == TABLE_OPS ? rows : 0;
        width = 0;
    }
    if (width > 0 && table != TABLE_STRINGS &&
        !(make_zeroed_rows(&unpacker->tables, table, rows, err) &&
          ARRAY_RESERVE(&unpacker->unfinished, rows, err)))
        return false;
    for (uint64_t i = 0; i < columns && !cursor->overran; i++) {
        struct cursor column = take_column(cursor);
        if (i >= width || cursor->overran ||
            (size_of(column) > 0 && !decompress(cursor->frames, column.at, column.end)))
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
    unpacker->skimmed_ops = 0;
    if (!ARRAY_PUSH(&unpacker->strings, err, "") ||
        !ARRAY_RESERVE(&unpacker->plain, (size_t)header->plain_size + 1, err))
        return false;
    uint8_t *plain = unpacker->plain.items;
    uint8_t *end = plain + header->plain_size;
    struct frames frames = {unpacker->zstd, payload, payload + header->stored_size,
                            plain,          end,     false};
    if (!unpacker->skims) {
        frames.is_damaged = ZSTD_decompressDCtx(unpacker->zstd, plain, header->plain_size, payload,
                                                header->stored_size) != header->plain_size;
        frames.plain = end;
    }
    if (!read_tables(unpacker, (struct cursor){plain, end, false, &frames}, err))
        return false;
    if (frames.is_damaged)
        unpacker->defect = "it does not decompress to its stated size";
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
