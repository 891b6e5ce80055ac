/* Applies the rules to a result, makes its view, and puts that out in the chosen format. */
#ifndef CLI_SHOW_H
#define CLI_SHOW_H

#include <stdio.h>

#include "analyzer/series/history.h"
#include "cli/view_options.h"

MUST_CHECK bool show_report(const struct digest *digest, const struct view_options *options,
                            struct error *err);
MUST_CHECK bool show_diff(const struct comparison *comparison, const struct view_options *options,
                          struct error *err);
MUST_CHECK bool show_history(const struct history *history, const struct view_options *options,
                             struct error *err);

#endif
