/* Results as one self-contained page. docs/page.md describes it. */
#ifndef CLI_RENDER_HTML_PAGE_H
#define CLI_RENDER_HTML_PAGE_H

#include "cli/view/view.h"

/* Writes the options' `html_path`, whole or not at all, and says so on stderr. */
MUST_CHECK bool html_write(const struct view *view, struct error *err);
/* Fails where html_write would refuse the path. */
MUST_CHECK bool html_check(const struct view_options *options, struct error *err);

#endif
