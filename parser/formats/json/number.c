#include "parser/formats/json/reader.h"

enum { EXPONENT_LIMIT = 1000 };

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

/* Takes what follows the digits. False unless that is an exponent, or nothing. */
static bool read_exponent(const char *at, const char *end, int *exponent)
{
    *exponent = 0;
    if (at == end)
        return true;
    if (*at != 'e' && *at != 'E')
        return false;
    bool is_negative = ++at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    if (at == end || skip_digits(at, end) != end)
        return false;
    for (; at < end && *exponent < EXPONENT_LIMIT; at++)
        *exponent = *exponent * 10 + (*at - '0');
    *exponent = is_negative ? -*exponent : *exponent;
    return true;
}

/* Most numbers are these. UNKNOWN for any other. */
static int64_t read_short_whole(const char *at, const char *end)
{
    enum { SAFE_DIGITS = 18 };
    if (at == end || end - at > SAFE_DIGITS)
        return UNKNOWN;
    int64_t number = 0;
    for (; at < end && *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (*at - '0');
    return at == end ? number : UNKNOWN;
}

int64_t json_scaled(const struct json_value *value, int shift)
{
    const char *at = value->text, *end = at + value->length;
    bool is_negative = at < end && *at == '-';
    at += is_negative;
    int64_t whole = shift == 0 ? read_short_whole(at, end) : UNKNOWN;
    if (whole != UNKNOWN)
        return is_negative ? -whole : whole;
    const char *point = skip_digits(at, end);
    const char *last = point < end && *point == '.' ? skip_digits(point + 1, end) : point;
    int exponent;
    if (point == at || !read_exponent(last, end, &exponent))
        return UNKNOWN;
    /* Takes the digits that end up before the point, with zeroes once they run out. */
    int64_t number = 0;
    ptrdiff_t wanted = point - at + exponent + shift;
    for (; wanted > 0; wanted--) {
        at += at == point && at < last;
        if (number >= INT64_MAX / 10)
            return UNKNOWN;
        number = number * 10 + (at < last ? *at++ - '0' : 0);
    }
    at += at == point && at < last;
    number += wanted == 0 && at < last && *at >= '5';
    return is_negative ? -number : number;
}
