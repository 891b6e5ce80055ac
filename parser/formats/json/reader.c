#include "parser/formats/json/reader.h"

#include <string.h>

#include "common/utf8.h"
#include "parser/formats/importer.h"
#include "parser/formats/json/lexer.h"
#include "parser/input/limits.h"

enum { KEY_BUCKETS = 256 };

struct reader {
    const struct json_visitor *visitor;
    void *context;
    struct lexer lexer;
    struct json_value value;  /* the latest */
    size_t documents, wanted; /* begun so far, and the one to visit */
    bool has_other_text;      /* after that one */
    uint8_t keys[JSON_DEPTH_LIMIT + 1];
    /* The visitor's keys, in chains by key_hash. */
    uint8_t first_key[KEY_BUCKETS], next_key[UINT8_MAX + 1], key_length[UINT8_MAX + 1];
};

static size_t key_hash(const char *key, size_t length)
{
    return length ? (length * 31 + (size_t)(uint8_t)key[0] * 7 + (uint8_t)key[length - 1]) %
                        KEY_BUCKETS
                  : 0;
}

static void index_keys(struct reader *reader)
{
    for (size_t key = JSON_NO_KEY + 1; key < reader->visitor->key_count; key++) {
        const char *text = reader->visitor->keys[key];
        uint8_t *first = &reader->first_key[key_hash(text, strlen(text))];
        reader->key_length[key] = (uint8_t)strlen(text);
        reader->next_key[key] = *first;
        *first = (uint8_t)key;
    }
}

static bool read_key(struct reader *reader, char next, struct error *err)
{
    struct lexer *lexer = &reader->lexer;
    if (next != '"')
        return lexer_refuse(lexer, "a key", err);
    if (!lexer_take_string(lexer, &reader->value, err))
        return false;
    const char *text = reader->value.text;
    size_t length = reader->value.length;
    uint8_t key = reader->first_key[key_hash(text, length)];
    while (key != JSON_NO_KEY && (reader->key_length[key] != length ||
                                  memcmp(reader->visitor->keys[key], text, length) != 0))
        key = reader->next_key[key];
    reader->keys[reader->value.depth] = key;
    if (!lexer_peek(lexer, &next, err))
        return false;
    if (next != ':')
        return lexer_refuse(lexer, "a colon", err);
    lexer->at++;
    return true;
}

static bool emit(struct reader *reader, struct error *err)
{
    return reader->documents != reader->wanted ||
           reader->visitor->visit(reader->context, &reader->value, err);
}

static bool emit_textless(struct reader *reader, enum json_type type, struct error *err)
{
    reader->value = (struct json_value){type, reader->value.depth, reader->keys, "", 0};
    return emit(reader, err);
}

static bool read_container(struct reader *reader, bool is_object, struct error *err);

static inline bool read_value(struct reader *reader, char next, struct error *err)
{
    if (next == '{' || next == '[')
        return read_container(reader, next == '{', err);
    return (next == '"' ? lexer_take_string(&reader->lexer, &reader->value, err)
                        : lexer_take_unquoted(&reader->lexer, &reader->value, err)) &&
           emit(reader, err);
}

/* A profiler can leave the value out. */
static bool read_member(struct reader *reader, char next, struct error *err)
{
    if (!read_key(reader, next, err) || !lexer_peek(&reader->lexer, &next, err))
        return false;
    return next == ',' || next == '}' ? emit_textless(reader, JSON_LITERAL, err)
                                      : read_value(reader, next, err);
}

static bool read_container(struct reader *reader, bool is_object, struct error *err)
{
    struct lexer *lexer = &reader->lexer;
    char next, closing = is_object ? '}' : ']';
    lexer->at++;
    if (reader->value.depth == JSON_DEPTH_LIMIT)
        return FAIL(err, "it nests deeper than the limit of %d", JSON_DEPTH_LIMIT);
    reader->documents += reader->value.depth == 0;
    if (!emit_textless(reader, JSON_OPEN, err))
        return false;
    reader->keys[++reader->value.depth] = JSON_NO_KEY;
    if (!lexer_peek(lexer, &next, err))
        return false;
    for (bool has_more = next != closing; has_more;) {
        if (!(is_object ? read_member(reader, next, err) : read_value(reader, next, err)) ||
            !lexer_peek(lexer, &next, err))
            return false;
        has_more = next == ',';
        lexer->at += has_more;
        if (has_more && !lexer_peek(lexer, &next, err))
            return false;
    }
    if (next != closing)
        return lexer_refuse(lexer, "a comma or a closing bracket", err);
    lexer->at++;
    reader->value.depth--;
    return emit_textless(reader, JSON_CLOSE, err);
}

static bool is_past_wanted(const struct reader *reader)
{
    return reader->documents - (reader->value.depth > 0) >= reader->wanted;
}

static bool read_documents(struct reader *reader, struct error *err)
{
    struct lexer *lexer = &reader->lexer;
    char next;
    for (bool ok = true; ok && lexer_peek(lexer, &next, err);)
        ok = next == '{' || next == '[' ? read_container(reader, next == '{', err)
                                        : lexer_refuse(lexer, "an object or an array", err);
    reader->has_other_text = lexer->is_malformed && is_past_wanted(reader);
    if (reader->has_other_text) {
        reader->documents -= reader->value.depth > 0;
        reader->value.depth = 0;
    }
    return lexer->ran_out || reader->has_other_text ||
           FAIL_WITHIN(err, "near offset %llu", (unsigned long long)lexer->offset + lexer->at);
}

static bool is_clean_utf8(const char *text)
{
    for (uint32_t character; *text;) {
        text += utf8_decode(text, &character);
        if (character < ' ' || character == INVALID_CHARACTER)
            return false;
    }
    return true;
}

static bool note_faults(const struct reader *reader, struct run *run, struct error *err)
{
    bool is_clean = !reader->lexer.saw_control_byte;
    for (uint32_t id = 0; is_clean && id < interner_count(&run->strings); id++)
        is_clean = is_clean_utf8(run_string(run, id));
    run->cut_short = !is_past_wanted(reader);
    return (!reader->has_other_text || run_warn(run, err, "the text after the JSON is left out")) &&
           (is_clean ||
            run_warn(run, err, "some names hold control characters or invalid UTF-8")) &&
           (!reader->lexer.saw_stray_quote ||
            run_warn(run, err, "some names hold quotes that are not escaped")) &&
           (!run->cut_short ||
            run_warn(run, err, "the JSON is cut off at offset %llu; what came before was read",
                     (unsigned long long)reader->lexer.offset + reader->lexer.buffer.count));
}

bool json_read(struct input *input, unsigned run_number, const struct json_visitor *visitor,
               void *context, struct run *run, struct error *err)
{
    struct reader *reader = array_new(1, sizeof *reader, err);
    if (!reader)
        return false;
    reader->visitor = visitor;
    reader->context = context;
    reader->lexer.input = input;
    reader->wanted = run_number ? run_number : 1;
    index_keys(reader);
    bool ok = read_documents(reader, err) &&
              importer_note_runs(reader->documents, run_number, run, err) &&
              note_faults(reader, run, err);
    ARRAY_FREE(&reader->lexer.buffer);
    free(reader);
    return ok;
}

const char *json_head(const struct input *input, const char *opening)
{
    size_t size;
    const char *head = input_head(input, &size);
    for (const char *at = head; *opening; opening++, at++) {
        at += strspn(at, " \t\r\n");
        if (*at != *opening)
            return NULL;
    }
    return head;
}
