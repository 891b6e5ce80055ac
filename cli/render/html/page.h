/* Results as one self-contained page. docs/page.md describes it. */
#ifndef CLI_RENDER_HTML_PAGE_H
#define CLI_RENDER_HTML_PAGE_H

#include "analyzer/compare/comparison.h"
#include "cli/view_options.h"

/* Each writes `options->html_path`, whole or not at all, and says so on stderr. */
MUST_CHECK bool html_report(const struct digest *digest, const struct view_options *options,
                            struct error *err);
MUST_CHECK bool html_diff(const struct comparison *comparison, const struct view_options *options,
                          struct error *err);

#endif
