/* Figures as people read them. Results are values, so that several fit in one printf. */
#ifndef CLI_VIEW_UNITS_H
#define CLI_VIEW_UNITS_H

#include <stdint.h>

#include "analyzer/unknown.h"
#include "parser/model/work.h"

struct figure {
    char text[72];
};

/* "25.07 ms"; "?" for NAN, which is how means say unknown. */
struct figure figure_time(double ns);
/* "+6.09 ms" */
struct figure figure_time_change(double ns);
/* "24%", "2.4%" */
struct figure figure_share(double share);
/* "+24.3%", or "7.3x" from twice as much on; "" from a thousand times, or from nothing. */
struct figure figure_ratio(double a, double b);
/* "1,234", "2.5" */
struct figure figure_count(double count);
struct figure figure_bytes(double bytes);
/* "921 MHz" */
struct figure figure_hertz(double hertz);
/* "128x2" */
struct figure figure_extent(const uint32_t size[3]);
/* "grid 128x2, block 256" */
struct figure figure_shape(const struct launch_shape *shape);

static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

#endif
