#include "tracer/sites/python_lines.h"

#include <stdatomic.h>

enum { MAX_TABLE_SIZE = 1 << 24, KNOWN_LINES = 4096, LINE_BITS = 20, KEY_WORDS = 4 };

/* Reads a table a piece at a time. */
struct cursor {
    const struct memory *memory;
    const char *next_piece;
    size_t left; /* from there on */
    size_t at, size;
    uint8_t piece[1024];
};

static bool next_piece(struct cursor *cursor)
{
    size_t size = cursor->left < sizeof cursor->piece ? cursor->left : sizeof cursor->piece;
    if (size == 0 || !peek(cursor->memory, cursor->piece, cursor->next_piece, size))
        return false;
    cursor->next_piece += size;
    cursor->left -= size;
    cursor->at = 0;
    cursor->size = size;
    return true;
}

static inline bool next_byte(struct cursor *cursor, uint8_t *byte)
{
    if (cursor->at == cursor->size && !next_piece(cursor))
        return false;
    *byte = cursor->piece[cursor->at++];
    return true;
}

/* To 3.9: pairs of steps, in bytecode and in lines, to the start of each line. */
static int64_t search_lnotab(struct cursor *cursor, int64_t line, int64_t offset)
{
    uint8_t bytes, lines;
    while (next_byte(cursor, &bytes) && next_byte(cursor, &lines) && (offset -= bytes) >= 0)
        line += (int8_t)lines;
    return line;
}

/* 3.10: pairs of a range's length and the step to its line. */
static int64_t search_ranges(struct cursor *cursor, int64_t line, int64_t offset)
{
    enum { NO_LINE = 0x80 };
    uint8_t bytes, lines;
    while (next_byte(cursor, &bytes) && next_byte(cursor, &lines)) {
        if (lines != NO_LINE)
            line += (int8_t)lines;
        if ((offset -= bytes) < 0)
            return lines == NO_LINE ? 0 : line;
    }
    return 0;
}

/* Six bits a byte, low bits first, with the sign in the lowest. */
static int64_t next_signed(struct cursor *cursor)
{
    int64_t value = 0;
    uint8_t byte = 0x40;
    for (int shift = 0; shift < 36 && (byte & 0x40) && next_byte(cursor, &byte); shift += 6)
        value |= (int64_t)(byte & 0x3f) << shift;
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* From 3.11: entries of varying size, of which only the first byte has its top bit set. */
static int64_t search_locations(struct cursor *cursor, int64_t line, int64_t offset)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14, NO_LOCATION = 15 };
    uint8_t byte;
    while (next_byte(cursor, &byte)) {
        if (!(byte & 0x80))
            continue;
        int form = (byte >> 3) & 15;
        int64_t units = (byte & 7) + 1;
        if (form == NO_COLUMNS || form == LONG_FORM)
            line += next_signed(cursor);
        else if (form > SAME_LINE && form < NO_COLUMNS)
            line += form - SAME_LINE;
        if ((offset -= 2 * units) < 0)
            return form == NO_LOCATION ? 0 : line;
    }
    return 0;
}

static uint32_t search(struct cursor *cursor, enum python_lines format, int first_line,
                       int64_t offset)
{
    int64_t line = format == PYTHON_LINES_LNOTAB   ? search_lnotab(cursor, first_line, offset)
                   : format == PYTHON_LINES_RANGES ? search_ranges(cursor, first_line, offset)
                                                   : search_locations(cursor, first_line, offset);
    return line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}

static uint64_t mix(uint64_t key, uint64_t word)
{
    key = (key ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 29;
}

/*
 * Searching a long table is most of a stack's cost, so answers are kept, for all threads, each in
 * one word with the top of its key. A table's address can be reused, so the key has its length and
 * its first bytes too.
 */
uint32_t python_line(const struct memory *memory, enum python_lines format, const char *table,
                     int first_line, int64_t offset)
{
    static _Atomic uint64_t known[KNOWN_LINES];
    struct cursor cursor;
    cursor.memory = memory;
    cursor.left = (uintptr_t)peek_pointer(memory, table, PYTHON_OBJECT_LENGTH);
    if (!table || cursor.left > MAX_TABLE_SIZE)
        return 0;
    cursor.next_piece = table + PYTHON_BYTES_DATA;
    cursor.at = cursor.size = 0;
    uint64_t words[KEY_WORDS];
    if (cursor.left < 2 * sizeof words || !peek(memory, words, cursor.next_piece, sizeof words))
        return search(&cursor, format, first_line, offset);
    uint64_t key = mix(mix(0, (uintptr_t)table), cursor.left << 32 | (uint32_t)first_line);
    for (int i = 0; i < KEY_WORDS; i++)
        key = mix(key, words[i]);
    key = mix(key, (uint64_t)offset);
    _Atomic uint64_t *slot = &known[key % KNOWN_LINES];
    uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed);
    if (entry >> LINE_BITS == key >> LINE_BITS)
        return entry & ((1U << LINE_BITS) - 1);
    uint32_t line = search(&cursor, format, first_line, offset);
    if (line > 0 && line >> LINE_BITS == 0)
        atomic_store_explicit(slot, key >> LINE_BITS << LINE_BITS | line, memory_order_relaxed);
    return line;
}
