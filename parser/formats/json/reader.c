#include "parser/formats/json/reader.h"

#include <string.h>
#include <yajl/yajl_parse.h>

#include "common/utf8.h"
#include "parser/formats/importer.h"
#include "parser/formats/json/repair.h"
#include "parser/input/limits.h"

enum { CHUNK_SIZE = 128 * 1024, KEY_BUCKETS = 256 };

struct reader {
    const struct json_visitor *visitor;
    void *context;
    struct error *err;
    yajl_handle parser;
    struct repair repair;
    uint64_t offset;       /* of the chunk being parsed */
    uint64_t value_offset; /* of the last chunk that held a value */
    size_t depth;
    size_t documents, wanted; /* begun so far, and the one to visit */
    bool has_other_text;      /* after that one */
    uint8_t keys[JSON_DEPTH_LIMIT + 1];
    /* The visitor's keys, in chains by key_hash. */
    uint8_t first_key[KEY_BUCKETS], next_key[UINT8_MAX + 1], key_length[UINT8_MAX + 1];
    char in[CHUNK_SIZE + 2 * REPAIR_LOOKAHEAD];
    char out[(CHUNK_SIZE + 2 * REPAIR_LOOKAHEAD) * REPAIR_GROWTH];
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

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct reader *reader = context;
    uint8_t key = reader->first_key[key_hash((const char *)text, length)];
    while (key != JSON_NO_KEY && (reader->key_length[key] != length ||
                                  memcmp(reader->visitor->keys[key], text, length) != 0))
        key = reader->next_key[key];
    reader->keys[reader->depth] = key;
    return true;
}

static int emit(struct reader *reader, enum json_type type, const char *text, size_t length)
{
    struct json_value value = {type, reader->depth, reader->keys, text, length};
    reader->value_offset = reader->offset;
    if (reader->documents != reader->wanted || (reader->depth == 0 && type > JSON_CLOSE))
        return true;
    return reader->visitor->visit(reader->context, &value, reader->err);
}

static int on_null(void *context)
{
    return emit(context, JSON_LITERAL, "", 0);
}

static int on_boolean(void *context, int truth)
{
    (void)truth;
    return on_null(context);
}

static int on_number(void *context, const char *text, size_t length)
{
    return emit(context, JSON_NUMBER, text, length);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return emit(context, JSON_STRING, (const char *)text, length);
}

static int on_open(void *context)
{
    struct reader *reader = context;
    if (reader->depth == JSON_DEPTH_LIMIT)
        return FAIL(reader->err, "it nests deeper than the limit of %d", JSON_DEPTH_LIMIT);
    reader->documents += reader->depth == 0;
    int ok = emit(reader, JSON_OPEN, "", 0);
    reader->keys[++reader->depth] = JSON_NO_KEY;
    return ok;
}

static int on_close(void *context)
{
    struct reader *reader = context;
    reader->depth--;
    return emit(reader, JSON_CLOSE, "", 0);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_open,
    .yajl_map_key = on_key,
    .yajl_end_map = on_close,
    .yajl_start_array = on_open,
    .yajl_end_array = on_close,
};

static bool is_past_wanted(const struct reader *reader)
{
    return reader->documents - (reader->depth > 0) >= reader->wanted;
}

static bool parse_chunk(struct reader *reader, size_t size, struct error *err)
{
    yajl_status status = yajl_parse(reader->parser, (const unsigned char *)reader->out, size);
    if (status == yajl_status_error && is_past_wanted(reader)) {
        reader->has_other_text = true;
        reader->documents -= reader->depth > 0;
        reader->depth = 0;
        return true;
    }
    if (status == yajl_status_error) {
        char *cause = (char *)yajl_get_error(reader->parser, false, NULL, 0);
        if (!cause)
            return FAIL_MEMORY(err);
        error_set(err, "bad JSON (%.*s)", (int)strcspn(cause, ".\n"), cause);
        yajl_free_error(reader->parser, (unsigned char *)cause);
    }
    if (status != yajl_status_ok)
        return FAIL_WITHIN(err, "near offset %llu",
                           (unsigned long long)reader->offset +
                               yajl_get_bytes_consumed(reader->parser));
    if (reader->offset - reader->value_offset > JSON_VALUE_LIMIT)
        return FAIL(err, "after offset %llu: a value is longer than the limit of %d MiB",
                    (unsigned long long)reader->value_offset, JSON_VALUE_LIMIT >> 20);
    return true;
}

static bool parse_all(struct reader *reader, struct input *input, struct error *err)
{
    size_t held = 0;
    for (bool is_last = false; !is_last && !reader->has_other_text;) {
        size_t got;
        if (!input_read(input, reader->in + held, CHUNK_SIZE, &got, err))
            return false;
        is_last = got < CHUNK_SIZE;
        char *end = reader->in + held + got;
        if (is_last)
            memset(end, 0, REPAIR_LOOKAHEAD);
        const char *in = reader->in;
        const char *made =
            repair_json(&reader->repair, &in, is_last ? end : end - REPAIR_LOOKAHEAD, reader->out);
        if (!parse_chunk(reader, (size_t)(made - reader->out), err))
            return false;
        reader->offset += (uint64_t)(in - reader->in);
        held = in < end ? (size_t)(end - in) : 0;
        memmove(reader->in, in, held);
    }
    return true;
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
    bool is_clean = !reader->repair.saw_control_byte;
    for (uint32_t id = 0; is_clean && id < interner_count(&run->strings); id++)
        is_clean = is_clean_utf8(run_string(run, id));
    run->cut_short = !is_past_wanted(reader);
    return (!reader->has_other_text || run_warn(run, err, "the text after the JSON is left out")) &&
           (is_clean ||
            run_warn(run, err, "some names hold control characters or invalid UTF-8")) &&
           (!reader->repair.saw_stray_quote ||
            run_warn(run, err, "some names hold quotes that are not escaped")) &&
           (!run->cut_short ||
            run_warn(run, err, "the JSON is cut off at offset %llu; what came before was read",
                     (unsigned long long)reader->offset));
}

bool json_read(struct input *input, unsigned run_number, const struct json_visitor *visitor,
               void *context, struct run *run, struct error *err)
{
    struct reader *reader = array_new(1, sizeof *reader, err);
    if (!reader)
        return false;
    reader->visitor = visitor;
    reader->context = context;
    reader->err = err;
    reader->wanted = run_number ? run_number : 1;
    index_keys(reader);
    reader->parser = yajl_alloc(&callbacks, NULL, reader);
    bool ok = reader->parser || FAIL_MEMORY(err);
    if (ok) {
        yajl_config(reader->parser, yajl_dont_validate_strings, true);
        yajl_config(reader->parser, yajl_allow_multiple_values, true);
        ok = parse_all(reader, input, err) &&
             importer_note_runs(reader->documents, run_number, run, err) &&
             note_faults(reader, run, err);
        yajl_free(reader->parser);
    }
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
