/* What the layouts of counters share. */
#ifndef PARSER_FORMATS_TEXT_COUNTERS_TOOLS_H
#define PARSER_FORMATS_TEXT_COUNTERS_TOOLS_H

#include "parser/formats/text/reader.h"

#define COUNTERS_GPU_NAME "device__attribute_display_name"

/* With `is_repeat`, launches that came before are another run. */
MUST_CHECK bool counters_begin(struct reader *reader, bool is_nvprof, bool is_repeat,
                               struct error *err);
MUST_CHECK bool counters_read(struct reader *reader, struct launch *launch, const char *name,
                              const char *unit, const char *value, struct error *err);
/* A count of launches, with any digit groups. Leaves `count` alone where there is none. */
void counters_scan_count(const char **cursor, int64_t *count);

#endif
