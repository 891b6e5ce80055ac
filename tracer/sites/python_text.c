#include "tracer/sites/python_text.h"

#include <string.h>

#include "common/utf8.h"

static char *put_characters(const struct memory *memory, char *out, const char *data, size_t length,
                            size_t width)
{
    char characters[4 * PYTHON_TEXT_CHARACTERS];
    if (!peek(memory, characters, data, length * width))
        return out;
    for (size_t i = 0; i < length; i++) {
        uint32_t character = 0;
        memcpy(&character, characters + i * width, width); /* little-endian */
        if (character >= 0xdc80 && character <= 0xdcff)    /* a raw byte of an undecodable path */
            *out++ = (char)character;
        else
            out += utf8_encode(out, character);
    }
    return out;
}

size_t python_string(const struct python_layout *layout, const struct memory *memory,
                     const char *string, char text[PYTHON_TEXT_SIZE])
{
    char header[PYTHON_STRING_STATE + 1];
    char *end = text;
    if (peek(memory, header, string, sizeof header)) {
        size_t length;
        memcpy(&length, header + PYTHON_OBJECT_LENGTH, sizeof length);
        uint8_t state = (uint8_t)header[PYTHON_STRING_STATE];
        size_t width = (state >> PYTHON_STRING_WIDTH_SHIFT) & PYTHON_STRING_WIDTH_MASK;
        size_t kept = length < PYTHON_TEXT_CHARACTERS ? length : PYTHON_TEXT_CHARACTERS;
        size_t cut = (length - kept) * width;
        bool is_readable = (state & PYTHON_STRING_COMPACT) && width <= 4 && length <= INT32_MAX;
        if (is_readable && !(state & PYTHON_STRING_ASCII))
            end = put_characters(memory, text, string + layout->string.other + cut, kept, width);
        else if (is_readable && peek(memory, text, string + layout->string.ascii + cut, kept))
            end = text + kept;
    }
    *end = '\0';
    return strlen(text);
}

size_t python_type_name(const struct memory *memory, const char *type,
                        char name[PYTHON_TYPE_NAME_SIZE])
{
    /* Byte by byte, since what follows the name may not be readable. */
    const char *text = peek_pointer(memory, type, PYTHON_TYPE_NAME);
    size_t length = 0;
    while (length < PYTHON_TYPE_NAME_SIZE - 1 && peek(memory, &name[length], text, 1) &&
           name[length]) {
        length++;
        text++;
    }
    name[length] = '\0';
    return length;
}
