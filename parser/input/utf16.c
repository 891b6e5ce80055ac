/* UTF-16, as PowerShell redirects it, into UTF-8. Not iconv: static builds lack its modules. */
#include <stdint.h>

#include "common/array.h"
#include "common/utf8.h"
#include "parser/input/filter.h"

enum { SNIFFED_UNITS = 8, REPLACEMENT = 0xfffd };

struct decoder {
    bool is_big_endian;
    int first_byte;          /* of a unit that straddles two steps, or -1 */
    uint32_t high_surrogate; /* or 0 */
    unsigned char pending[8];
    size_t pending_at, pending_size;
};

/* Without a byte order mark, text gives itself away by starting in ASCII. */
static bool is_wide_ascii(const unsigned char *head, size_t size, size_t low_byte)
{
    for (size_t unit = 0; unit < SNIFFED_UNITS; unit++) {
        if (2 * unit + 1 >= size || head[2 * unit + 1 - low_byte] != 0)
            return false;
        unsigned char letter = head[2 * unit + low_byte];
        if (letter < '\t' || letter > '~')
            return false;
    }
    return true;
}

static bool recognises(const unsigned char *head, size_t size)
{
    unsigned mark = size >= 2 ? (unsigned)head[0] << 8 | head[1] : 0;
    return mark == 0xfeff || mark == 0xfffe || is_wide_ascii(head, size, 0) ||
           is_wide_ascii(head, size, 1);
}

static void *open_decoder(const unsigned char *head, struct error *err)
{
    struct decoder *decoder = array_new(1, sizeof *decoder, err);
    if (decoder)
        *decoder = (struct decoder){.is_big_endian = head[0] == 0xfe || !head[0], .first_byte = -1};
    return decoder;
}

static void put_code_point(struct decoder *decoder, uint32_t code)
{
    decoder->pending_size += utf8_encode((char *)decoder->pending + decoder->pending_size, code);
}

static void put_unit(struct decoder *decoder, uint32_t unit)
{
    bool is_high = unit >> 10 == 0xd800 >> 10;
    bool is_low = unit >> 10 == 0xdc00 >> 10;
    uint32_t high = decoder->high_surrogate;
    decoder->high_surrogate = is_high ? unit : 0;
    decoder->pending_at = decoder->pending_size = 0;
    if (high && !is_low)
        put_code_point(decoder, REPLACEMENT);
    if (is_low)
        put_code_point(decoder,
                       high ? 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)) : REPLACEMENT);
    else if (!is_high)
        put_code_point(decoder, unit);
}

static bool step(void *state, struct filter_buffers *buffers, struct error *err)
{
    (void)err;
    struct decoder *decoder = state;
    while (buffers->out < buffers->out_end) {
        if (decoder->pending_at < decoder->pending_size) {
            *buffers->out++ = decoder->pending[decoder->pending_at++];
        } else if (buffers->in == buffers->in_end) {
            break;
        } else if (decoder->first_byte < 0) {
            decoder->first_byte = *buffers->in++;
        } else {
            uint32_t first = (uint32_t)decoder->first_byte, second = *buffers->in++;
            decoder->first_byte = -1;
            put_unit(decoder, decoder->is_big_endian ? first << 8 | second : second << 8 | first);
        }
    }
    buffers->is_whole = true; /* a stray last byte is a newline that a Unix tool added */
    return true;
}

const struct filter utf16_filter = {recognises, open_decoder, step, free};
