/*
 * The strings, numbers and words of a JSON stream. Profilers write JSON with printf, so it accepts
 * the results: control bytes and lone backslashes or quotes in strings, and inf, nan or N/A.
 */
#ifndef PARSER_FORMATS_JSON_LEXER_H
#define PARSER_FORMATS_JSON_LEXER_H

#include "parser/formats/json/reader.h"

/* It starts with its input set, and the rest zeroes. */
struct lexer {
    struct input *input;
    ARRAY(char) buffer;
    size_t at;
    size_t ready;    /* the bytes before this one have room to look ahead after them */
    uint64_t offset; /* of the buffer, in the input */
    bool is_last;
    bool saw_control_byte, saw_stray_quote;
    /* Why a call failed, where a caller may want to keep what came before. */
    bool ran_out, is_malformed;
};

/* Reads on until `count` bytes from `at` are ready. */
MUST_CHECK bool lexer_refill(struct lexer *lexer, size_t count, struct error *err);

/* Passes over spaces, and gives the next byte without taking it. */
MUST_CHECK static inline bool lexer_peek(struct lexer *lexer, char *next, struct error *err)
{
    for (;; lexer->at++) {
        if (lexer->at >= lexer->ready && !lexer_refill(lexer, 1, err))
            return false;
        *next = lexer->buffer.items[lexer->at];
        if (*next != ' ' && (*next < '\t' || *next > '\r'))
            return true;
    }
}

/*
 * Each takes a token whose first byte was peeked at, and sets the value's type and text. The text
 * lasts until the next call.
 */
MUST_CHECK bool lexer_take_string(struct lexer *lexer, struct json_value *value, struct error *err);
MUST_CHECK bool lexer_take_unquoted(struct lexer *lexer, struct json_value *value,
                                    struct error *err);

/* Takes the byte that was peeked at, and fails. */
MUST_CHECK bool lexer_refuse(struct lexer *lexer, const char *expected, struct error *err);

#endif
