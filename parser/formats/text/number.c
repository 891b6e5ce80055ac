#include "parser/formats/text/number.h"

#include <math.h>

#include "common/array.h"
#include "parser/formats/text/scan.h"
#include "parser/model/timeline.h"

enum { NUMERAL_LIMIT = 48 };

#define KIB 1024.0
#define TIME(name, scale)                                                                          \
    {                                                                                              \
        name, QUANTITY_TIME, scale, scale                                                          \
    }
#define SIZE(name, scale, binary)                                                                  \
    {                                                                                              \
        name, QUANTITY_SIZE, scale, binary                                                         \
    }
#define RATE(name, scale)                                                                          \
    {                                                                                              \
        name, QUANTITY_RATE, scale, scale                                                          \
    }

static const struct unit units[] = {
    TIME("ns", 1),
    TIME("us", 1e3),
    TIME("\u00b5s", 1e3),
    TIME("\u03bcs", 1e3),
    TIME("?s", 1e3), /* a mu, saved in an encoding that has none */
    TIME("\ufffds", 1e3),
    TIME("ms", 1e6),
    TIME("s", 1e9),
    TIME("nsec", 1),
    TIME("usec", 1e3),
    TIME("msec", 1e6),
    TIME("sec", 1e9),
    TIME("nsecond", 1),
    TIME("usecond", 1e3),
    TIME("msecond", 1e6),
    TIME("second", 1e9),
    {"%", QUANTITY_PERCENT, 1, 1},
    SIZE("B", 1, 1),
    SIZE("bytes", 1, 1),
    SIZE("KB", 1e3, KIB),
    SIZE("kB", 1e3, KIB),
    SIZE("MB", 1e6, 0x1p20),
    SIZE("GB", 1e9, 0x1p30),
    SIZE("TB", 1e12, 0x1p40),
    SIZE("KiB", KIB, KIB),
    SIZE("MiB", 0x1p20, 0x1p20),
    SIZE("GiB", 0x1p30, 0x1p30),
    SIZE("TiB", 0x1p40, 0x1p40),
    RATE("B/s", 1),
    RATE("KB/s", 1e3),
    RATE("MB/s", 1e6),
    RATE("MBps", 1e6),
    RATE("GB/s", 1e9),
    RATE("TB/s", 1e12),
    RATE("KiB/s", KIB),
    RATE("MiB/s", 0x1p20),
    RATE("GiB/s", 0x1p30),
};

static const struct unit *scan_unit(const char **cursor, bool ignores_case)
{
    size_t length = strcspn(*cursor, BLANKS ",;)]");
    for (size_t i = 0; length > 0 && i < COUNT_OF(units); i++) {
        const char *name = units[i].name;
        bool matches = ignores_case ? strncasecmp(*cursor, name, length) == 0
                                    : **cursor == *name && strncmp(*cursor, name, length) == 0;
        if (matches && !name[length]) {
            *cursor += length;
            return &units[i];
        }
    }
    return NULL;
}

const struct unit *unit_scan(const char **cursor)
{
    return scan_unit(cursor, false);
}

const struct unit *unit_scan_any_case(const char **cursor)
{
    return scan_unit(cursor, true);
}

static bool is_mark(char c)
{
    return c == '.' || c == ',';
}

static void scan_exponent(const char **cursor, int *exponent)
{
    const char *at = *cursor;
    int64_t size;
    if ((*at != 'e' && *at != 'E') || (at[1] != '+' && at[1] != '-'))
        return;
    at += 2;
    if (scan_whole(&at, &size) && size < 100) {
        *exponent = (*cursor)[1] == '-' ? -(int)size : (int)size;
        *cursor = at;
    }
}

bool numeral_scan(const char **cursor, bool spaces_group, struct numeral *numeral)
{
    const char *at = *cursor;
    size_t digits = count_digits(at);
    if (digits == 0)
        return false;
    bool takes_space = spaces_group && digits <= 3;
    for (at += digits; *at && at - *cursor <= NUMERAL_LIMIT; at += 1 + digits) {
        digits = count_digits(at + 1);
        bool is_group = *at == '\'' || (*at == ' ' && takes_space);
        bool is_whole_group = digits == 3 || text_starts_with(at + 1 + digits, "…");
        if (digits == 0 || !(is_mark(*at) || (is_group && is_whole_group)))
            break;
        takes_space = takes_space && *at == ' ';
    }
    if (at - *cursor > NUMERAL_LIMIT)
        return false;
    *numeral = (struct numeral){.text = *cursor, .length = (size_t)(at - *cursor)};
    const char *after_ellipsis = at + (is_mark(*at) || *at == '\'');
    numeral->is_cut = scan_text(&after_ellipsis, "…");
    at = numeral->is_cut ? after_ellipsis : at;
    scan_exponent(&at, &numeral->exponent);
    const char *after_unit = at + (*at == ' ');
    numeral->unit = unit_scan(&after_unit);
    *cursor = numeral->unit ? after_unit : at;
    return true;
}

