#include "cli/show.h"

#include "cli/render/html/page.h"
#include "cli/render/json/json.h"
#include "cli/render/markdown/markdown.h"
#include "cli/render/text/text.h"

/* Frees the view, which is NULL after a failure. */
static bool render(struct view *view, struct error *err)
{
    if (!view)
        return false;
    bool ok = true;
    switch (view->options.format) {
    case OUTPUT_TEXT:
        text_print(stdout, view);
        break;
    case OUTPUT_MARKDOWN:
        markdown_print(stdout, view);
        break;
    case OUTPUT_JSON:
        json_print(stdout, view);
        break;
    case OUTPUT_HTML:
        ok = html_write(view, err);
        break;
    }
    view_free(view);
    return ok;
}

bool show_report(const struct digest *digest, const struct view_options *options, struct error *err)
{
    struct findings findings;
    bool ok = findings_of_run(&findings, digest, err) &&
              render(view_of_report(digest, &findings, options, err), err);
    findings_free(&findings);
    return ok;
}

bool show_diff(const struct comparison *comparison, const struct view_options *options,
               struct error *err)
{
    struct diff_findings findings;
    bool ok = diff_findings_of(&findings, comparison, err) &&
              render(view_of_diff(comparison, &findings, options, err), err);
    diff_findings_free(&findings);
    return ok;
}

bool show_history(const struct history *history, const struct view_options *options,
                  struct error *err)
{
    return render(view_of_history(history, options, err), err);
}
