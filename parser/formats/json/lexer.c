#include "parser/formats/json/lexer.h"

#include <ctype.h>

#include "common/text.h"
#include "common/utf8.h"
#include "parser/input/limits.h"

enum {
    CHUNK_SIZE = 128 * 1024,
    LOOKAHEAD = 16, /* bytes that can be read after a ready one; zeroes at the end of the input */
    UNICODE_ESCAPE_SIZE = 6,
};

bool lexer_refill(struct lexer *lexer, size_t count, struct error *err)
{
    if (count > JSON_VALUE_LIMIT)
        return FAIL(err, "a value is longer than the limit of %d MiB", JSON_VALUE_LIMIT >> 20);
    if (!lexer->is_last) {
        size_t held = lexer->buffer.count - lexer->at, got;
        if (held > 0)
            memmove(lexer->buffer.items, lexer->buffer.items + lexer->at, held);
        lexer->offset += lexer->at;
        lexer->at = 0;
        lexer->buffer.count = held;
        if (!ARRAY_RESERVE(&lexer->buffer, CHUNK_SIZE + LOOKAHEAD, err) ||
            !input_read(lexer->input, lexer->buffer.items + held, CHUNK_SIZE, &got, err))
            return false;
        lexer->buffer.count += got;
        memset(lexer->buffer.items + lexer->buffer.count, 0, LOOKAHEAD);
        lexer->is_last = got < CHUNK_SIZE;
        lexer->ready = lexer->buffer.count - (lexer->is_last ? 0 : LOOKAHEAD);
    }
    lexer->ran_out = lexer->at + count > lexer->ready;
    return !lexer->ran_out || FAIL(err, "the JSON is cut off");
}

static inline bool make_ready(struct lexer *lexer, size_t count, struct error *err)
{
    return lexer->at + count <= lexer->ready || lexer_refill(lexer, count, err);
}

bool lexer_refuse(struct lexer *lexer, const char *expected, struct error *err)
{
    lexer->at++;
    lexer->is_malformed = true;
    return FAIL(err, "bad JSON (expected %s)", expected);
}

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* Sets the top bit of the first byte that is below `bound`, and of none before it. */
static uint64_t bytes_below(uint64_t word, unsigned bound)
{
    return (word - EACH_BYTE(bound)) & ~word & EACH_BYTE(0x80);
}

/* Strings are most of a trace, so they are searched a word at a time. */
static size_t count_plain_bytes(const char *text)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte must be the lowest");
    uint64_t word;
    memcpy(&word, text, sizeof word);
    uint64_t stops = bytes_below(word, ' ') | bytes_below(word ^ EACH_BYTE('"'), 1) |
                     bytes_below(word ^ EACH_BYTE('\\'), 1);
    return stops ? (size_t)__builtin_ctzll(stops) / 8 : sizeof word;
}

/* The number in an escape such as \u00e9, or -1 where the text is none. */
static long unicode_escape(const char *text)
{
    char digits[] = {text[2], text[3], text[4], text[5], '\0'};
    bool is_escape = text[0] == '\\' && text[1] == 'u' &&
                     strspn(digits, "0123456789abcdefABCDEF") == sizeof digits - 1;
    return is_escape ? strtol(digits, NULL, 16) : -1;
}

/* Decodes the escape at `*in` to `*out`, and moves both. A backslash that begins none stays. */
static void unescape(char *text, size_t *in, size_t *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    long character = unicode_escape(text + *in);
    if (character < 0) {
        const char *letter = memchr(letters, text[*in + 1], sizeof letters - 1);
        text[(*out)++] = letter ? meanings[letter - letters] : '\\';
        *in += letter ? 2 : 1;
        return;
    }
    *in += UNICODE_ESCAPE_SIZE;
    long low = unicode_escape(text + *in);
    if (character >> 10 == 0xd800 >> 10 && low >= 0xdc00 && low <= 0xdfff) {
        character = 0x10000 + ((character & 0x3ff) << 10 | (low & 0x3ff));
        *in += UNICODE_ESCAPE_SIZE;
    }
    *out += utf8_encode(text + *out, (uint32_t)character);
}