char numeral_decimal_mark(const struct numeral *numeral, bool is_whole)
{
    size_t last = 0, marks = 0;
    bool has_other_groups = false;
    for (size_t i = 0; i < numeral->length; i++) {
        char c = numeral->text[i];
        if (is_mark(c) && marks > 0 && c != numeral->text[last])
            return c;
        has_other_groups |= c == '\'' || c == ' ';
        marks += is_mark(c);
        last = is_mark(c) ? i : last;
    }
    if (marks == 0 || numeral->is_cut)
        return 0;
    char mark = numeral->text[last];
    char other = mark == '.' ? ',' : '.';
    if (marks > 1)
        return other;
    size_t after = numeral->length - last - 1;
    bool could_group = (after == 3 || after == 4) && last <= after && numeral->text[0] != '0';
    if (!could_group || has_other_groups || numeral->exponent)
        return mark;
    /* Tools pick a cell's own unit to keep the number short, so only the smallest needs groups. */
    const struct unit *unit = numeral->unit;
    if (unit && (unit->scale > 1 || unit->quantity == QUANTITY_PERCENT))
        return mark;
    return is_whole && strspn(numeral->text + last + 1, "0") < after ? other : 0;
}

/* Groups have three or four digits, or two in India, where the last still has three. */
static bool is_group_mark(const char *mark, const char *end)
{
    size_t digits = count_digits(mark + 1);
    return digits == 3 || digits == 4 || (digits == 2 && mark + 3 < end && mark[3] == *mark);
}

bool numeral_value(const struct numeral *numeral, char decimal_mark, struct number *number,
                   struct error *err)
{
    const char *end = numeral->text + numeral->length;
    int length = (int)numeral->length, exponent = numeral->exponent;
    long double digits = 0;
    bool in_fraction = false;
    for (const char *at = numeral->text; at < end; at++) {
        if (is_digit(*at)) {
            digits = digits * 10 + (*at - '0');
            exponent -= in_fraction;
        } else if (is_mark(*at) && !decimal_mark) {
            return FAIL(err,
                        "nothing in the table shows whether the '%c' in %.*s marks decimals or "
                        "groups digits; save it without digit groups, or give the tool's own file",
                        *at, length, numeral->text);
        } else if (*at == decimal_mark && !in_fraction) {
            in_fraction = true;
        } else if (in_fraction || !(numeral->is_cut || is_group_mark(at, end)) ||
                   numeral->text[0] == '0') {
            return FAIL(err, "%.*s is not a number in a table whose decimal mark is '%c'", length,
                        numeral->text, decimal_mark ? decimal_mark : '.');
        }
    }
    long double power = 1;
    for (int i = abs(exponent); i > 0; i--)
        power *= 10;
    number->lacks_digits = numeral->is_cut && !in_fraction;
    number->step = exponent < 0 ? 1 / power : power;
    number->value = exponent < 0 ? digits / power : digits * power;
    return true;
}

bool number_round(long double value, int64_t *whole, struct error *err)
{
    if (!(2 * value < TIME_LIMIT))
        return FAIL(err, "%.3Lg is too large", value);
    *whole = llroundl(value);
    return true;
}

bool number_scan(const char **cursor, long double *value, const struct unit **unit)
{
    const char *at = *cursor;
    struct numeral numeral;
    struct number number;
    struct error ignored;
    if (!numeral_scan(&at, false, &numeral))
        return false;
    char mark = numeral_decimal_mark(&numeral, false);
    if (!mark)
        mark = memchr(numeral.text, ',', numeral.length) ? ',' : '.';
    if (!numeral_value(&numeral, mark, &number, &ignored))
        return false;
    *value = number.value;
    *unit = numeral.unit;
    *cursor = at;
    return true;
}
