#include "cli/view/safe_text.h"

#include <stdbool.h>
#include <string.h>

#include "common/utf8.h"

static bool is_unsafe(uint32_t character)
{
    bool is_control = character < 0x20 || (character >= 0x7f && character < 0xa0);
    bool moves_text = (character >= 0x2028 && character <= 0x202e) ||
                      (character >= 0x2066 && character <= 0x2069);
    return is_control || moves_text || character == INVALID_CHARACTER;
}

void safe_text_in_place(char *text)
{
    while (*text) {
        uint32_t character;
        size_t length = utf8_decode(text, &character);
        if (is_unsafe(character))
            memset(text, '?', length);
        text += length;
    }
}