/*
 * The profiler does not escape quotes in names, which torch.compile's file names have. Once one is
 * followed by what cannot follow a string, only the profiler's own layout shows where the name
 * ends.
 */
static bool ends_string(const char *after_quote, bool has_stray_quote)
{
    char next = *after_quote;
    if (!has_stray_quote)
        return next == ':' || next == ',' || (unsigned char)next <= ' ' || next == '}' ||
               next == ']';
    const char *rest = after_quote + (next == ',');
    return *rest == '\n' || *rest == '\r' || text_starts_with(rest, " \"pid\":");
}

/* It decodes in place, since no escape is shorter than its meaning. */
bool lexer_take_string(struct lexer *lexer, struct json_value *value, struct error *err)
{
    bool has_stray_quote = false;
    for (size_t in = 1, out = 1; make_ready(lexer, in + 1, err);) {
        char *text = lexer->buffer.items + lexer->at;
        size_t plain = count_plain_bytes(text + in);
        if (out != in)
            memmove(text + out, text + in, plain);
        in += plain;
        out += plain;
        if (plain == sizeof(uint64_t) || lexer->at + in >= lexer->ready)
            continue;
        char byte = text[in];
        if (byte == '"' && ends_string(text + in + 1, has_stray_quote)) {
            value->type = JSON_STRING;
            value->text = text + 1;
            value->length = out - 1;
            lexer->at += in + 1;
            return true;
        }
        if (byte == '\\') {
            unescape(text, &in, &out);
            continue;
        }
        if (byte == '\n' && has_stray_quote) {
            lexer->at += in;
            return lexer_refuse(lexer, "the end of a string", err);
        }
        if (byte == '"')
            has_stray_quote = lexer->saw_stray_quote = true;
        else
            lexer->saw_control_byte = true;
        text[out++] = byte ? byte : ' ';
        in++;
    }
    return false;
}

/* Moves `*length` past digits, and says whether there was one. */
static bool pass_digits(const char *text, size_t *length)
{
    size_t first = *length;
    while (text[*length] >= '0' && text[*length] <= '9')
        ++*length;
    return *length > first;
}

/* This and the next say whether the text begins with their token, and set how much of it fits. */
static bool match_number(const char *text, size_t *length)
{
    *length = *text == '-';
    if (text[*length] == '0')
        ++*length;
    else if (!pass_digits(text, length))
        return false;
    if (text[*length] == '.') {
        ++*length;
        if (!pass_digits(text, length))
            return false;
    }
    if (text[*length] != 'e' && text[*length] != 'E')
        return true;
    *length += 1 + (text[*length + 1] == '-' || text[*length + 1] == '+');
    return pass_digits(text, length);
}

static bool match_word(const char *text, size_t *length)
{
    static const char *const words[] = {"true", "false", "null", "infinity", "inf", "nan", "n/a"};
    size_t sign = *text == '-';
    bool is_whole = false;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t same = 0;
        while (words[i][same] && tolower((unsigned char)text[sign + same]) == words[i][same])
            same++;
        if (sign + same >= *length) {
            *length = sign + same;
            is_whole = !words[i][same];
        }
    }
    return is_whole;
}

bool lexer_take_unquoted(struct lexer *lexer, struct json_value *value, struct error *err)
{
    /* Only the byte after a token shows that all of it is here. */
    for (size_t length = 0; make_ready(lexer, length + 1, err);) {
        value->text = lexer->buffer.items + lexer->at;
        bool is_number = match_number(value->text, &length);
        bool is_valid = is_number || match_word(value->text, &length);
        if (lexer->at + length >= lexer->ready)
            continue;
        value->type = is_number ? JSON_NUMBER : JSON_LITERAL;
        value->length = is_number ? length : 0;
        lexer->at += length;
        return is_valid || lexer_refuse(lexer, "a value", err);
    }
    return false;
}
