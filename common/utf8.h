#ifndef COMMON_UTF8_H
#define COMMON_UTF8_H

#include <stddef.h>
#include <stdint.h>

#define INVALID_CHARACTER UINT32_MAX

/* Decodes the UTF-8 character at `text` and returns its length. A stray byte is invalid, and 1. */
size_t utf8_decode(const char *text, uint32_t *character);
/* Writes the character, and returns its length: 4 bytes at most. */
size_t utf8_encode(char *text, uint32_t character);

#endif
