/* The options that `report` and `diff` share: what to analyse, and how to show it. */
#ifndef CLI_VIEW_OPTIONS_H
#define CLI_VIEW_OPTIONS_H

#include <getopt.h>

#include "analyzer/breakdown/breakdown.h"

enum output_format {
    OUTPUT_TEXT,
    OUTPUT_JSON,
    OUTPUT_MARKDOWN,
    OUTPUT_HTML,
};

/* How `compare` came by its runs. */
struct rounds_summary {
    unsigned count; /* 0 where both sides were saved */
    enum { STOP_SETTLED, STOP_MOST_RUNS, STOP_MOST_TIME, STOP_INTERRUPTED } stop;
    bool went_deep;
};

struct view_options {
    struct plan_options digest;
    unsigned run_number;
    enum output_format format;
    const char *html_path;
    bool force;
    bool all;
    enum level by;
    unsigned top;                        /* rows a table; 0 for the default */
    const char *kernel_pattern;          /* or NULL */
    const struct rounds_summary *rounds; /* likewise */
};

/* A command numbers its own long options from VIEW_OPTION_END. */
enum view_option {
    VIEW_JSON = 256,
    VIEW_MARKDOWN,
    VIEW_HTML,
    VIEW_FORCE,
    VIEW_ALL,
    VIEW_BY,
    VIEW_TOP,
    VIEW_KERNEL,
    VIEW_STEP,
    VIEW_RANGE,
    VIEW_FROM,
    VIEW_TO,
    VIEW_RUN,
    VIEW_OPTION_END,
};

/* clang-format off */
#define VIEW_LONG_OPTIONS \
    {"json", no_argument, NULL, VIEW_JSON}, \
    {"markdown", no_argument, NULL, VIEW_MARKDOWN}, \
    {"html", required_argument, NULL, VIEW_HTML}, \
    {"force", no_argument, NULL, VIEW_FORCE}, \
    {"all", no_argument, NULL, VIEW_ALL}, \
    {"by", required_argument, NULL, VIEW_BY}, \
    {"top", required_argument, NULL, VIEW_TOP}, \
    {"kernel", required_argument, NULL, VIEW_KERNEL}, \
    {"step", required_argument, NULL, VIEW_STEP}, \
    {"range", required_argument, NULL, VIEW_RANGE}, \
    {"from", required_argument, NULL, VIEW_FROM}, \
    {"to", required_argument, NULL, VIEW_TO}, \
    {"run", required_argument, NULL, VIEW_RUN}, \
    {"help", no_argument, NULL, 'h'}
/* clang-format on */

extern const char view_options_help[];

MUST_CHECK bool view_options_take(struct view_options *options, int option, const char *value,
                                  struct error *err);

#endif
