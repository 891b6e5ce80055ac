#include "cli/render/json_writer.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/unknown.h"
#include "common/gauge.h"
#include "common/utf8.h"

static bool needs_escape(const struct json *json, uint32_t character)
{
    if (character == '<' || character == '>' || character == '&')
        return json->escapes_markup;
    return character < 0x20 || character == '"' || character == '\\' ||
           (character >= 0x7f && character < 0xa0) || character == 0x2028 || character == 0x2029 ||
           character == INVALID_CHARACTER;
}

static void write_quoted(struct json *json, const char *text)
{
    putc_unlocked('"', json->out);
    const char *plain = text;
    while (*text) {
        uint32_t character = (unsigned char)*text;
        size_t length = character < 0x80 ? 1 : utf8_decode(text, &character);
        if (needs_escape(json, character)) {
            fwrite_unlocked(plain, 1, (size_t)(text - plain), json->out);
            if (character == '"' || character == '\\')
                fprintf(json->out, "\\%c", (char)character);
            else
                fprintf(json->out, "\\u%04x", character == INVALID_CHARACTER ? 0xfffd : character);
            plain = text + length;
        }
        text += length;
    }
    fwrite_unlocked(plain, 1, (size_t)(text - plain), json->out);
    putc_unlocked('"', json->out);
}

static void begin_line(struct json *json)
{
    fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        putc_unlocked(',', json->out);
    if (json->depth > 0 && json->depth <= json->indented_depth)
        begin_line(json);
    if (key) {
        write_quoted(json, key);
        fputs_unlocked(json->depth <= json->indented_depth ? ": " : ":", json->out);
    }
    json->needs_comma = true;
}

static void open_container(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    putc_unlocked(bracket, json->out);
    json->depth++;
    json->needs_comma = false;
}

static void close_container(struct json *json, char bracket)
{
    json->depth--;
    if (json->needs_comma && json->depth < json->indented_depth)
        begin_line(json);
    putc_unlocked(bracket, json->out);
    json->needs_comma = json->depth > 0;
    if (json->depth == 0)
        putc_unlocked('\n', json->out);
}

void json_object(struct json *json, const char *key)
{
    open_container(json, key, '{');
}

void json_object_end(struct json *json)
{
    close_container(json, '}');
}

void json_array(struct json *json, const char *key)
{
    open_container(json, key, '[');
}

void json_array_end(struct json *json)
{
    close_container(json, ']');
}

void json_literal(struct json *json, const char *key, const char *text)
{
    begin_value(json, key);
    fputs_unlocked(text, json->out);
}

void json_null(struct json *json, const char *key)
{
    json_literal(json, key, "null");
}

void json_bool(struct json *json, const char *key, bool value)
{
    json_literal(json, key, value ? "true" : "false");
}

void json_string(struct json *json, const char *key, const char *value)
{
    if (!value) {
        json_null(json, key);
        return;
    }
    begin_value(json, key);
    write_quoted(json, value);
}

void json_integer(struct json *json, const char *key, int64_t value)
{
    char text[24] = "null";
    if (value != UNKNOWN)
        snprintf(text, sizeof text, "%" PRId64, value);
    json_literal(json, key, text);
}

void json_rounded(struct json *json, const char *key, double value)
{
    json_integer(json, key, rounded_or_unknown(value));
}

void json_number(struct json *json, const char *key, double value)
{
    char text[32] = "null";
    if (isfinite(value))
        snprintf(text, sizeof text, "%.9g", value);
    json_literal(json, key, text);
}
