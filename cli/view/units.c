#include "cli/view/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/error.h"
#include "common/gauge.h"

PRINTF_LIKE(1, 2) static struct figure figure_of(const char *format, ...)
{
    struct figure figure;
    va_list args;
    va_start(args, format);
    vsnprintf(figure.text, sizeof figure.text, format, args);
    va_end(args);
    return figure;
}

static struct figure scaled(const char *sign, double value, const char *const units[4])
{
    if (isnan(value))
        return figure_of("?");
    if (fabs(value) < 0.5)
        return figure_of("0");
    int unit = 0;
    for (; unit < 3 && fabs(value) >= 999.95; unit++)
        value /= 1000;
    int decimals = unit == 0 ? 0 : fabs(value) < 99.995 ? 2 : 1;
    return figure_of("%s%.*f %s", value > 0 ? sign : "", decimals, value, units[unit]);
}

static const char *const time_units[] = {"ns", "us", "ms", "s"};

struct figure figure_time(double ns)
{
    return scaled("", ns, time_units);
}

struct figure figure_time_change(double ns)
{
    return scaled("+", ns, time_units);
}

struct figure figure_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB"};
    return scaled("", bytes, units);
}

struct figure figure_share(double share)
{
    if (!isfinite(share))
        return figure_of("?");
    if (fabs(share) < 0.0005)
        return figure_of(share == 0 ? "0%%" : "<0.1%%");
    return figure_of("%.*f%%", fabs(share) < 0.0995 ? 1 : 0, share * 100);
}

struct figure figure_ratio(double a, double b)
{
    if (!(a > 0) || !(b >= 0) || b >= 1000 * a)
        return figure_of("%s", "");
    if (b >= 2 * a)
        return figure_of("%.*fx", b < 99.95 * a ? 1 : 0, b / a);
    return figure_of("%+.1f%%", (b / a - 1) * 100);
}

struct figure figure_count(double count)
{
    if (isnan(count))
        return figure_of("?");
    if (count < 100 && fabs(count - round(count)) >= (count < 0.95 ? 0.0005 : 0.05))
        return figure_of(count < 0.95 ? "%.2g" : "%.1f", count);
    struct figure digits = figure_of("%.0f", fmin(count, 1e30));
    struct figure grouped = {{0}};
    size_t length = strlen(digits.text);
    for (size_t from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            grouped.text[to++] = ',';
        grouped.text[to++] = digits.text[from];
    }
    return grouped;
}

struct figure figure_hertz(double hertz)
{
    return isnan(hertz) ? figure_of("?") : figure_of("%.0f MHz", floor(hertz / 1e6));
}

struct figure figure_extent(const uint32_t size[3])
{
    if (size[2] > 1)
        return figure_of("%ux%ux%u", size[0], size[1], size[2]);
    return size[1] > 1 ? figure_of("%ux%u", size[0], size[1]) : figure_of("%u", size[0]);
}

struct figure figure_shape(const struct launch_shape *shape)
{
    return figure_of("grid %s, block %s", figure_extent(shape->grid).text,
                     figure_extent(shape->block).text);
}
