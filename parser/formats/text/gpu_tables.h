/* The rows that nsys and nvprof have in common: summaries of work and calls, and traces of them. */
#ifndef PARSER_FORMATS_TEXT_GPU_TABLES_H
#define PARSER_FORMATS_TEXT_GPU_TABLES_H

#include "parser/formats/text/reader.h"

/* Whether the name is a CUDA call's, as opposed to one of the operating system's. */
bool name_is_cuda_call(const char *name);
/* "[CUDA memcpy HtoD]", "[CUDA memset]" and their like. */
bool name_is_memory_work(const char *name);
bool name_has_ellipsis(const char *name);
/* By its ellipsis, or by its open brackets, since a terminal cuts a line with no mark. */
bool name_is_cut(const char *name);

/* The kind, direction and name that a row's name gives. */
MUST_CHECK bool work_from_name(struct run *run, const char *name, size_t length, struct work *work,
                               struct error *err);
MUST_CHECK bool work_read_shape(const struct table *table, struct launch_shape *shape,
                                struct error *err);

/* All but the subject. A count or total that the row lacks is UNKNOWN. */
MUST_CHECK bool summary_read_row(const struct table *table, struct summary_row *row,
                                 struct error *err);

/* Each adds the table's latest row. */
MUST_CHECK bool summary_add_work(struct reader *reader, summary_rows *rows, struct error *err);
MUST_CHECK bool summary_add_size(struct reader *reader, struct error *err);
MUST_CHECK bool summary_add_api(struct reader *reader, summary_rows *rows, struct error *err);
MUST_CHECK bool summary_add_range(struct reader *reader, struct error *err);
MUST_CHECK bool gpu_trace_add_op(struct reader *reader, uint32_t process, struct error *err);
MUST_CHECK bool gpu_trace_add_call(struct reader *reader, uint32_t process, struct error *err);

/* Takes "Tesla T4 (0)". `context` tells apart devices whose number was cut off. */
MUST_CHECK bool device_add(struct draft *draft, const char *text, const char *context,
                           uint32_t *index, struct error *err);

/* Chooses among the tables that describe the same work, so that none is counted twice. */
MUST_CHECK bool gpu_tables_finish(struct draft *draft, struct error *err);
void gpu_tables_free(struct gpu_tables *tables);

#endif
