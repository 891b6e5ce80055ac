/* A run, ready to be written for other tools. docs/exports.md is the contract for each format. */
#ifndef CLI_EXPORT_EXPORT_H
#define CLI_EXPORT_EXPORT_H

#include <stdio.h>

#include "analyzer/tables/tables.h"

enum { EXPORT_SCHEMA = 1 };

struct export
{
    const struct run *run;
    struct selection selection;
    struct tables tables;
    const char **site_functions; /* demangled, for each site */
    struct arena arena;
};

struct table;

/* Free it even after a failure. */
MUST_CHECK bool export_prepare(struct export *export, const struct run *run,
                               const struct selection_options *options, struct error *err);
void export_free(struct export *export);

/* A time on the events' clock as every export gives it: from the run's first event. */
int64_t export_time(const struct export *export, int64_t time);

/* Called for each row, to show progress now and then. */
void export_progress(size_t row, size_t row_count);

/* Makes a text a CSV field, and gives its size. That is at most CSV_QUOTE_ROOM more. */
enum { CSV_QUOTE_ROOM = 4 };
size_t csv_quote(const char *text, char *field);

/* A writer stops early when its stream fails, and leaves that for the stream's owner to report. */
MUST_CHECK bool export_csv(const struct export *export, const struct table *table, FILE *out,
                           struct error *err);
MUST_CHECK bool export_perfetto(const struct export *export, FILE *out, struct error *err);
MUST_CHECK bool export_folded(const struct export *export, FILE *out, struct error *err);
/* `path` is an empty file. */
MUST_CHECK bool export_sqlite(const struct export *export, const char *path, struct error *err);

#endif
